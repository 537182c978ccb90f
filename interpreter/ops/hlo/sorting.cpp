// Sorting by a comparator, and the greatest elements.
#include <algorithm>
#include <numeric>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/sort.h"
#include "interpreter/ops/hlo/comparison.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/evaluation.h"
#include "interpreter/ops/hlo/quantized.h"
#include "interpreter/ops/hlo/targets.h"
#include "interpreter/ops/hlo/ties.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace hlo {
namespace {

using KeyFunction = std::function<Tensor(const Tensors& inputs)>;

// If `left` is made of the comparator's even arguments as `right` is of the odd ones, the function that makes it for
// whole inputs at once. It knows the ops with which JAX merges the zeros and the NaNs before comparing.
KeyFunction keyFunction(ir::Value left, ir::Value right, ir::Block block, int depth = 0) {
  const Type& type = left.type();
  if (depth > 4 || type.text != right.type().text || type.shape != Shape() || type.element.is(kQuantized)) return {};
  const ir::Op op = left.definingOp();
  const ir::Op twin = right.definingOp();
  if (!op || !twin) {
    const bool paired = !op && !twin && left.block() == block && right.block() == block && left.position() % 2 == 0 &&
                        right.position() == left.position() + 1;
    if (!paired) return {};
    return [input = left.position() / 2](const Tensors& inputs) { return inputs[input]; };
  }
  const auto same = [](const ir::Attribute& a, const ir::Attribute& b) {
    return a.name() == b.name() && a.impl() == b.impl();
  };
  if (op.name() != twin.name() || !std::ranges::equal(op.attributes(), twin.attributes(), same) ||
      op.operands().size() != twin.operands().size()) {
    return {};
  }
  if (const Tensor value = constantValue(left)) {
    return [value](const Tensors& inputs) { return math::broadcastTo(value, inputs[0].shape()); };
  }
  std::vector<KeyFunction> parts;
  for (size_t i = 0; i < op.operands().size(); ++i) {
    parts.push_back(keyFunction(op.operands()[i], twin.operands()[i], block, depth + 1));
    if (!parts.back()) return {};
  }
  if (mnemonic(op) == "compare" && parts.size() == 2) {
    return [=, compare = Comparison(op)](const Tensors& inputs) { return compare(parts[0](inputs), parts[1](inputs)); };
  }
  if (mnemonic(op) != "select" || parts.size() != 3) return {};
  return [=](const Tensors& inputs) { return math::select(parts[0](inputs), parts[1](inputs), parts[2](inputs)); };
}

// The positions of a shape's elements, with each vector along `axis` sorted.
template <class Precedes>
Ints sortedPositions(const Shape& shape, int64_t axis, const Precedes& precedes) {
  const auto [outer, length, inner] = math::AxisSplit(shape, axis);
  Ints positions(elementCount(shape));
  // A guard in front stops the sort from running off the vector if the comparator contradicts itself.
  Ints line(positions.empty() ? 0 : length + 1, -1);
  for (int64_t vector = 0; !positions.empty() && vector < outer * inner; ++vector) {
    const int64_t first = vector / inner * length * inner + vector % inner;
    for (int64_t i = 0; i < length; ++i) line[i + 1] = first + i * inner;
    std::stable_sort(line.begin() + 1, line.end(), [&](int64_t a, int64_t b) { return b >= 0 && precedes(a, b); });
    for (int64_t i = 0; i < length; ++i) positions[first + i * inner] = line[i + 1];
  }
  return positions;
}

// A comparator that compares one key of each side is not called: the keys are made once, and give the same order.
class Sorter {
 public:
  Sorter(const OpView& op, Routine comparator, size_t count, bool isStable)
      : comparator_(std::move(comparator)), isStable_(isStable) {
    std::vector<ElementType> arguments;
    for (size_t i = 0; i < 2 * count; ++i) arguments.push_back(op.operandType(i / 2).element);
    verify(verifyScalarFunction(comparator_, arguments, "the comparator") == dtype::i1,
           "the comparator must return a tensor<i1>");
    const ir::Block block = comparator_.entryBlock();
    const std::vector<ir::Op> ops = block.ops();
    const bool plain = std::ranges::all_of(ops, [](ir::Op each) {
      const std::string_view name = mnemonic(each);
      return name == "compare" || name == "select" || name == "constant" || name == "return";
    });
    const ir::Op last = plain ? ops.back().operands()[0].definingOp() : ir::Op();
    if (!last || mnemonic(last) != "compare" || last.operands().size() != 2) return;
    comparison_.emplace(last);
    const bool strict =
        comparison_->direction == Comparison::Direction::lt || comparison_->direction == Comparison::Direction::gt;
    if (strict && !last.operands()[0].type().element.is(kComplex))
      key_ = keyFunction(last.operands()[0], last.operands()[1], block);
  }

