#include "interpreter/math/product.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "interpreter/math/cpu.h"
#include "interpreter/math/scalar.h"
#include "interpreter/math/square.h"

namespace assay::math {
namespace {

// A tile's sums fill 12 of 16 vector registers, or 24 of AVX-512's 32. A panel of the right operand fills half of a
// 32 KB cache.
constexpr int64_t kTileRows = 6;
constexpr int64_t kPanelBytes = 1 << 14;
template <int64_t Bytes>
constexpr int64_t kTileVectors = Bytes == kWidestVectorBytes ? 4 : 2;
template <int64_t Bytes>
constexpr int64_t kPanelDepth = kPanelBytes / (kTileVectors<Bytes> * Bytes);
constexpr int64_t kBlockRows = 40 * kTileRows;

template <class T>
struct Operand {
  explicit Operand(const MatrixView& view)
      : data(view.tensor.elements<T>().data() + view.start), rows(view.rows), columns(view.columns) {}

  Operand withRows(int64_t first, int64_t end) const {
    Operand part = *this;
    part.rows = rows.first(std::min<size_t>(end, rows.size())).subspan(first);
    return part;
  }
  Operand withColumns(int64_t first, int64_t end) const {
    Operand part = *this;
    part.columns = columns.first(std::min<size_t>(end, columns.size())).subspan(first);
    return part;
  }

  const T* data;
  std::span<const int64_t> rows;
  std::span<const int64_t> columns;
};

template <class T>
struct Target {
  Target from(int64_t row, int64_t column) const { return {data + row * rowStride + column, rowStride}; }

  T* data;
  int64_t rowStride;
};

// The engines multiply complex numbers by the schoolbook formula, without C's rescue of infinities.
template <class T>
[[gnu::always_inline]] inline T times(T x, T y) {
  if constexpr (Complex<T>) {
    return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
  } else {
    return x * y;
  }
}

// Writes a finished sum, or a vector of them.
template <class T, class Sums>
[[gnu::always_inline]] inline void store(const Sums& sums, T* target) {
  if constexpr (Complex<T>) {
    auto* parts = reinterpret_cast<T::value_type*>(target);
    store(sums.real(), parts);
    store(sums.imag(), parts + 1);
  } else if constexpr (Real<T>) {
    const Sums plain = sums >= -std::numeric_limits<T>::infinity() ? sums : std::numeric_limits<T>::quiet_NaN();
    std::memcpy(target, &plain, sizeof(Sums));
  } else {
    std::memcpy(target, &sums, sizeof(Sums));
  }
}

bool isConsecutive(std::span<const int64_t> offsets) {
  return std::ranges::adjacent_find(offsets, [](int64_t a, int64_t b) { return b != a + 1; }) == offsets.end();
}

// The sums for a few columns, side by side so that their additions overlap.
template <size_t Width, class T>
[[gnu::always_inline]] inline void sumColumns(const T* row, std::span<const int64_t> offsets, const Operand<T>& rhs,
                                              size_t left, T* target) {
  std::array<T, Width> sums{};
  for (size_t k = 0; k < offsets.size(); ++k) {
#pragma GCC unroll 8
    for (size_t j = 0; j < Width; ++j) sums[j] += times(row[offsets[k]], rhs.data[rhs.rows[k] + rhs.columns[left + j]]);
  }
  for (size_t j = 0; j < Width; ++j) store(sums[j], target + left + j);
}

// The same for a vector of columns, each of which is consecutive.
template <int64_t N, class T>
[[gnu::always_inline]] inline void sumTransposed(const T* row, std::span<const int64_t> offsets, const Operand<T>& rhs,
                                                 size_t left, T* target) {
  Vector<T, N> sums{};
  size_t k = 0;
  for (; k + N <= offsets.size(); k += N) {
    Square<T, N> square;
    square.loadTransposed([&](int64_t j) { return rhs.data + rhs.columns[left + j] + rhs.rows[k]; });
#pragma GCC unroll 16
    for (int64_t i = 0; i < N; ++i) sums += row[offsets[k + i]] * square.rows[i];
  }
  for (; k < offsets.size(); ++k) {
    for (int64_t j = 0; j < N; ++j) sums[j] += row[offsets[k]] * rhs.data[rhs.rows[k] + rhs.columns[left + j]];
  }
  store(sums, target + left);
}

template <class T, int64_t Bytes>
[[gnu::always_inline]] inline void multiplyByRows(const Operand<T>& lhs, const Operand<T>& rhs, Target<T> target) {
  constexpr size_t kAtOnce = 8;
  const size_t width = rhs.columns.size();
  const bool vectorizes = width >= kAtOnce && isConsecutive(rhs.columns);
  const bool isTransposed = !vectorizes && isConsecutive(rhs.rows);
  for (const int64_t row : lhs.rows) {
    T* __restrict sums = std::exchange(target.data, target.data + target.rowStride);
    if (vectorizes) {
      std::fill_n(sums, width, T{});
      for (size_t k = 0; k < rhs.rows.size(); ++k) {
        const T factor = lhs.data[row + lhs.columns[k]];
        const T* in = rhs.data + rhs.rows[k] + rhs.columns[0];
        for (size_t j = 0; j < width; ++j) sums[j] += times(factor, in[j]);
      }
      for (size_t j = 0; j < width; ++j) store(T{sums[j]}, sums + j);
    } else {
      size_t left = 0;
      if constexpr (!Complex<T>) {
        for (constexpr size_t kSide = kLanes<T, Bytes>; isTransposed && left + kSide <= width; left += kSide)
          sumTransposed<kSide>(lhs.data + row, lhs.columns, rhs, left, sums);
      }
      for (; left + kAtOnce <= width; left += kAtOnce)
        sumColumns<kAtOnce>(lhs.data + row, lhs.columns, rhs, left, sums);
      for (; left < width; ++left) sumColumns<1>(lhs.data + row, lhs.columns, rhs, left, sums);
    }
  }
}

// Some rows and columns of the right operand, side by side and filled up with zeros to whole vectors.
template <class T, int64_t Bytes, int64_t Count>
struct Panel {
  static constexpr int64_t kWidth = Count * kLanes<T, Bytes>;

