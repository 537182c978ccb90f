#include "interpreter/math/loop_nest.h"

#include <algorithm>
#include <functional>

#include "interpreter/math/axes.h"
#include "interpreter/math/product.h"
#include "interpreter/math/scalar.h"

namespace assay::math {
namespace {

constexpr int64_t kLeastRow = 4;

struct NestedLoop {
  int64_t length;
  int64_t to;
  int64_t lhs;
  int64_t rhs;
};

// A loop that moves through the target may go anywhere, so one that walks along rows goes innermost.
std::vector<NestedLoop> orderedLoops(const Layout& to, const Layout& lhs, const Layout& rhs, const Shape& ranges) {
  std::vector<NestedLoop> loops;
  for (size_t axis = 0; axis < ranges.size(); ++axis) {
    if (ranges[axis] > 1) loops.push_back({ranges[axis], to.strides[axis], lhs.strides[axis], rhs.strides[axis]});
  }
  const auto row = std::ranges::find_if(loops, [](const NestedLoop& loop) {
    return loop.length >= kLeastRow && loop.to == 1 && std::max(std::abs(loop.lhs), std::abs(loop.rhs)) <= 1;
  });
  if (row != loops.end()) std::rotate(row, row + 1, loops.end());
  if (loops.empty()) loops.push_back({1, 0, 0, 0});
  return loops;
}

template <class T, class Update>
void runNest(std::span<const NestedLoop> loops, T* __restrict out, const T* x, const T* y, Update update) {
  const auto [length, to, lhs, rhs] = loops.front();
  if (loops.size() > 1) {
    for (int64_t i = 0; i < length; ++i) runNest(loops.subspan(1), out + i * to, x + i * lhs, y + i * rhs, update);
  } else if (to == 0) {
    T total = *out;
    for (int64_t i = 0; i < length; ++i) total = update(total, x[i * lhs], y[i * rhs]);
    *out = total;
  } else if (to == 1 && lhs == 1 && rhs == 1) {
    for (int64_t i = 0; i < length; ++i) out[i] = update(out[i], x[i], y[i]);
  } else if (to == 1 && lhs + rhs == 1 && lhs * rhs == 0) {
    // Only a product has operands that differ, and it commutes.
    const T* row = lhs == 1 ? x : y;
    const T factor = lhs == 1 ? *y : *x;
    for (int64_t i = 0; i < length; ++i) out[i] = update(out[i], row[i], factor);
  } else {
    for (int64_t i = 0; i < length; ++i) out[i * to] = update(out[i * to], x[i * lhs], y[i * rhs]);
  }
}

template <class T, class Update>
void runNest(Tensor& target, const Layout& to, Strided lhs, Strided rhs, const Shape& ranges, Update update) {
  T* const out = target.mutableElements<T>().data() + to.offset;
  runNest<T>(orderedLoops(to, lhs.layout, rhs.layout, ranges), out, lhs.tensor.elements<T>().data() + lhs.layout.offset,
             rhs.tensor.elements<T>().data() + rhs.layout.offset, update);
}

template <class Visitor>
void withNumbers(ElementType type, Visitor visitor) {
  if (type == dtype::f32) return visitor.template operator()<float>();
  if (type == dtype::f64) return visitor.template operator()<double>();
  if (type == dtype::i32) return visitor.template operator()<int32_t>();
  return visitor.template operator()<int64_t>();
}

bool isAllZeroBits(const Tensor& x) {
  const auto* bytes = static_cast<const std::byte*>(x.data());
  return std::all_of(bytes, bytes + x.byteSize(), [](std::byte byte) { return byte == std::byte{0}; });
}

// The tiles of product.h are quicker, but start from zero. False if they do not serve.
bool addByTiles(Tensor& target, const Layout& to, Strided lhs, Strided rhs, const Shape& ranges) {
  Ints batch;
  Ints rows;
  Ints columns;
  Ints depth;
  for (int64_t axis = 0; axis < std::ssize(ranges); ++axis) {
    const bool inLhs = lhs.layout.strides[axis] != 0;
    const bool inRhs = rhs.layout.strides[axis] != 0;
    (to.strides[axis] == 0 ? depth : !inRhs ? rows : !inLhs ? columns : batch).push_back(axis);
  }
  const auto count = [&](const Ints& axes) { return elementCount(pick(ranges, axes)); };
  if (std::min(count(rows), count(columns)) < kLeastRow ||
      count(depth) > std::max(lhs.tensor.size(), rhs.tensor.size()))
    return false;
  Ints kept = batch;
  kept.insert(kept.end(), rows.begin(), rows.end());
  kept.insert(kept.end(), columns.begin(), columns.end());
  const Layout place{to.offset, pick(to.strides, kept)};
  const Shape shape = pick(ranges, kept);
  Tensor sums = readStrided(target, place, shape);
  if (!isAllZeroBits(sums)) return false;

  const auto tables = [&](Strided factor, const Ints& first, const Ints& second) {
    const auto table = [&](const Ints& axes) {
      return offsetTable(pick(ranges, axes), pick(factor.layout.strides, axes));
    };
    return std::array{table(batch), table(first), table(second)};
  };
  const auto [lhsStarts, lhsRows, lhsColumns] = tables(lhs, rows, depth);
  const auto [rhsStarts, rhsRows, rhsColumns] = tables(rhs, depth, columns);
  const int64_t width = std::ssize(rhsColumns);
  for (int64_t i = 0; i < std::ssize(lhsStarts); ++i) {
    multiplyMatrices({lhs.tensor, lhsRows, lhsColumns, lhs.layout.offset + lhsStarts[i]},
                     {rhs.tensor, rhsRows, rhsColumns, rhs.layout.offset + rhsStarts[i]}, sums,
                     i * std::ssize(lhsRows) * width, width);
  }
  copyStrided(sums, {0, stridesOf(shape)}, target, place, shape);
  return true;
}

}  // namespace

void foldInto(Tensor& target, const Layout& to, Combiner combiner, Strided source, const Shape& ranges) {
  const auto fold = [&]<class T>(T /*kind*/, auto function) {
    runNest<T>(target, to, source, source, ranges, [function](T total, T x, T) -> T { return function(total, x); });
  };
  if (target.type() == dtype::u8) return fold(uint8_t{}, [](uint8_t x, uint8_t y) { return std::max(x, y); });
  withNumbers(target.type(), [&]<class T>() {
    if (combiner == Combiner::add) return fold(T{}, std::plus<>());
    if (combiner == Combiner::multiply) return fold(T{}, std::multiplies<>());
    if (combiner == Combiner::maximum) return fold(T{}, [](T x, T y) { return maximum(x, y); });
    if (combiner == Combiner::minimum) return fold(T{}, [](T x, T y) { return minimum(x, y); });
    if constexpr (Integer<T>) {
      if (combiner == Combiner::bitAnd) return fold(T{}, std::bit_and<>());
      if (combiner == Combiner::bitOr) return fold(T{}, std::bit_or<>());
      return fold(T{}, std::bit_xor<>());
    }
    invalid("floats have no bitwise functions");
  });
}

void addProducts(Tensor& target, const Layout& to, Strided lhs, Strided rhs, const Shape& ranges) {
  if (addByTiles(target, to, lhs, rhs, ranges)) return;
  withNumbers(target.type(), [&]<class T>() {
    runNest<T>(target, to, lhs, rhs, ranges, [](T total, T x, T y) -> T { return total + x * y; });
  });
}

}  // namespace assay::math
