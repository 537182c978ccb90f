// The `tensor` dialect. An index or a slice out of bounds is undefined behaviour, as are sizes that do not fit.
#include <algorithm>
#include <set>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/unwritten.h"
#include "interpreter/ops/memref/views.h"
#include "interpreter/value/marks_in_place.h"

namespace assay {
namespace {

// For the loops of math/, whose run-time errors are all undefined behaviour here.
template <class Function>
Tensor withinBounds(const Function& function) try {
  return function();
} catch (const Error& error) {
  if (error.kind != ErrorKind::runtime) throw;
  undefined(error.message);
}

Shape declaredShape(const OpView& op) {
  const PartialShape& shape = op.resultType().shape;
  if (!shape) invalid("the result must be ranked");
  return *shape;
}

Shape filledShape(const Shape& declared, std::span<const Tensor> sizes) {
  const Shape shape = memref::filled(declared, sizes, kDynamic);
  requireDefined(std::ranges::all_of(shape, [](int64_t size) { return size >= 0; }), "the sizes ", shape,
                 " are negative");
  return shape;
}

int64_t positionAt(const Tensor& x, const Tensors& indices) {
  Ints index(indices.size());
  std::ranges::transform(indices, index.begin(), memref::indexOf);
  requireDefined(std::ranges::equal(index, x.shape(), [](int64_t i, int64_t length) { return i >= 0 && i < length; }),
                 "index ", index, " is not in ", x);
  return math::positionOf(index, x.shape());
}

// These two move one mark, where the executor would move a whole mask.
Tensor extract(const Tensor& x, const Tensors& indices) {
  const int64_t position = positionAt(x, indices);
  Tensor element = math::takeElement(x, position);
  const Mark mark = x.markAt(position);
  element.setMarks(coversShape(mark) ? loosened(mark) : mark);
  return element;
}

Tensor insert(const Tensor& element, Tensor x, const Tensors& indices) {
  math::requireRank(element, 0, "the element");
  const int64_t position = positionAt(x, indices);
  math::copyRun(element, 0, x, position, 1);
  const Mark mark = element.worstMark();
  if (x.markAt(position) != mark) rewriteMarks(x, mark, [&](std::span<Mark> marks) { marks[position] = mark; });
  return x;
}

Tensor dim(const Tensor& x, int64_t axis) {
  requireDefined(axis >= 0 && axis < x.rank(), x, " has no axis ", axis);
  return fromScalar(dtype::index, x.dim(axis));
}

Kernel empty(OpView& op) {
  return [type = op.resultType().element, shape = declaredShape(op)](const Tensors& sizes) {
    return math::unwritten(type, filledShape(shape, sizes));
  };
}

Kernel splat(OpView& op) {
  return [shape = declaredShape(op)](const Tensor& element, const Tensors& sizes) {
    return math::broadcastTo(element, filledShape(shape, sizes));
  };
}

Kernel fromElementList(OpView& op) {
  return [type = op.resultType().element, shape = declaredShape(op)](const Tensors& elements) {
    verify(isStatic(shape) && elementCount(shape) == std::ssize(elements), "needs one operand for each element");
    return elements.empty() ? Tensor(type, shape) : math::stack(elements, 0).reshaped(shape);
  };
}

// Writes what the body yields for an index to that element of `result`.
void generateAt(Context& context, const Routine& body, const Ints& index, Tensor& result, MarkBuffer& marks) {
  Tensors arguments;
  for (const int64_t i : index) arguments.push_back(fromScalar(dtype::index, i));
  const Tensor element = body(context, std::move(arguments)).at(0);
  math::requireRank(element, 0, "the yielded element");
  math::copyRun(element, 0, result, math::positionOf(index, result.shape()), 1);
  marks.set(math::positionOf(index, result.shape()), element.worstMark());
}

Routine elementBody(OpView& op) {
  const Routine body = op.region(0);
  body.verifySignature("the body", declaredShape(op).size(), 1);
  return body;
}

Kernel generate(OpView& op) {
  return [type = op.resultType().element, shape = declaredShape(op), body = elementBody(op)](Context& context,
                                                                                             const Tensors& sizes) {
    Tensor result(type, filledShape(shape, sizes));
    MarkBuffer marks(result.size());
    math::forEachIndex(Shape(result.shape()),
                       [&](const Ints& index) { generateAt(context, body, index, result, marks); });
    marks.moveTo(result);
    return result;
  };
}

void generateBorder(Context& context, const Routine& body, const Shape& inner, const Ints& low, Tensor& result) {
  MarkBuffer marks(result);
  math::forEachIndex(Shape(result.shape()), [&](const Ints& index) {
    for (size_t axis = 0; axis < index.size(); ++axis) {
      const int64_t inside = index[axis] - low[axis];
      if (inside < 0 || inside >= inner[axis]) return generateAt(context, body, index, result, marks);
    }
  });
  marks.moveTo(result);
}

// A body that only yields a value from outside need not run for each element.
Kernel pad(OpView& op) {
  op.ignore({"nofold", "operandSegmentSizes"});
  const Routine body = elementBody(op);
  const std::vector<ir::Op> ops = body.entryBlock().ops();
  const bool isUniform = ops.size() == 1 && ops[0].operands()[0].block() != body.entryBlock();
  return [staticLow = op.attr<Ints>("static_low"), staticHigh = op.attr<Ints>("static_high"), body, isUniform](
             Context& context, const Tensor& x, const Tensors& amounts) {
    std::span<const Tensor> rest = amounts;
    const Ints low = memref::filled(staticLow, rest);
    const Ints high = memref::filled(staticHigh, rest);
    const Tensor filler = isUniform ? body(context, Tensors(x.rank(), Tensor(dtype::index))).at(0) : Tensor(x.type());
    Tensor result = withinBounds([&] { return math::pad(withoutMarks(x), withoutMarks(filler), low, high); });
    if (x.unspecified() || filler.unspecified()) addMask(result, math::pad(maskOf(x), maskOf(filler), low, high));
    if (!isUniform) generateBorder(context, body, x.shape(), low, result);
    if (coversShape(x.worstMark())) addMark(result, x.worstMark());
    return result;
  };
}

Tensor reshape(const Tensor& x, const Ints& shape) {
  requireDefined(elementCount(shape) == x.size(), "cannot reshape ", x, " to ", shape);
  return x.reshaped(shape);
}

// The shape in which each group of neighbouring axes has become one.
Shape collapsed(const Shape& shape, const std::vector<Ints>& groups) {
  Shape result;
  for (const Ints& group : groups) result.push_back(elementCount(math::pick(shape, group)));
  return result;
}

std::vector<Ints> reassociation(OpView& op) {
  std::vector<Ints> groups;
  Ints axes;
  for (const ir::Attribute& group : op.attr<std::vector<ir::Attribute>>("reassociation")) {
    groups.push_back(group.as<Ints>());
    axes.insert(axes.end(), groups.back().begin(), groups.back().end());
  }
  verify(axes == math::sequence(std::ssize(axes)), "the groups must list the axes in order, got ", axes);
  return groups;
}

Kernel collapseShape(OpView& op) {
  return [groups = reassociation(op)](const Tensor& x) { return reshape(x, collapsed(x.shape(), groups)); };
}

Kernel expandShape(OpView& op) {
  return [groups = reassociation(op), sizes = op.attr<Ints>("static_output_shape")](const Tensor& x,
                                                                                    const Tensors& dynamic) {
    std::span<const Tensor> rest = dynamic;
    const Shape shape = memref::filled(sizes, rest);
    requireDefined(collapsed(shape, groups) == x.shape(), "cannot expand ", x, " to ", shape);
    return reshape(x, shape);
  };
}

Kernel concatenate(OpView& op) {
  return [axis = op.attr<int64_t>("dim")](const Tensors& parts) {
    return withinBounds([&] { return math::concatenate(parts, axis); });
  };
}

// The slices of a gather or a scatter: each is whole but for the indexed axes, where it has one element.
struct IndexedSlices {
  IndexedSlices(const Tensor& x, const Tensor& indices, const Ints& axes) : sizes(x.shape()) {
    math::requireDistinctAxes(axes, x.rank(), "the indexed axes");
    requireDefined(!axes.empty() && indices.dim(-1) == std::ssize(axes), indices, " must have an index for each of ",
                   axes);
    for (const int64_t axis : axes) sizes[axis] = 1;
    for (size_t i = 0; const int64_t index : integers(indices)) {
      const int64_t axis = axes[i % axes.size()];
      requireDefined(index >= 0 && index < x.dim(axis), "index ", index, " is out of range for axis ", axis, " of ", x);
      if (i++ % axes.size() == 0) starts.emplace_back(x.rank());
      starts.back()[axis] = index;
    }
    whole = reduced = Shape(indices.shape().begin(), indices.shape().end() - 1);
    whole.insert(whole.end(), sizes.begin(), sizes.end());
    for (const int64_t axis : math::otherAxes(axes, x.rank())) reduced.push_back(sizes[axis]);
  }