  [[gnu::always_inline]] Panel(const Operand<T>& rhs, int64_t firstRow, int64_t firstColumn)
      : first(firstRow),
        depth(std::min(kPanelDepth<Bytes>, std::ssize(rhs.rows) - firstRow)),
        width(std::min(kWidth, std::ssize(rhs.columns) - firstColumn)) {
    const std::span<const int64_t> columns = rhs.columns.subspan(firstColumn, width);
    const int64_t* const rows = rhs.rows.data() + first;
    const int64_t count = depth;
    if (width == kWidth && isConsecutive(columns)) {
      for (int64_t k = 0; k < count; ++k) {
        const T* in = rhs.data + rows[k] + columns[0];
        std::memcpy(values.data() + k * kWidth, in, kWidth * sizeof(T));
        __builtin_prefetch(in + 2 * kWidth, 0, 2);
      }
      return;
    }
    if (width < kWidth) std::fill_n(values.data(), count * kWidth, T{});
    // As TFLite keeps its weights. The last square of a row or column may overlap the one before it.
    constexpr int64_t kSide = kLanes<T, Bytes>;
    if (count >= kSide && width >= kSide && isConsecutive({rows, rows + count})) {
      for (int64_t left = 0; left < width; left += kSide) {
        for (int64_t top = 0, j = std::min(left, width - kSide); top < count; top += kSide) {
          const int64_t k = std::min(top, count - kSide);
          Square<T, kSide> square;
          square.loadTransposed([&](int64_t i) { return rhs.data + columns[j + i] + rows[k]; });
          square.store(values.data() + k * kWidth + j, kWidth);
        }
      }
      return;
    }
    for (T* out = values.data(); const int64_t column : columns) {
      const T* in = rhs.data + column;
#pragma GCC unroll 4
      for (int64_t k = 0; k < count; ++k) out[k * kWidth] = in[rows[k]];
      ++out;
    }
  }

