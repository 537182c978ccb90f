// The ops of IREE's `util` and `flow` dialects with which its tests hide values from the compiler.
#include "interpreter/exec/registry.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/unwritten.h"
#include "interpreter/ops/constant.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/wide_integer.h"

namespace assay {
namespace {

// A type's dynamic sizes are operands. Those of the result come last.
class ResultShape {
 public:
  explicit ResultShape(OpView& op) {
    op.ignore({"operandSegmentSizes"});
    verify(op.resultType().shape.has_value(), "must give a ranked tensor");
    declared_ = *op.resultType().shape;
  }

  Shape from(const Tensors& sizes) const {
    const auto dynamic = static_cast<size_t>(std::ranges::count(declared_, kDynamic));
    verify(sizes.size() >= dynamic, "needs ", counted(dynamic, "size"));
    Shape shape = declared_;
    for (size_t next = sizes.size() - dynamic; int64_t& size : shape) {
      if (size == kDynamic) size = scalarInteger(sizes[next++]);
    }
    return shape;
  }

 private:
  Shape declared_;
};

Kernel same(OpView& op) {
  return [shape = ResultShape(op)](const Tensor& x, const Tensors& sizes) {
    requireDefined(x.shape() == shape.from(sizes), x, " does not have the shape ", shape.from(sizes));
    return x;
  };
}

Kernel reshape(OpView& op) {
  return [shape = ResultShape(op)](const Tensor& x, const Tensors& sizes) { return x.reshaped(shape.from(sizes)); };
}

Kernel splat(OpView& op) {
  return [shape = ResultShape(op)](const Tensor& x, const Tensors& sizes) {
    return math::broadcastTo(x, shape.from(sizes));
  };
}

Kernel empty(OpView& op) {
  return [shape = ResultShape(op), type = op.resultType().element](const Tensors& sizes) {
    return math::unwritten(type, shape.from(sizes));
  };
}

// Elements are packed without gaps, the first in the lowest bits.
Kernel bitcast(OpView& op) {
  const ElementType from = op.operandType(0).element.component();
  const ElementType type = op.resultType().element;
  if (!from.is(kInteger | kReal) || !type.is(kNumeric)) unsupported("a cast from ", from, " to ", type);
  return [shape = ResultShape(op), from, type, to = type.component()](const Tensor& x, const Tensors& sizes) {
    Tensor result(type, shape.from(sizes));
    const int64_t total = x.size() * x.type().bits();
    require(total == result.size() * type.bits(), x, " and ", result, " do not have as many bits");
    void* const out = result.mutableData();
    for (int64_t start = 0; start < total; start += to.bits()) {
      llvm::APInt bits = llvm::APInt::getZero(to.bits());
      for (int done = 0; done < to.bits();) {
        const auto offset = static_cast<int>((start + done) % from.bits());
        const int count = std::min(from.bits() - offset, to.bits() - done);
        bits.insertBits(loadBits(from, x.data(), (start + done) / from.bits()).extractBits(count, offset), done);
        done += count;
      }
      storeBits(bits, to, out, start / to.bits());
    }
    return result;
  };
}

// Its operands are its results' sizes and a workload, which only the compiler needs.
Kernel dispatchRegion(OpView& op) {
  op.ignore({"operandSegmentSizes"});
  return [body = op.region(0)](Context& context, const Tensors& /*sizes*/) { return body(context, {}); };
}

// IREE's code generator reads these, on any op.
bool tunesCode(const ir::Attribute& attribute) {
  return attribute.name() == "compilation_info" || attribute.name() == "lowering_config";
}

}  // namespace

void addIreeTensors(Registry& ops) {
  for (const char* dialect : {"iree_linalg_ext", "linalg", "stablehlo", "tensor"})
    ops.ignoreAttributes(dialect, tunesCode);
  ops.add("flow.dispatch.region", dispatchRegion, Flow::forwarding | Fact::wrapper);
  ops.addTerminator("flow.return");
  ops.add("flow.tensor.bitcast", bitcast, Fact::readsBits);
  ops.add("flow.tensor.clone", same, handsOn({0}));
  ops.add("flow.tensor.constant", constantOp, Fact::constant);
  ops.add("flow.tensor.empty", empty);
  ops.add("flow.tensor.reshape", reshape, moves({0}));
  ops.add("flow.tensor.splat", splat, moves({0}));
  ops.add("flow.tensor.tie_shape", same, handsOn({0}));
  ops.add("util.optimization_barrier", [](Tensors values) { return values; }, Flow::forwarding);
  // These are inputs to the program under test, and so do not count as its constants.
  ops.add("flow.tensor.dynamic_constant", constantOp);
  ops.add("util.unfoldable_constant", constantOp);
}

}  // namespace assay
