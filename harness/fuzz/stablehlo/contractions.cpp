// Products and convolutions, in any layout, with what compilers fold into them on either side.
#include <algorithm>

#include "harness/fuzz/stablehlo/steps.h"

namespace assay::fuzz::hlo {
namespace {

// Now and then the result of a movement op, which may become part of the contraction.
Value inputFrom(Draft& draft, const Value& x) {
  need(x.element.is(kNumeric));
  return draft.random().chance(0.35) ? moved(draft, x) : x;
}

ElementType accumulatorOf(Draft& draft, ElementType type) {
  if (type.bits() > 16 || draft.random().chance(0.6)) return type;
  return type.is(kReal) ? dtype::f32 : ElementType::integer(32, type.is(kSigned));
}

// A bias, a scale or an activation.
Value finished(Draft& draft, const Value& y) {
  if (draft.random().chance(0.6)) return y;
  const Value z = apply(draft, draft.random().pick({"add", "add", "multiply"}), {y, operandFor(draft, y)});
  return y.element.is(kComplex) || draft.random().chance(0.5) ? z : apply(draft, "maximum", {z, filled(draft, z, 0)});
}

Value dot(Draft& draft, const Value& input) {
  Random& random = draft.random();
  struct Side {
    Value value;
    Ints batching;
    Ints contracting;
  };
  Side left{inputFrom(draft, input)};
  const Value x = left.value;
  const Ints axes = shuffledAxes(draft, x.rank());
  const int64_t contracted = std::min<int64_t>(x.rank(), random.pick({0, 1, 1, 1, 1, 2}));
  const int64_t shared = std::min<int64_t>(x.rank(), contracted + random.pick({0, 0, 1, 2}));
  const Ints places = shuffledAxes(draft, shared + random.pick({0, 1, 1, 2}));
  Side right;
  Shape shape(places.size());
  for (int64_t& extent : shape) extent = random.between(1, 4);
  for (int64_t i = 0; i < shared; ++i) {
    shape[places[i]] = x.shape[axes[i]];
    (i < contracted ? left.contracting : left.batching).push_back(axes[i]);
    (i < contracted ? right.contracting : right.batching).push_back(places[i]);
  }
  right.value = operandFor(draft, {x.element, shape});
  if (random.chance(0.1)) right = left;
  if (random.chance(0.4)) std::swap(left, right);
  const ir::Record numbers{"stablehlo",
                           "dot",
                           {{"lhs_batching_dimensions", left.batching},
                            {"rhs_batching_dimensions", right.batching},
                            {"lhs_contracting_dimensions", left.contracting},
                            {"rhs_contracting_dimensions", right.contracting}}};
  const Value y = draft.apply("stablehlo.dot_general", {left.value, right.value}, {{"dot_dimension_numbers", numbers}},
                              accumulatorOf(draft, x.element));
  return random.chance(0.15) ? reduced(draft, y, someAxes(draft, y.rank())) : finished(draft, y);
}

// Where the two named axes lie, and then the spatial ones.
Ints anyLayout(Draft& draft, int64_t rank) {
  if (draft.random().chance(0.3)) return shuffledAxes(draft, rank);
  Ints layout = math::sequence(rank);
  if (draft.random().chance(0.5)) std::rotate(layout.begin() + 1, layout.end() - 1, layout.end());
  return layout;
}

int64_t anyDivisor(Random& random, int64_t number) {
  const int64_t divisor = random.between(1, std::max<int64_t>(number, 1));
  return number % divisor == 0 ? divisor : number;
}

Value convolution(Draft& draft, const Value& input) {
  Random& random = draft.random();
  Value x = inputFrom(draft, input);
  if (x.rank() < 3) {
    Shape shape = x.shape;
    shape.resize(random.between(3, 4), 1);
    random.shuffle(shape);
    x = reshaped(draft, x, shape);
  }
  const Ints in = anyLayout(draft, x.rank());
  const Ints of = anyLayout(draft, x.rank());
  const int64_t featureGroups = random.chance(0.25) ? anyDivisor(random, x.shape[in[1]]) : 1;
  const int64_t batchGroups = featureGroups == 1 && random.chance(0.15) ? anyDivisor(random, x.shape[in[0]]) : 1;
  Shape kernel(x.rank());
  kernel[of[0]] = featureGroups * batchGroups * random.between(1, 3);
  kernel[of[1]] = x.shape[in[1]] / featureGroups;
  Ints strides;
  Ints padding;
  Ints inputDilations;
  Ints kernelDilations;
  Ints reversals;
  for (int64_t i = 2; i < x.rank(); ++i) {
    kernel[of[i]] = random.between(1, std::min<int64_t>(3, x.shape[in[i]] + 1));
    strides.push_back(random.pick({1, 1, 1, 2, 3}));
    for (int side = 0; side < 2; ++side) padding.push_back(random.chance(0.5) ? random.between(-2, 3) : 0);
    inputDilations.push_back(random.chance(0.15) ? 2 : 1);
    kernelDilations.push_back(random.chance(0.15) ? 2 : 1);
    reversals.push_back(random.chance(0.1) ? 1 : 0);
  }
  const ir::Attributes fields{
      {"dimension_numbers", ir::ConvolutionLayouts{in, of, random.chance(0.7) ? in : anyLayout(draft, x.rank())}},
      {"window_strides", ir::Array{strides}},
      paddingOf(padding),
      {"lhs_dilation", ir::Array{inputDilations}},
      {"rhs_dilation", ir::Array{kernelDilations}},
      {"window_reversal", ir::Array{.values = reversals, .element = dtype::i1}},
      {"feature_group_count", featureGroups},
      {"batch_group_count", batchGroups}};
  const Value weights = operandFor(draft, {x.element, kernel});
  const Value y = draft.apply("stablehlo.convolution", {x, weights}, fields, accumulatorOf(draft, x.element));
  need(elementCount(y.shape) > 0 || random.chance(0.1));
  return finished(draft, y);
}

}  // namespace

std::vector<Step> contractionSteps() { return stepsOf<dot, dot, dot, convolution, convolution, convolution>(); }

}  // namespace assay::fuzz::hlo
