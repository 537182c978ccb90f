// The reductions, scans and products of the `vector` dialect. Under a vector.mask, a lane that is off adds no term.
#include <cmath>

#include "interpreter/exec/program.h"
#include "interpreter/exec/shortcuts.h"
#include "interpreter/ir/affine.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/upstream/words.h"
#include "interpreter/ops/vector/fold.h"
#include "interpreter/ops/vector/lanes.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using vectors::Combining;
using vectors::combiningOf;
using vectors::Fold;

const Tensor& activeMask(Context& context) { return context.state<vectors::ActiveMask>().lanes; }

Fold::Operand whole(const Tensor& x) { return {x, math::sequence(x.rank())}; }

// Without an accumulator it starts from the first lane, as a type may lack the kind's neutral element.
Tensor reduceLanes(Combining kind, const Tensor& x, const Tensor* accumulator, const Tensor& mask) {
  const Tensor lanes = x.reshaped({x.size()});
  if (accumulator != nullptr) return Fold{kind, lanes.shape(), {whole(lanes)}, {*accumulator}, mask}();
  Tensor others = mask ? mask : math::broadcastTo(Tensor::scalar(true), lanes.shape());
  math::requireSameShape(others, lanes);
  const std::span<bool> isOn = others.mutableElements<bool>();
  const int64_t first = std::ranges::find(isOn, true) - isOn.begin();
  Tensor start = vectors::neutralOf(kind, x.type());
  if (first < x.size()) {
    isOn[first] = false;
    start = math::itemAlong(withoutMarks(lanes), 0, first);
    start.setMarks(x.markAt(first));
  } else if (x.type().is(kReal) && kind != Combining::add && kind != Combining::mul) {
    start.markUnspecified();
  }
  return Fold{kind, lanes.shape(), {whole(lanes)}, {start}, others}();
}

Kernel reduction(OpView& op) {
  const bool isFast = upstream::hasFlag(op, "fastmath", "fast");
  return [kind = combiningOf(op.find("kind")), noNaN = isFast || upstream::hasFlag(op, "fastmath", "nnan"),
          noInfinity = isFast || upstream::hasFlag(op, "fastmath", "ninf")](Context& context, const Tensor& x,
                                                                            const Tensor* accumulator) {
    const Tensor& mask = activeMask(context);
    Tensor result = reduceLanes(kind, x, accumulator, mask);
    const auto isBreach = [&](const Tensor& lanes, int64_t at) {
      const auto value = elementAt<double>(lanes, at);
      return (noNaN && std::isnan(value)) || (noInfinity && std::isinf(value));
    };
    bool breaches = isBreach(result, 0) || (accumulator != nullptr && isBreach(*accumulator, 0));
    for (int64_t at = 0; (noNaN || noInfinity) && at < x.size(); ++at)
      breaches = breaches || (isBreach(x, at) && (!mask || elementAt<bool>(mask, at)));
    if (breaches) addMark(result, Mark::poison);
    return result;
  };
}

Kernel multiReduction(OpView& op) {
  return [kind = combiningOf(op.find("kind")), axes = op.attr<Ints>("reduction_dims")](
             Context& context, const Tensor& x, const Tensor& accumulator) {
    return Fold{kind, x.shape(), {whole(x)}, {accumulator, math::otherAxes(axes, x.rank())}, activeMask(context)}();
  };
}

// An inclusive scan starts from the first lanes, and makes no use of the initial value.
Kernel scan(OpView& op) {
  return [kind = combiningOf(op.find("kind")), axis = op.attr<int64_t>("reduction_dim"),
          isInclusive = op.attr<bool>("inclusive")](const Tensor& x, const Tensor& initial) {
    verify(x.size() > 0, x, " has no lane");
    Tensors items = math::unstack(withoutMarks(x), axis);
    for (int64_t i = 0; x.unspecified() && i < std::ssize(items); ++i)
      addMask(items[i], math::itemAlong(maskOf(x), axis, i));
    if (!isInclusive) items.insert(items.begin(), initial);
    items.resize(x.dim(axis));
    Tensors masks;
    for (size_t i = 0; i < items.size(); ++i) {
      if (i > 0) items[i] = Fold{kind, initial.shape(), {whole(items[i])}, whole(items[i - 1])}();
      masks.push_back(maskOf(items[i]));
    }
    Tensor result = withoutMarks(math::stack(items, axis));
    addMask(result, math::stack(masks, axis));
    return Tensors{result, items.back()};
  };
}

