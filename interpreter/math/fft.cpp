#include "interpreter/math/fft.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

using Line = std::vector<Complex128>;

Complex128 times(Complex128 x, Complex128 y) {
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}

// exp(-2 pi i k / n), exact at quarter turns.
Complex128 rootOfUnity(int64_t k, int64_t n) {
  const double angle = std::numbers::pi / 2 * static_cast<double>(4 * k % n) / static_cast<double>(n);
  Complex128 root(std::cos(angle), -std::sin(angle));
  for (int64_t quarter = 0; quarter < 4 * k / n; ++quarter) root = {root.imag(), -root.real()};
  return root;
}

// The forward transform of one length. A power of two is halved again and again, a short length is summed directly,
// and any other becomes a convolution with a chirp (Bluestein's algorithm).
class Transform {
 public:
  explicit Transform(int64_t length) {
    constexpr int64_t kLongestDirect = 32;
    const bool chirped = length > kLongestDirect && !std::has_single_bit<uint64_t>(length);
    const auto size = chirped ? static_cast<int64_t>(std::bit_ceil<uint64_t>(2 * length - 1)) : length;
    for (int64_t k = 0; k < size; ++k) roots_.push_back(rootOfUnity(k, size));
    if (!chirped) return;
    chirpSpectrum_.resize(size);
    for (int64_t k = 0; k < length; ++k) {
      chirp_.push_back(rootOfUnity(k * k % (2 * length), 2 * length));
      chirpSpectrum_[k] = chirpSpectrum_[(size - k) % size] = std::conj(chirp_[k]);
    }
    byHalves(chirpSpectrum_);
  }

  void operator()(Line& line) const {
    if (!chirp_.empty()) return byChirp(line);
    if (std::has_single_bit(line.size())) return byHalves(line);
    const Line input = line;
    for (size_t k = 0; k < line.size(); ++k) {
      line[k] = input[0];
      for (size_t i = 1; i < line.size(); ++i) line[k] += rotated(input[i], i * k % line.size());
    }
  }

 private:
  // Multiplying by 1 would turn the other part of an infinite number into NaN.
  Complex128 rotated(Complex128 x, size_t root) const { return root == 0 ? x : times(x, roots_[root]); }

  void byHalves(Line& line) const {
    const size_t size = line.size();
    for (size_t i = 1, mirrored = 0; i < size; ++i) {
      size_t bit = size / 2;
      for (; (mirrored & bit) != 0; bit /= 2) mirrored ^= bit;
      mirrored |= bit;
      if (i < mirrored) std::swap(line[i], line[mirrored]);
    }
    for (size_t half = 1; half < size; half *= 2) {
      const size_t step = size / (2 * half);
      for (size_t start = 0; start < size; start += 2 * half) {
        for (size_t k = 0; k < half; ++k) {
          const Complex128 odd = rotated(line[start + half + k], k * step);
          line[start + half + k] = line[start + k] - odd;
          line[start + k] += odd;
        }
      }
    }
  }

  void byChirp(Line& line) const {
    Line work(roots_.size());
    std::ranges::transform(line, chirp_, work.begin(), times);
    byHalves(work);
    for (size_t k = 0; k < work.size(); ++k) work[k] = std::conj(times(work[k], chirpSpectrum_[k]));
    byHalves(work);
    for (size_t k = 0; k < line.size(); ++k) {
      line[k] = times(std::conj(work[k]) / static_cast<double>(work.size()), chirp_[k]);
    }
  }

  Line roots_;
  Line chirp_;
  Line chirpSpectrum_;
};

// Along the axes from `first` to before `end`, counted from the back. The inverse is the forward transform read
// backwards.
Tensor transformed(Tensor x, int64_t first, int64_t end, bool inverse) {
  for (int64_t axis = first; axis < end && x.size() > 0; ++axis) {
    const auto [outer, length, inner] = AxisSplit(x.shape(), axis);
    const Transform transform(length);
    Complex128* data = x.mutableElements<Complex128>().data();
    Line line(length);
    for (int64_t n = 0; n < outer * inner; ++n) {
      Complex128* start = data + n / inner * length * inner + n % inner;
      for (int64_t k = 0; k < length; ++k) line[k] = start[k * inner];
      transform(line);
      for (int64_t k = 0; k < length; ++k) {
        start[k * inner] = inverse ? line[(length - k) % length] / static_cast<double>(length) : line[k];
      }
    }
  }
  return x;
}

Tensor widened(const Tensor& x, int64_t rank) {
  require(rank > 0, "a Fourier transform needs at least one axis");
  requireRankAtLeast(x, rank, "the input");
  return convert(x, dtype::c128);
}

Tensor fitted(const Tensor& x, const Ints& lengths) {
  elementCount(lengths);
  Ints high(x.rank());
  for (int64_t axis = -std::ssize(lengths); axis < 0; ++axis) high.end()[axis] = lengths.end()[axis] - x.dim(axis);
  return pad(x, Tensor(x.type()), Ints(x.rank()), high);
}

Ints frequencyCounts(Ints lengths) {
  if (lengths.back() > 0) lengths.back() = lengths.back() / 2 + 1;
  return lengths;
}

}  // namespace

Tensor fft(const Tensor& x, int64_t rank) { return convert(transformed(widened(x, rank), -rank, 0, false), x.type()); }

Tensor inverseFft(const Tensor& x, int64_t rank) {
  return convert(transformed(widened(x, rank), -rank, 0, true), x.type());
}

Tensor realFft(const Tensor& x, const Ints& lengths, ElementType result) {
  const int64_t rank = std::ssize(lengths);
  const Tensor spectrum = transformed(fitted(widened(x, rank), lengths), -1, 0, false);
  return convert(transformed(fitted(spectrum, frequencyCounts(lengths)), -rank, -1, false), result);
}

Tensor inverseRealFft(const Tensor& x, const Ints& lengths, ElementType result) {
  const int64_t rank = std::ssize(lengths);
  const Tensor input = widened(x, rank);
  Tensor spectrum = fitted(transformed(fitted(input, frequencyCounts(lengths)), -rank, -1, true), lengths);
  const int64_t length = lengths.back();
  Complex128* data = spectrum.mutableElements<Complex128>().data();
  for (int64_t start = 0; start < spectrum.size(); start += length) {
    for (int64_t k = length / 2 + 1; k < length; ++k) data[start + k] = std::conj(data[start + length - k]);
  }
  return convert(transformed(std::move(spectrum), -1, 0, true), result);
}

}  // namespace assay::math