  std::vector<Ints> starts;
  Shape sizes;
  // Of all the slices together, with and without the indexed axes.
  Shape whole;
  Shape reduced;
};

Kernel gather(OpView& op) {
  op.ignore({"unique"});
  return
      [axes = op.attr<Ints>("gather_dims"), rank = declaredShape(op).size()](const Tensor& x, const Tensor& indices) {
        const IndexedSlices slices(x, indices, axes);
        Tensor result(x.type(), slices.whole.size() == rank ? slices.whole : slices.reduced);
        for (int64_t at = 0; const Ints& start : slices.starts) {
          const Tensor slice = math::slice(x, start, slices.sizes);
          math::copyRun(slice, 0, result, at, slice.size());
          at += slice.size();
        }
        return result;
      };
}

Kernel scatter(OpView& op) {
  verify(op.attr("unique", false), "the indices must be declared unique");
  return [axes = op.attr<Ints>("scatter_dims")](const Tensor& updates, Tensor x, const Tensor& indices) {
    const IndexedSlices slices(x, indices, axes);
    requireDefined(updates.shape() == slices.whole || updates.shape() == slices.reduced, updates,
                   " must have the shape ", slices.whole, " or ", slices.reduced);
    requireDefined(std::set(slices.starts.begin(), slices.starts.end()).size() == slices.starts.size(),
                   "an index is repeated");
    const Ints strides = math::stridesOf(slices.sizes);
    for (int64_t at = 0; const Ints& start : slices.starts) {
      const Tensor update = math::readStrided(updates, {at, strides}, slices.sizes);
      x = math::updateSlice(std::move(x), update, start);
      at += update.size();
    }
    return x;
  };
}

}  // namespace

void addUpstreamTensor(Registry& ops) {
  ops.add("tensor.cast", [](Tensor x) { return x; }, Flow::forwarding);
  ops.add("tensor.collapse_shape", collapseShape, moves({0}));
  ops.add("tensor.concat", concatenate, Flow::movement);
  ops.add("tensor.dim", dim, measures({0}));
  ops.add("tensor.empty", empty);
  ops.add("tensor.expand_shape", expandShape, moves({0}));
  ops.add("tensor.extract", extract, handsOn({0}) | indexedBy(OperandSet::from(1)));
  ops.add("tensor.from_elements", fromElementList, Flow::movement);
  ops.add("tensor.gather", gather, moves({0}) | indexedBy({1}));
  ops.add("tensor.generate", generate, Fact::appliesToElements);
  ops.add("tensor.insert", insert, handsOn({0, 1}) | indexedBy(OperandSet::from(2)));
  ops.add("tensor.pad", pad, handsOn({0}) | Fact::appliesToElements);
  ops.add("tensor.rank", [](const Tensor& x) { return fromScalar(dtype::index, x.rank()); }, measures({0}));
  ops.add("tensor.reshape", reshape, moves({0}) | Fact::reshape);
  ops.add("tensor.scatter", scatter, moves({0, 1}) | indexedBy({2}));
  ops.add("tensor.splat", splat, moves({0}));
  ops.addTerminator("tensor.yield");
}

}  // namespace assay