Kernel contract(OpView& op) {
  const size_t rank = op.attr<std::vector<ir::Attribute>>("iterator_types").size();
  std::vector<Ints> axes;
  for (const ir::Attribute& map : op.attr<std::vector<ir::Attribute>>("indexing_maps")) {
    axes.emplace_back();
    for (const ir::AffineSum& result : ir::AffineMap(map).results) {
      verify(result.soleInput().value_or(rank) < rank,
             "each indexing map must be a projected permutation of the iterators");
      axes.back().push_back(static_cast<int64_t>(*result.soleInput()));
    }
  }
  verify(axes.size() == 3, "needs an indexing map for each operand");
  return [kind = combiningOf(op.find("kind")), rank, axes](Context& context, const Tensor& x, const Tensor& y,
                                                           const Tensor& accumulator) {
    Fold fold{kind, Shape(rank, 1), {{x, axes[0]}, {y, axes[1]}}, {accumulator, axes[2]}, activeMask(context)};
    for (const Fold::Operand& factor : fold.factors) {
      for (int64_t i = 0; const int64_t axis : factor.axes) fold.space[axis] = factor.value.dim(i++);
    }
    return fold();
  };
}

Kernel fused(OpView& op) {
  Kernel kernel = op.program().registry().find("math.fma")->bind(op);
  withdrawShortcut(op);
  return kernel;
}

Tensor spread(const Tensor& x, const Shape& shape, const Ints& axes) {
  Tensor result = math::broadcastInAxes(withoutMarks(x), shape, axes);
  if (x.unspecified()) addMask(result, math::broadcastInAxes(maskOf(x), shape, axes));
  return result;
}

// A sum of floats is fused with the product.
Kernel outerProduct(OpView& op) {
  const Combining kind = combiningOf(op.find("kind"));
  const bool fuses = kind == Combining::add && op.resultType().element.is(kReal);
  return [kind, multiplyAdd = fuses ? fused(op) : Kernel()](Context& context, const Tensor& x, const Tensor& y,
                                                            const Tensor* accumulator) {
    Shape shape = x.shape();
    shape.insert(shape.end(), y.shape().begin(), y.shape().end());
    const Tensor rows = spread(x, shape, {0});
    const Tensor columns = spread(y, shape, Ints(y.rank(), 1));
    Tensor result;
    if (accumulator == nullptr) {
      result = Fold{Combining::mul, shape, {whole(columns)}, whole(rows)}();
    } else if (multiplyAdd) {
      result = multiplyAdd.run(context, {withoutMarks(rows), withoutMarks(columns), withoutMarks(*accumulator)}, 1)[0];
      for (const Tensor* operand : {&rows, &columns, accumulator}) {
        if (operand->unspecified()) addMask(result, maskOf(*operand));
      }
    } else {
      result = Fold{kind, shape, {whole(rows), whole(columns)}, whole(*accumulator)}();
    }
    const Tensor& mask = activeMask(context);
    if (!mask) return result;
    Tensor open = result;
    open.markUnspecified();
    return vectors::selectLanes(mask, result, accumulator != nullptr ? *accumulator : open);
  };
}

// The executor can follow marks through a plain sum. Elsewhere the kernel's own account is the finer one.
OpFacts byKind(ir::Op op) {
  const Combining kind = combiningOf(op.attribute("kind"));
  const ElementType type = op.results().empty() ? dtype::none : op.results()[0].type().element;
  const bool counts = type.bits() >= (type.is(kReal) ? 16 : 32);
  if (kind == Combining::add && counts && !vectors::isMasked(op)) return {};
  constexpr std::array kArithmetic{Combining::add, Combining::mul, Combining::andi, Combining::ori, Combining::xori};
  const bool orders = std::ranges::count(kArithmetic, kind) == 0 && !op.attribute("indexing_maps");
  return orders ? Flow::forwarding | Fact::ordering : OpFacts(Flow::forwarding);
}

}  // namespace

void addVectorArithmetic(Registry& ops) {
  const OpFacts reduces = Flow::accumulation | Fact::orderFree | refinedBy(byKind);
  ops.add("vector.contract", contract, contracts(0, 1, {2}) | refinedBy(byKind));
  ops.add("vector.fma", fused, {.types = kReal}, Flow::elementwise);
  ops.add("vector.multi_reduction", multiReduction, reduces);
  ops.add("vector.outerproduct", outerProduct, Flow::forwarding | Fact::orderFree);
  ops.add("vector.reduction", reduction, reduces);
  ops.add("vector.scan", scan, Flow::forwarding | Fact::orderFree);
}

}  // namespace assay
