// Ops that fold elements with a body: reduce, reduce_window, select_and_scatter and map.
#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/evaluation.h"
#include "interpreter/ops/hlo/quantized.h"
#include "interpreter/ops/hlo/reducer.h"
#include "interpreter/ops/hlo/targets.h"
#include "interpreter/ops/hlo/window.h"

namespace assay {
namespace hlo {
namespace {

// The operands start with the inputs and their initial values. Gives the inputs' shape.
Shape verifyInputs(const TensorTypes& in, size_t count) {
  verify(in.size() >= 2 * count, "needs an initial value for each input");
  for (size_t i = 0; i < count; ++i) verifyRank(in[count + i], 0, "an initial value");
  return mergeShapes(std::span(in).first(count), "the inputs");
}

Reducer reducerOfPairs(OpView& op) {
  verify(op.operandCount() % 2 == 0, "needs an initial value for each input");
  const Routine body = op.region(0);
  // StableHLO's verifier lets a body work on rows of the result, though the specification gives that no meaning.
  const PartialShape& initial = op.operandType(op.operandCount() / 2).shape;
  const PartialShape& result = op.resultType().shape;
  if (initial && result && !initial->empty() && initial->size() <= result->size() && !body.argumentTypes().empty() &&
      body.argumentTypes()[0]->shape == initial) {
    unsupported("a body whose arguments are not scalars is not supported");
  }
  return {op, body, op.operandCount() / 2};
}

// Leaves the inputs in `operands`, and gives their initial values spread over a shape.
Tensors takeInitialValues(Tensors& operands, size_t count, const Shape& shape) {
  Tensors spread;
  for (size_t i = 0; i < count; ++i) {
    spread.push_back(math::broadcastTo(operands[count + i], shape));
    addMark(spread.back(), operands[count + i].worstMark());
  }
  operands.resize(count);
  return spread;
}

TensorTypes reduceRule(const TensorTypes& in, const Reducer& reducer, const Ints& axes) {
  const Shape shape = verifyInputs(in, reducer.count());
  math::requireDistinctAxes(axes, std::ssize(shape), "dimensions");
  return reducer.resultTypes(std::span(in).last(reducer.count()),
                             math::pick(shape, math::otherAxes(axes, std::ssize(shape))));
}

Tensors reduceAxes(Context& context, const Reducer& reducer, const Ints& axes, Tensors operands) {
  const Shape shape = operands[0].shape();
  Shape kept = shape;
  for (const int64_t axis : axes) kept[axis] = 1;
  math::Layout to{0, math::stridesOf(kept)};
  for (const int64_t axis : axes) to.strides[axis] = 0;
  const Tensors initial(operands.end() - static_cast<ptrdiff_t>(reducer.count()), operands.end());
  Tensors totals =
      takeInitialValues(operands, reducer.count(), math::pick(shape, math::otherAxes(axes, std::ssize(shape))));
  Accumulation accumulation(context, reducer, std::move(totals), std::move(operands));
  if (elementCount(shape) == 0) return std::move(accumulation).finish();
  accumulation.combine(math::mergedLoops({0, math::stridesOf(shape)}, to, shape), 0, 0);
  Tensors results = std::move(accumulation).finish();
  markUnlessIdentity(context, reducer, initial, results);
  return results;
}

Kernel reduce(OpView& op) {
  const auto axes = op.attr<Ints>("dimensions");
  const Reducer reducer = reducerOfPairs(op);
  const auto rule = [=](const TensorTypes& in) { return reduceRule(in, reducer, axes); };
  return constrained(op, rule, [=](Context& context, Tensors operands) {
    return reduceAxes(context, reducer, axes, std::move(operands));
  });
}

// The padding and the holes of a dilated operand hold the initial value.
Tensors reduceWindows(Context& context, const Reducer& reducer, const math::Window& window, Tensors operands) {
  const Shape places = placesOf(window, operands[0].shape());
  const bool empty = elementCount(places) == 0;
  const auto count = static_cast<ptrdiff_t>(reducer.count());
  const Tensors initial(operands.begin() + count, operands.begin() + 2 * count);
  for (size_t i = 0; i < reducer.count() && !empty; ++i) {
    const Tensor x = operands[i];
    operands[i] = math::padForWindow(withoutMarks(x), convertValues(initial[i], x.type()), window);
    if (x.unspecified()) addMask(operands[i], math::padForWindow(maskOf(x), Tensor(dtype::u8), window));
  }
  const Ints strides = math::stridesOf(operands[0].shape());
  Tensors totals = takeInitialValues(operands, reducer.count(), places);
  Accumulation accumulation(context, reducer, std::move(totals), std::move(operands));
  if (empty) return std::move(accumulation).finish();

  // The window's axes are the outer loops, so that the inner ones run across results.
  Shape walked;
  for (const math::WindowAxis& axis : window) walked.push_back(axis.size);
  walked.insert(walked.end(), places.begin(), places.end());
  math::Layout from{0, Ints(walked.size())};
  math::Layout to{0, Ints(places.size())};
  for (const int64_t stride : math::stridesOf(places)) to.strides.push_back(stride);
  for (size_t axis = 0; axis < places.size(); ++axis) {
    from.strides[axis] = strides[axis] * window[axis].dilation;
    from.strides[places.size() + axis] = strides[axis] * window[axis].stride;
  }
  accumulation.combine(math::mergedLoops(from, to, walked), 0, 0);
  Tensors results = std::move(accumulation).finish();
  markUnlessIdentity(context, reducer, initial, results);
  return results;
}

math::Window slidingWindow(const Shape& sizes, const WindowOptions& options) {
  verifyPositive(sizes, "window_dimensions");
  return makeWindow(sizes, options);
}

Kernel reduceWindow(OpView& op) {
  const Reducer reducer = reducerOfPairs(op);
  const math::Window window =
      slidingWindow(op.attr<Ints>("window_dimensions"), {.strides = op.optionalAttr<Ints>("window_strides"),
                                                         .baseDilations = op.optionalAttr<Ints>("base_dilations"),
                                                         .windowDilations = op.optionalAttr<Ints>("window_dilations"),
                                                         .padding = op.attr<Tensor>("padding", {})});
  const auto rule = [=](const TensorTypes& in) {
    return reducer.resultTypes(std::span(in).last(reducer.count()),
                               placesOf(window, verifyInputs(in, reducer.count())));
  };
  return constrained(op, rule, [=](Context& context, Tensors operands) {
    return reduceWindows(context, reducer, window, std::move(operands));
  });
}

TensorTypes selectAndScatterRule(const TensorTypes& in, const Reducer& reducer, const math::Window& window) {
  mergeShapes(placesOf(window, in[0].shape), in[1].shape, "the grid of windows and the source");
  verifyCompatibleElements(in[0].element, in[1].element, "the operand and the source");
  verifyRank(in[2], 0, "the initial value");
  return reducer.resultTypes(std::span(in).last(1), in[0].shape);
}

Tensors scatterToSelected(Context& context, const Routine& select, const Reducer& reducer, const math::Window& window,
                          const Tensor& x, const Tensor& source, const Tensor& initial) {
  const Tensor compared = convertValues(x, select.argumentTypes()[0]->element);
  Accumulation accumulation(context, reducer, {math::broadcastTo(initial, x.shape())}, {source});
  Mark ofChoices = Mark::defined;
  math::forEachWindow(x.shape(), window, [&](int64_t place, std::span<const int64_t> covered) {
    if (covered.empty()) return;
    int64_t selected = covered[0];
    for (const int64_t rival : covered.subspan(1)) {
      const Tensors keeps =
          select(context, {math::takeElement(compared, selected), math::takeElement(compared, rival)});
      ofChoices = std::max(ofChoices, keeps[0].worstMark());
      if (!scalarBoolean(keeps[0])) selected = rival;
    }
    accumulation.combine(std::array{math::Loop{1, 1, 1}}, place, selected);
  });
  Tensors results = std::move(accumulation).finish();
  addMark(results, loosened(ofChoices));
  return results;
}

Kernel selectAndScatter(OpView& op) {
  const Routine select = op.region(0);
  const ElementType element = op.operandType(0).element;
  verify(verifyScalarFunction(select, std::array{element, element}, "the select region") == dtype::i1,
         "the select region must return a tensor<i1>");
  const Reducer reducer(op, op.region(1), 1);
  const math::Window window =
      slidingWindow(op.attr<Ints>("window_dimensions", {}),
                    {.strides = op.optionalAttr<Ints>("window_strides"), .padding = op.attr<Tensor>("padding", {})});
  const auto rule = [=](const TensorTypes& in) { return selectAndScatterRule(in, reducer, window); };
  return constrained(op, rule, [=](Context& context, const Tensor& x, const Tensor& source, const Tensor& initial) {
    return scatterToSelected(context, select, reducer, window, x, source, initial);
  });
}

Kernel map(OpView& op) {
  const auto axes = op.attr<Ints>("dimensions");
  const Routine body = op.region(0);
  std::vector<ElementType> elements;
  for (const Type* type : operandTypes(op)) elements.push_back(type->element);
  const ElementType element = verifyScalarFunction(body, elements, "the body");
  const auto rule = [=](const TensorTypes& in) {
    const Shape shape = mergeShapes(in, "the inputs");
    verify(axes == math::sequence(std::ssize(shape)), "dimensions ", axes, " must list every axis in order");
    return TensorTypes{{element, shape}};
  };
  return constrained(op, rule, [=, declared = op.resultType().element](Context& context, Tensors inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = convertValues(inputs[i], body.argumentTypes()[i]->element);
    Tensor result = Tensor::uninitialized(element, inputs[0].shape());
    Tensors values;
    MarkBuffer marks(result.size());
    for (int64_t position = 0; position < result.size(); ++position) {
      values.clear();
      for (const Tensor& input : inputs) values.push_back(math::takeElement(input, position));
      values = body(context, std::move(values));
      math::copyRun(values[0], 0, result, position, 1);
      marks.set(position, values[0].worstMark());
    }
    result = convertValues(result, declared);
    marks.moveTo(result);
    return result;
  });
}

}  // namespace

// After the initial values come the window's sizes, strides, base dilations, window dilations and padding.
Kernel dynamicReduceWindow(OpView& op) {
  const size_t count = op.resultCount();
  verify(op.operandCount() == 2 * count + 5, "takes ", 2 * count + 5, " operands, got ", op.operandCount());
  const Reducer reducer(op, calledComputation(op), count);
  const auto windowOf = [](std::span<const Tensor> parts) {
    return slidingWindow(integers(parts[0]), {integers(parts[1]), integers(parts[2]), integers(parts[3]), parts[4]});
  };
  const auto rule = [=](const TensorTypes& in) {
    const Shape shape = verifyInputs(in, count);
    Tensors parts;
    for (const TensorType& part : std::span(in).last(5)) {
      if (part.value) parts.push_back(part.value);
    }
    return reducer.resultTypes(std::span(in).subspan(count),
                               parts.size() == 5 ? placesOf(windowOf(parts), shape) : Shape(shape.size(), kDynamic));
  };
  return constrainedByValues(op, rule, [=](Context& context, Tensors operands) {
    const math::Window window = windowOf(std::span(operands).last(5));
    return reduceWindows(context, reducer, window, std::move(operands));
  });
}

Tensors evaluateReduce(Context& context, const Reducer& reducer, const Ints& axes, Tensors operands) {
  raisingAs(ErrorKind::runtime, [&] { reduceRule(typesOf(operands), reducer, axes); });
  return reduceAxes(context, reducer, axes, std::move(operands));
}

Tensors evaluateReduceWindow(Context& context, const Reducer& reducer, const math::Window& window, Tensors operands) {
  raisingAs(ErrorKind::runtime, [&] { placesOf(window, verifyInputs(typesOf(operands), reducer.count())); });
  return reduceWindows(context, reducer, window, std::move(operands));
}

Tensors evaluateSelectAndScatter(Context& context, const Routine& select, const Reducer& reducer,
                                 const math::Window& window, const Tensors& operands) {
  raisingAs(ErrorKind::runtime, [&] { selectAndScatterRule(typesOf(operands), reducer, window); });
  return scatterToSelected(context, select, reducer, window, operands[0], operands[1], operands[2]);
}

}  // namespace hlo

void addHloReduction(Registry& ops) {
  const Registry::Shared all(ops, Fact::appliesToElements);
  using namespace hlo;
  constexpr OpTraits kAny{.types = kTensorElements};
  add(ops, "reduce", reduce, kAny, alongAttribute("dimensions") | Fact::orderFree);
  add(ops, "reduce_window", reduceWindow, kAny, Flow::forwarding | Fact::orderFree);
  add(ops, "select_and_scatter", selectAndScatter, kAny, Fact::ordering | Fact::orderFree);
  add(ops, "map", map, kAny, Flow::elementwise);
}

}  // namespace assay
