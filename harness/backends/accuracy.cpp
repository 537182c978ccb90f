#include "harness/backends/accuracy.h"

#include <algorithm>
#include <cmath>

#include "interpreter/value/convert.h"

namespace assay {
namespace {

constexpr double kUnitRoundoffs = 32;

// Of the finite elements. A median, so that a few huge ones excuse nothing in the others.
double typicalSize(const Tensor& x) {
  if (!x.type().is(kInexact)) return 0;
  std::vector<double> sizes;
  for (const Complex128 element : toVector<Complex128>(x)) {
    if (element != 0.0 && std::isfinite(std::abs(element))) sizes.push_back(std::abs(element));
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

}  // namespace

Roundings roundingsOfEngine(const Tensor& want, const Tensor& got, const Tensors& inputs) {
  if (!got.type().is(kInexact)) return {};
  const double unit = std::ldexp(1.0, -std::max(got.type().precision(), dtype::f32.precision()));
  // What is left of a cancellation is no more exact than the numbers that cancelled.
  double cancelled = 0;
  for (const Tensor& input : inputs) cancelled = std::max(cancelled, std::min(1.0, typicalSize(input)));
  const double typical = typicalSize(want);
  std::vector<Complex128> moved = toVector<Complex128>(got);
  for (Complex128& x : moved) {
    if (std::isfinite(std::abs(x))) x += unit * (kUnitRoundoffs * std::max(std::abs(x), typical) + cancelled);
  }
  return {.jittered = {fromVector(dtype::c128, got.shape(), moved)}};
}

}  // namespace assay