  int64_t first;
  int64_t depth;
  int64_t width;
  alignas(Bytes) std::array<T, kPanelDepth<Bytes> * kWidth> values;
};

// Continues the sums of a whole tile with the panel's products, or starts them if the panel is the first.
template <class T, int64_t Bytes, int64_t Count>
[[gnu::always_inline]] inline void addToTile(const std::array<const T*, kTileRows>& rows, const int64_t* offsets,
                                             const Panel<T, Bytes, Count>& panel, Target<T> tile) {
  std::array<Vector<T, kLanes<T, Bytes>>, kTileRows * Count> sums{};
  if (panel.first > 0) {
#pragma GCC unroll 24
    for (int64_t n = 0; n < kTileRows * Count; ++n) {
      std::memcpy(&sums[n], tile.data + n / Count * tile.rowStride + n % Count * kLanes<T, Bytes>, Bytes);
    }
  }
  for (int64_t k = 0; k < panel.depth; ++k) {
#pragma GCC unroll 24
    for (int64_t n = 0; n < kTileRows * Count; ++n) {
      Vector<T, kLanes<T, Bytes>> factors;
      std::memcpy(&factors, panel.values.data() + (k * Count + n % Count) * kLanes<T, Bytes>, Bytes);
      sums[n] += rows[n / Count][offsets[k]] * factors;
    }
  }
#pragma GCC unroll 24
  for (int64_t n = 0; n < kTileRows * Count; ++n) {
    store(sums[n], tile.data + n / Count * tile.rowStride + n % Count * kLanes<T, Bytes>);
  }
}

// A tile that overhangs the target repeats the last row, and is summed aside.
template <class T, int64_t Bytes, int64_t Count>
[[gnu::always_inline]] inline void addPanel(const Operand<T>& lhs, const Panel<T, Bytes, Count>& panel,
                                            Target<T> target) {
  constexpr int64_t kWidth = Panel<T, Bytes, Count>::kWidth;
  std::array<T, kTileRows * kWidth> aside{};
  for (int64_t top = 0; top < std::ssize(lhs.rows); top += kTileRows) {
    const int64_t height = std::min(kTileRows, std::ssize(lhs.rows) - top);
    std::array<const T*, kTileRows> rows{};
    for (int64_t i = 0; i < kTileRows; ++i) rows[i] = lhs.data + lhs.rows[top + std::min(i, height - 1)];
    T* corner = target.data + top * target.rowStride;
    const bool overhangs = height < kTileRows || panel.width < kWidth;
    for (int64_t i = 0; overhangs && panel.first > 0 && i < height; ++i) {
      std::copy_n(corner + i * target.rowStride, panel.width, aside.data() + i * kWidth);
    }
    addToTile(rows, lhs.columns.data() + panel.first, panel,
              overhangs ? Target<T>{aside.data(), kWidth} : Target<T>{corner, target.rowStride});
    for (int64_t i = 0; overhangs && i < height; ++i) {
      std::copy_n(aside.data() + i * kWidth, panel.width, corner + i * target.rowStride);
    }
  }
}

// With a panel of as few vectors as cover the columns from `left` on.
template <class T, int64_t Bytes, int64_t Count = kTileVectors<Bytes>>
[[gnu::always_inline]] inline void addNarrowestPanel(const Operand<T>& lhs, const Operand<T>& rhs, int64_t k,
                                                     int64_t left, Target<T> target) {
  if constexpr (Count > 1) {
    if (std::ssize(rhs.columns) - left <= (Count - 1) * kLanes<T, Bytes>)
      return addNarrowestPanel<T, Bytes, Count - 1>(lhs, rhs, k, left, target);
  }
  addPanel(lhs, Panel<T, Bytes, Count>(rhs, k, left), target);
}

template <class T, int64_t Bytes>
[[gnu::always_inline]] inline void multiplyByTiles(const Operand<T>& lhs, const Operand<T>& rhs, Target<T> target) {
  for (int64_t top = 0; top < std::ssize(lhs.rows); top += kBlockRows) {
    const Operand<T> block = lhs.withRows(top, top + kBlockRows);
    for (int64_t k = 0; k < std::ssize(rhs.rows); k += kPanelDepth<Bytes>) {
      for (int64_t left = 0; left < std::ssize(rhs.columns); left += kTileVectors<Bytes> * kLanes<T, Bytes>)
        addNarrowestPanel<T, Bytes>(block, rhs, k, left, target.from(top, left));
    }
  }
}

// The sums of as many channels as a Lanes holds, for several rows at once so that their additions overlap.
template <class Lanes, int64_t Height, class T>
[[gnu::always_inline]] inline void sumChannels(const Operand<T>& lhs, int64_t top, int64_t channel, const T* rhs,
                                               Target<T> target) {
  std::array<Lanes, Height> sums{};
  for (const int64_t offset : lhs.columns) {
    Lanes factors;
    std::memcpy(&factors, rhs + channel, sizeof(Lanes));
    rhs += target.rowStride;
#pragma GCC unroll 6
    for (int64_t i = 0; i < Height; ++i) {
      Lanes values;
      std::memcpy(&values, lhs.data + lhs.rows[top + i] + offset + channel, sizeof(Lanes));
      if constexpr (Complex<T>) {
        sums[i] += times(values, factors);
      } else {
        sums[i] += values * factors;
      }
    }
  }
#pragma GCC unroll 6
  for (int64_t i = 0; i < Height; ++i) store(sums[i], target.from(top + i, channel).data);
}

template <int64_t Height, int64_t Bytes, class T>
[[gnu::always_inline]] inline void sumRows(const Operand<T>& lhs, int64_t top, const T* rhs, Target<T> target) {
  int64_t channel = 0;
  if constexpr (!Complex<T>) {
    for (; channel + kLanes<T, Bytes> <= target.rowStride; channel += kLanes<T, Bytes>) {
      sumChannels<Vector<T, kLanes<T, Bytes>>, Height>(lhs, top, channel, rhs, target);
    }
    if (Bytes > kVectorBytes && channel + kLanes<T> <= target.rowStride) {
      sumChannels<Vector<T>, Height>(lhs, top, std::exchange(channel, channel + kLanes<T>), rhs, target);
    }
  }
  for (; channel < target.rowStride; ++channel) sumChannels<T, Height>(lhs, top, channel, rhs, target);
}

template <class T, int64_t Bytes>
[[gnu::always_inline]] inline void multiplyByChannels(const Operand<T>& lhs, const T* rhs, Target<T> target) {
  int64_t top = 0;
  for (; top + kTileRows <= std::ssize(lhs.rows); top += kTileRows) sumRows<kTileRows, Bytes>(lhs, top, rhs, target);
  for (; top < std::ssize(lhs.rows); ++top) sumRows<1, Bytes>(lhs, top, rhs, target);
}

template <class T>
void multiplyOnThisThread(const Operand<T>& lhs, const Operand<T>& rhs, Target<T> target) {
  if constexpr (!Complex<T>) {
    if (lhs.rows.size() > 2 && !rhs.rows.empty())
      return runVectorized<multiplyByTiles<T, kVectorBytes>, multiplyByTiles<T, kWidestVectorBytes>>(lhs, rhs, target);
  }
  runVectorized<multiplyByRows<T, kVectorBytes>, multiplyByRows<T, kWidestVectorBytes>>(lhs, rhs, target);
}

// Threads take whole tiles. Each one packs the columns that it uses, so they share out rows only if those are many.
template <class T>
void multiply(const Operand<T>& lhs, const Operand<T>& rhs, Target<T> target) {
  const int64_t height = std::ssize(lhs.rows);
  const int64_t depth = std::ssize(rhs.rows);
  const int64_t width = std::ssize(rhs.columns);
  if (height > width) {
    inParallel(ceilingQuotient(height, kTileRows), kTileRows * depth * width, [&](int64_t first, int64_t end) {
      multiplyOnThisThread(lhs.withRows(first * kTileRows, end * kTileRows), rhs, target.from(first * kTileRows, 0));
    });
  } else {
    constexpr int64_t kStep = kTileVectors<kWidestVectorBytes> * kLanes<T, kWidestVectorBytes>;
    inParallel(ceilingQuotient(width, kStep), height * depth * kStep, [&](int64_t first, int64_t end) {
      multiplyOnThisThread(lhs, rhs.withColumns(first * kStep, end * kStep), target.from(0, first * kStep));
    });
  }
}

}  // namespace

ElementType accumulatorType(ElementType result) {
  verify(result.is(kBoolean | kNumeric | kQuantized | kQint), "cannot multiply elements of type ", result);
  if (result.is(kInexact)) return computeType(result);
  return result.bits() <= 32 && !result.is(kBoolean) ? dtype::i32 : dtype::i64;
}

Ints offsetTable(std::span<const int64_t> shape, std::span<const int64_t> strides) {
  Ints offsets(elementCount(shape));
  if (offsets.empty()) return offsets;
  int64_t filled = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    for (int64_t i = filled; i < filled * shape[axis]; ++i) offsets[i] = offsets[i - filled] + strides[axis];
    filled *= shape[axis];
  }
  return offsets;
}

void multiplyMatrices(const MatrixView& lhs, const MatrixView& rhs, Tensor& target, int64_t start, int64_t rowStride) {
  if (rhs.columns.empty()) return;
  withAccumulator(target.type(), [&]<class T>() {
    multiply(Operand<T>(lhs), Operand<T>(rhs), Target<T>{target.mutableElements<T>().data() + start, rowStride});
  });
}

void multiplyChannels(const MatrixView& lhs, const Tensor& rhs, Tensor& target, int64_t start) {
  withAccumulator(rhs.type(), [&]<class T>() {
    runVectorized<multiplyByChannels<T, kVectorBytes>, multiplyByChannels<T, kWidestVectorBytes>>(
        Operand<T>(lhs), rhs.elements<T>().data(), Target<T>{target.mutableElements<T>().data() + start, rhs.dim(1)});
  });
}

}  // namespace assay::math
