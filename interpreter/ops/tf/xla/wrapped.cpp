// XLA's ops as TensorFlow wraps them. Their sizes and strides are operands, and their axes serialized protocol buffers.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/bases.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/convolve.h"
#include "interpreter/math/decompose.h"
#include "interpreter/math/identical.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/sort.h"
#include "interpreter/ops/hlo/conversion.h"
#include "interpreter/ops/hlo/evaluation.h"
#include "interpreter/ops/hlo/ties.h"
#include "interpreter/ops/hlo/window.h"
#include "interpreter/value/protobuf.h"

namespace assay {
namespace {

// Calls `read` with the op's dimension numbers, whose fields are numbered as in xla_data.proto.
template <class Read>
auto dimensionNumbers(OpView& op, Read read) {
  op.ignore({"precision_config", "indices_are_sorted"});
  return read(protobuf::Message(op.attr<std::string>("dimension_numbers")));
}

math::Window windowOf(const Ints& sizes, const hlo::WindowOptions& options) {
  math::Window window;
  hlo::raisingAs(ErrorKind::runtime, [&] {
    hlo::verifyPositive(sizes, "the window's sizes");
    window = hlo::makeWindow(sizes, options);
  });
  return window;
}

Kernel dot(OpView& op) {
  const math::DotAxes axes = dimensionNumbers(op, [](const protobuf::Message& numbers) {
    return math::DotAxes{numbers.integers(3), numbers.integers(4), numbers.integers(1), numbers.integers(2)};
  });
  return [axes, type = op.resultType().element](const Tensor& lhs, const Tensor& rhs) {
    return math::dotGeneral(lhs, rhs, axes, type);
  };
}

Kernel einsum(OpView& op) {
  return [equation = op.attr<std::string>("equation")](const Tensor& lhs, const Tensor& rhs) {
    return math::einsum(equation, Tensors{lhs, rhs}, lhs.type());
  };
}

Kernel convolution(OpView& op) {
  math::Convolution fixed = dimensionNumbers(op, [](const protobuf::Message& numbers) {
    return math::Convolution{.inputAxes = numbers.between({7}, 11, {8}),
                             .filterAxes = numbers.between({}, 6, {3, 4}),
                             .outputAxes = numbers.between({9}, 12, {10})};
  });
  fixed.batchGroups = op.attr("batch_group_count", 1);
  return [fixed, type = op.resultType().element](const Tensor& input, const Tensor& filter, const Ints& strides,
                                                 const Tensor& padding, const Ints& inputDilations,
                                                 const Ints& filterDilations, int64_t featureGroups) {
    math::Convolution whole = fixed;
    whole.window = windowOf(Ints(fixed.inputAxes.size() - 2, 1), {strides, inputDilations, filterDilations, padding});
    whole.featureGroups = featureGroups;
    return math::convolve(input, filter, whole, type);
  };
}

math::IndexedWindows indexedWindows(OpView& op) {
  return dimensionNumbers(op, [](const protobuf::Message& numbers) {
    return math::IndexedWindows{numbers.integers(1), numbers.integers(2), numbers.integers(5),
                                numbers.integers(6), numbers.integers(3), numbers.integer(4)};
  });
}

Kernel gather(OpView& op) {
  return [windows = indexedWindows(op)](const Tensor& x, const Tensor& indices, const Ints& sizes) {
    return hlo::evaluateGather(x, indices, windows, sizes);
  };
}

Kernel scatter(OpView& op) {
  return [windows = indexedWindows(op), reducer = hlo::Reducer(op, op.function("update_computation"), 1)](
             Context& context, const Tensor& x, const Tensor& indices, const Tensor& updates) {
    return hlo::evaluateScatter(context, reducer, windows, {x, indices, updates});
  };
}

Kernel reduce(OpView& op) {
  verify(op.operandCount() == 2 * op.resultCount(), "needs an input and an initial value for each result");
  return [axes = op.attr<Ints>("dimensions_to_reduce"),
          reducer = hlo::Reducer(op, op.function("reducer"), op.resultCount())](Context& context, Tensors operands) {
    return hlo::evaluateReduce(context, reducer, axes, std::move(operands));
  };
}

Kernel reduceWindow(OpView& op) {
  return [reducer = hlo::Reducer(op, op.function("computation"), 1)](
             Context& context, const Tensor& x, const Tensor& initial, const Ints& sizes, const Ints& strides,
             const Ints& baseDilations, const Ints& windowDilations, const Tensor& padding) {
    const auto unlessEmpty = [](const Ints& values) { return values.empty() ? std::nullopt : std::optional(values); };
    const math::Window window =
        windowOf(sizes, {strides, unlessEmpty(baseDilations), unlessEmpty(windowDilations), padding});
    return hlo::evaluateReduceWindow(context, reducer, window, {x, initial});
  };
}

Kernel selectAndScatter(OpView& op) {
  const Routine select = op.function("select");
  const ElementType element = op.operandType(0).element;
  hlo::verifyScalarFunction(select, std::array{element, element}, "the select function");
  return [select, reducer = hlo::Reducer(op, op.function("scatter"), 1)](
             Context& context, const Tensor& x, const Ints& sizes, const Ints& strides, const Tensor& padding,
             const Tensor& source, const Tensor& initial) {
    const math::Window window = windowOf(sizes, {.strides = strides, .padding = padding});
    return hlo::evaluateSelectAndScatter(context, select, reducer, window, {x, source, initial});
  };
}

Tensor ascendingIndices(const Tensor& keys) { return math::sortedIndices(keys, keys.dim(-1), {.total = true}); }

Tensor sort(const Tensor& x) { return math::takeInnermost(x, ascendingIndices(x)); }

Tensors keyValueSort(Context& context, const Tensor& keys, const Tensor& values) {
  math::requireSameShape(keys, values);
  const Tensor indices = ascendingIndices(keys);
  const Tensor ordered = math::takeInnermost(keys, indices);
  Tensors sorted{ordered, math::takeInnermost(values, indices)};
  hlo::openTies(context, sorted, -1, [&](int64_t a, int64_t b) { return math::areIdentical(ordered, a, ordered, b); });
  return sorted;
}

Kernel variadicSort(OpView& op) {
  verify(op.resultCount() > 0 && op.operandCount() == op.resultCount() + 1,
         "needs an input for each result, and an axis");
  return hlo::sortAlongOperand(op, op.function("comparator"), op.resultCount(), op.attr("is_stable", false));
}

Tensor pad(const Tensor& x, const Tensor& value, const Ints& low, const Ints& high, const Ints& interior) {
  require(std::ssize(interior) == x.rank(), "the interior padding ", interior, " does not fit ", x);
  return math::pad(x, value, low, high, interior);
}

// A slice that would leave the operand is moved until it fits.
Ints clampedStarts(const Tensor& x, Ints starts, const Shape& sizes) {
  require(std::ssize(starts) == x.rank() && std::ssize(sizes) == x.rank(), "the start ", starts, " and the size ",
          sizes, " must have the rank of ", x);
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    require(sizes[axis] >= 0 && sizes[axis] <= x.dim(axis), "a slice of the size ", sizes, " does not fit into ", x);
    starts[axis] = std::clamp<int64_t>(starts[axis], 0, x.dim(axis) - sizes[axis]);
  }
  return starts;
}

Tensor dynamicSlice(const Tensor& x, const Ints& starts, const Ints& sizes) {
  return math::slice(x, clampedStarts(x, starts, sizes), sizes);
}

Tensor dynamicUpdateSlice(Tensor x, const Tensor& update, const Ints& starts) {
  const Ints clamped = clampedStarts(x, starts, update.shape());
  return math::updateSlice(std::move(x), update, clamped);
}

// Gives the operand of lower rank the other's rank, with its own axes at `axes`.
Tensors broadcastHelper(const Tensor& lhs, const Tensor& rhs, const Ints& axes) {
  Tensors results{lhs, rhs};
  Tensor& lower = results[lhs.rank() < rhs.rank() ? 0 : 1];
  Shape shape(std::max(lhs.rank(), rhs.rank()), 1);
  if (axes.empty() && lhs.rank() == rhs.rank()) return results;
  require(std::ssize(axes) == lower.rank(), "expected an axis for each of those of ", lower, ", got ", axes);
  if (axes.empty()) return results;
  math::requireDistinctAxes(axes, std::ssize(shape), "broadcast_dims");
  for (int64_t axis = 0; axis < lower.rank(); ++axis) shape[axes[axis]] = lower.dim(axis);
  lower = lower.reshaped(shape);
  return results;
}

Kernel svd(OpView& op) {
  op.ignore({"max_iter", "epsilon", "precision_config"});
  return [](Context& context, const Tensor& x) {
    const math::Svd parts = math::chooseBases(math::Svd(x, math::Svd::Vectors::full), context.options().choice);
    return Tensors{parts.values, parts.u, parts.v};
  };
}

Kernel selfAdjointEig(OpView& op) {
  op.ignore({"max_iter", "epsilon"});
  return [lower = op.attr<bool>("lower")](Context& context, const Tensor& x) {
    const auto parts = math::chooseBases(math::HermitianEigen(lower ? x : math::adjoint(x)), context.options().choice);
    return Tensors{parts.values, parts.vectors};
  };
}

Kernel reducePrecision(OpView& op) {
  const auto exponentBits = op.attr<int64_t>("exponent_bits");
  const auto mantissaBits = op.attr<int64_t>("mantissa_bits");
  verify(exponentBits >= 1 && mantissaBits >= 0, "no float has ", exponentBits, " and ", mantissaBits, " bits");
  return [=](const Tensor& x) { return hlo::reducePrecision(x, exponentBits, mantissaBits); };
}

// The algorithms are TensorFlow's: 1 for Philox, 2 for ThreeFry and 3 for the device's choice.
Kernel rngBitGenerator(OpView& op) {
  return [type = op.resultType(1).element](int64_t algorithm, const Tensor& state, const Ints& shape) {
    require(algorithm >= 1 && algorithm <= 3, "unknown algorithm ", algorithm);
    return hlo::evaluateRngBitGenerator(algorithm == 2, state, type, shape);
  };
}

// A bound sizes the compiler's buffers, so nothing is promised for a value beyond it.
Tensor setBound(Tensor x, int64_t bound) {
  if (scalarInteger(x) > bound) x.markUnspecified();
  return x;
}

Tensor setDynamicDimensionSize(const Tensor& x, int64_t axis, int64_t size) {
  require(axis >= 0 && size >= 0 && size <= x.dim(axis), "cannot give axis ", axis, " of ", x, " the size ", size);
  return math::sliceAlong(x, axis, 0, size);
}

}  // namespace