  Tensors operator()(Context& context, const Tensors& inputs, int64_t axis) const {
    return key_ ? byKeys(context, inputs, axis) : byCalls(context, inputs, axis);
  }

 private:
  template <class Precedes>
  Tensors sorted(const Context& context, Tensors inputs, int64_t axis, const Precedes& precedes) const {
    const Ints positions = sortedPositions(inputs[0].shape(), axis, precedes);
    for (Tensor& input : inputs) input = math::takeRuns(input, positions, 1, input.shape());
    const auto tie = [&](int64_t a, int64_t b) {
      return precedes(positions[a], positions[b]) == precedes(positions[b], positions[a]);
    };
    if (!isStable_) openTies(context, inputs, axis, tie);
    return inputs;
  }

  Tensors byKeys(const Context& context, const Tensors& inputs, int64_t axis) const {
    const Tensor keys = comparison_->totalOrder ? totalOrderKeys(key_(inputs)) : key_(inputs);
    const bool descending = comparison_->direction == Comparison::Direction::gt;
    return withComputeType<kBoolean | kInteger | kReal>(keys.type(), [&]<class T>() {
      const std::vector<T> values = toVector<T>(keys);
      return sorted(context, inputs, axis,
                    [&](int64_t a, int64_t b) { return descending ? values[a] > values[b] : values[a] < values[b]; });
    });
  }

  Tensors byCalls(Context& context, const Tensors& inputs, int64_t axis) const {
    Tensors values;
    Mark worst = Mark::defined;
    Tensors results = sorted(context, inputs, axis, [&](int64_t a, int64_t b) {
      values.clear();
      for (const Tensor& input : inputs) {
        for (const int64_t position : {a, b}) {
          values.push_back(
              convertValues(math::takeElement(input, position), comparator_.argumentTypes()[values.size()]->element));
        }
      }
      values = comparator_(context, std::move(values));
      worst = std::max(worst, values[0].worstMark());
      return scalarBoolean(values[0]);
    });
    addMark(results, loosened(worst));
    return results;
  }

