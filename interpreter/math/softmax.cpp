#include "interpreter/math/softmax.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "interpreter/math/axes.h"
#include "interpreter/math/transcendental.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

// Calls change(row, the position of its first element) on each row, in f64.
template <class Change>
Tensor mapRows(const Tensor& x, Change change) {
  requireRankAtLeast(x, 1, "the input");
  Tensor result = Tensor::uninitialized(x.type(), x.shape());
  if (x.size() == 0) return result;
  std::vector<double> row(x.dim(-1));
  for (int64_t start = 0; start < x.size(); start += std::ssize(row)) {
    const int64_t offset = start * x.type().bytes();
    convertElements(x.type(), static_cast<const std::byte*>(x.data()) + offset, dtype::f64, row.data(), row.size());
    change(row, start);
    convertElements(dtype::f64, row.data(), x.type(), static_cast<std::byte*>(result.mutableData()) + offset,
                    row.size());
  }
  return result;
}

// Several at a time, so that their latencies overlap. It passes over NaN.
double largestOf(std::span<const double> row) {
  std::array<double, 8> largest{};
  largest.fill(-HUGE_VAL);
  for (; row.size() >= largest.size(); row = row.subspan(largest.size())) {
    for (size_t i = 0; i < largest.size(); ++i) largest[i] = std::max(largest[i], row[i]);
  }
  for (const double value : row) largest[0] = std::max(largest[0], value);
  return std::ranges::max(largest);
}

[[gnu::always_inline]] inline void exponentiate(std::span<double> row, double largest, double beta) {
  for (double& value : row) value = narrow::exp((value - largest) * beta);
}

[[gnu::always_inline]] inline void divide(std::span<double> row, double total) {
  for (double& value : row) value /= total;
}

std::pair<int64_t, int64_t> neighbourhood(int64_t center, int64_t radius, int64_t length) {
  return {center - std::min(radius, center), center + std::min(radius, length - 1 - center) + 1};
}

double responseBase(const LocalResponse& response, const std::vector<double>& row, int64_t center) {
  const auto [first, end] = neighbourhood(center, response.radius, std::ssize(row));
  double squares = 0;
  for (int64_t i = first; i < end; ++i) squares += row[i] * row[i];
  return response.bias + response.alpha * squares;
}

}  // namespace

Tensor softmax(const Tensor& x, double beta) {
  return mapRows(x, [&](std::vector<double>& row, int64_t /*start*/) {
    const double largest = largestOf(row);
    if (x.type() == dtype::f64) {
      for (double& value : row) value = std::exp((value - largest) * beta);
    } else {
      runVectorized<exponentiate>(std::span(row), largest, beta);
    }
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    if (std::isnan(total)) return void(std::ranges::fill(row, NAN));
    runVectorized<divide>(std::span(row), total);
  });
}

Tensor logSoftmax(const Tensor& x) {
  return mapRows(x, [](std::vector<double>& row, int64_t /*start*/) {
    const double largest = std::ranges::max(row);
    double total = 0;
    for (const double value : row) total += std::exp(value - largest);
    const double logTotal = std::log(total);
    for (double& value : row) value = value - largest - logTotal;
  });
}

Tensor LocalResponse::normalize(const Tensor& x) const {
  require(radius >= 0, "the radius ", radius, " must not be negative");
  std::vector<double> input;
  return mapRows(x, [&](std::vector<double>& row, int64_t /*start*/) {
    input = row;
    for (int64_t i = 0; i < std::ssize(row); ++i) row[i] *= std::pow(responseBase(*this, input, i), -beta);
  });
}

Tensor LocalResponse::gradient(const Tensor& x, const Tensor& y, const Tensor& yGradient) const {
  require(radius >= 0, "the radius ", radius, " must not be negative");
  requireSameShape(x, y);
  requireSameShape(x, yGradient);
  const std::vector<double> outputs = toVector<double>(y);
  const std::vector<double> gradients = toVector<double>(yGradient);
  std::vector<double> input;
  return mapRows(x, [&](std::vector<double>& row, int64_t start) {
    input = row;
    std::ranges::fill(row, 0);
    for (int64_t center = 0; center < std::ssize(row); ++center) {
      const double base = responseBase(*this, input, center);
      const double pull = -2 * alpha * beta * outputs[start + center] / base * gradients[start + center];
      const auto [first, end] = neighbourhood(center, radius, std::ssize(row));
      for (int64_t i = first; i < end; ++i) row[i] += pull * input[i];
      row[center] += std::pow(base, -beta) * gradients[start + center];
    }
  });
}

}  // namespace assay::math