void addTfXla(Registry& ops) {
  constexpr OpTraits kNumbers{.types = kBoolean | kNumeric | kQint};
  const OpFacts folds = Fact::appliesToElements | Fact::orderFree;
  const OpFacts reduces = folds | alongAttribute("dimensions_to_reduce");
  ops.add("tf.XlaBroadcastHelper", broadcastHelper, kNumbers, moves({0, 1}));
  ops.add("tf.XlaConv", convolution, kNumbers, contracts(0, 1));
  ops.add("tf.XlaConvV2", convolution, kNumbers, contracts(0, 1));
  ops.add("tf.XlaDot", dot, kNumbers, contracts(0, 1));
  ops.add("tf.XlaDotV2", dot, kNumbers, contracts(0, 1));
  ops.add("tf.XlaDynamicSlice", dynamicSlice, moves({0}) | indexedBy({1}));
  ops.add("tf.XlaDynamicUpdateSlice", dynamicUpdateSlice, moves({0, 1}) | indexedBy({2}) | Fact::sliceUpdate);
  ops.add("tf.XlaEinsum", einsum, kNumbers, contracts(0, 1));
  ops.add("tf.XlaGather", gather, kNumbers, moves({0}) | indexedBy({1}));
  ops.add("tf.XlaKeyValueSort", keyValueSort, kNumbers, alongLast(1, OperandSet::all) | Fact::ordering);
  ops.add("tf.XlaPad", pad, moves({0, 1}));
  ops.add("tf.XlaReduce", reduce, kNumbers, reduces);
  ops.add("tf.XlaReducePrecision", reducePrecision, {.types = kReal}, Flow::elementwise);
  ops.add("tf.XlaReduceWindow", reduceWindow, kNumbers, folds);
  ops.add("tf.XlaRngBitGenerator", rngBitGenerator, Fact::random);
  ops.add("tf.XlaScatter", scatter, kNumbers, folds | Flow::forwarding | indexedBy({1}));
  ops.add("tf.XlaSelectAndScatter", selectAndScatter, kNumbers, folds | Fact::ordering);
  ops.add("tf.XlaSelfAdjointEig", selfAdjointEig, {.types = kInexact}, alongLast(2) | Accuracy::matrix);
  ops.add("tf.XlaSetBound", setBound);
  ops.add("tf.XlaSetDynamicDimensionSize", setDynamicDimensionSize, moves({0}));
  ops.add("tf.XlaSort", sort, kNumbers, alongLast(1, OperandSet::all) | Fact::ordering);
  ops.add("tf.XlaSvd", svd, {.types = kInexact}, alongLast(2) | Accuracy::matrix);
  ops.add("tf.XlaVariadicReduce", reduce, kNumbers, reduces);
  ops.add("tf.XlaVariadicReduceV2", reduce, kNumbers, reduces);
  ops.add("tf.XlaVariadicSort", variadicSort, kNumbers, Fact::appliesToElements | Fact::ordering);
}

}  // namespace assay