  Routine comparator_;
  bool isStable_;
  std::optional<Comparison> comparison_;
  KeyFunction key_;
};

Kernel sort(OpView& op) {
  const auto axis = op.attr("dimension", -1);
  const Sorter sorter(op, op.region(0), op.operandCount(), op.attr("is_stable", false));
  const auto rule = [=](const TensorTypes& in) {
    math::wrapAxis(axis, std::ssize(mergeShapes(in, "the inputs")));
    return in;
  };
  return constrained(op, rule, [=](Context& context, const Tensors& inputs) { return sorter(context, inputs, axis); });
}

// The first `k` along an axis; `k` is kDynamic while it is unknown.
Shape keepingFirst(Shape shape, int64_t axis, int64_t k) {
  verifyAxis(axis, std::ssize(shape), "the axis to select along");
  verify(shape[axis] == kDynamic || k <= shape[axis], "cannot take ", k, " of ", shape[axis], " elements");
  shape[axis] = k;
  return shape;
}

int64_t countOf(int64_t k) {
  verify(k >= 0, "cannot take ", k, " elements");
  return k;
}

int64_t countOf(const TensorType& k) { return k.value ? countOf(scalarInteger(k.value)) : kDynamic; }

TensorTypes topKRule(const TensorType& x, int64_t k) {
  verifyElements(x, kBoolean | kInteger | kReal | kQuantized, "the operand");
  const Shape shape = keepingFirst(x.shape, x.rank() - 1, k);
  return {{x.element, shape}, {dtype::i32, shape}};
}

Tensors topKOf(const Tensor& x, int64_t k, bool largest) {
  const Tensor keys = convert(totalOrderKeys(x), x.type() == dtype::u64 ? dtype::u64 : dtype::i64);
  const Tensor indices = math::sortedIndices(keys, k, {.descending = largest});
  return {math::takeInnermost(x, indices), convert(indices, dtype::i32)};
}

Kernel staticTopK(OpView& op, int64_t k, bool largest) {
  return constrained(
      op, [=](const TensorTypes& in) { return topKRule(in[0], countOf(k)); },
      [=](const Tensor& x) { return topKOf(x, k, largest); });
}

Kernel topK(OpView& op) {
  op.ignore({"is_stable"});
  return staticTopK(op, op.attr<int64_t>("k"), op.attr("largest", true));
}

// The operands are the inputs, their initial values and, without `k`, the count. The selection is exact, as on the CPU.
Kernel exactTopK(OpView& op, std::optional<int64_t> k) {
  const size_t count = op.resultCount();
  verify(count > 0 && op.operandCount() >= 2 * count + (k ? 0 : 1), "needs an initial value for each input");
  const ir::Attribute aggregates = backendOption(op, "aggregate_to_topk");
  if (aggregates && !aggregates.as<bool>()) unsupported("aggregate_to_topk = false is not supported");
  const auto axis = backendOption(op, "reduction_dim").as<int64_t>();
  const Sorter sorter(op, calledComputation(op), count, true);
  const auto rule = [=](TensorTypes in) {
    const int64_t kept = k ? countOf(*k) : countOf(in[2 * count]);
    in.resize(count);
    const Shape shape = keepingFirst(mergeShapes(in, "the inputs"), axis, kept);
    for (TensorType& type : in) type.shape = shape;
    return in;
  };
  return constrainedByValues(op, rule, [=](Context& context, Tensors operands) {
    const int64_t kept = k ? *k : scalarInteger(operands[2 * count]);
    operands.resize(count);
    Tensors results = sorter(context, operands, axis);
    const Mark mark = worstMarkOf(results);
    for (Tensor& result : results) result = math::sliceAlong(result, axis, 0, kept);
    addMark(results, mark);
    return results;
  });
}

}  // namespace

Kernel topKTarget(OpView& op) {
  const auto attributes = op.attr<ir::Attribute>("mhlo.attributes");
  return staticTopK(op, attributes.field("k").as<int64_t>(), attributes.field("largest", true));
}

Kernel dynamicTopK(OpView& op) {
  return constrainedByValues(
      op, [](const TensorTypes& in) { return topKRule(in[0], countOf(in[1])); },
      [](const Tensor& x, int64_t k) { return topKOf(x, k, true); });
}

Kernel approximateTopK(OpView& op) { return exactTopK(op, backendOption(op, "top_k").as<int64_t>()); }

Kernel dynamicApproximateTopK(OpView& op) { return exactTopK(op, std::nullopt); }

Kernel sortAlongOperand(const OpView& op, const Routine& comparator, size_t count, bool isStable) {
  return [sorter = Sorter(op, comparator, count, isStable)](Context& context, const Tensors& inputs, int64_t axis) {
    for (const Tensor& input : inputs) math::requireSameShape(input, inputs[0]);
    return sorter(context, inputs, axis);
  };
}

}  // namespace hlo

void addHloSorting(Registry& ops) {
  using namespace hlo;
  add(ops, "sort", sort, {.types = kTensorElements},
      alongAttribute("dimension") | Fact::ordering | Fact::appliesToElements);
  ops.add("chlo.top_k", topK, {.types = kTensorElements}, alongLast(1) | Fact::ordering);
  ops.add("mhlo.topk", topK, {.types = kTensorElements}, alongLast(1) | Fact::ordering);
}

}  // namespace assay
