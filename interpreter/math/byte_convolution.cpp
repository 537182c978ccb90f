#include "interpreter/math/byte_convolution.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "interpreter/math/cpu.h"
#include "interpreter/math/quantize.h"
#include "interpreter/math/scalar.h"

namespace assay::math {
namespace {

constexpr int64_t kChannels = kLanes<int32_t>;
constexpr int64_t kTileRows = 6;
constexpr int64_t kTileVectors = 2;
constexpr int64_t kTileWidth = kTileVectors * kChannels;
constexpr int64_t kBlockRows = 40 * kTileRows;

using Sums = Vector<int32_t>;
using Pairs = Vector<int16_t>;  // two neighbouring taps for each channel
using Bytes = Vector<uint8_t, kChannels>;

// Elements less their zero point, which fit 9 bits. A signed byte with its top bit flipped is unsigned, and 128 more.
struct Centered {
  explicit Centered(const Tensor& x)
      : data(static_cast<const uint8_t*>(x.data())),
        flip(x.type().storage() == Storage::i8 ? 128 : 0),
        zero(static_cast<int16_t>(x.type().quantization().zeroPoints[0] + flip)) {}

  int16_t operator[](int64_t position) const { return static_cast<int16_t>((data[position] ^ flip) - zero); }

  const uint8_t* data;
  uint8_t flip;
  int16_t zero;
};

// The requantization of a vector of channels, in 32-bit lanes.
struct Scaling {
  Scaling(const Requantization& requantization, int64_t first, int64_t count)
      : zeroPoint(requantization.zeroPoint), min(requantization.min - zeroPoint), max(requantization.max - zeroPoint) {
    for (int64_t lane = 0; lane < std::min(count, kChannels); ++lane) {
      const Multiplier factor = requantization.factors[first + lane];
      bias[lane] = static_cast<int32_t>(requantization.biases[first + lane]);
      significand[lane] = factor.significand;
      left[lane] = std::max(factor.exponent, 0);
      right[lane] = std::max(-factor.exponent, 0);
      dropped[lane] = static_cast<int32_t>((int64_t{1} << right[lane]) - 1);
    }
  }

  // A comparison of vectors gives -1 where it holds.
  [[gnu::always_inline]] void store(const Sums& sums, uint8_t* target, int64_t count) const {
    using Wide = Vector<int64_t, kChannels>;
    const Wide exact =
        __builtin_convertvector((sums + bias) << left, Wide) * __builtin_convertvector(significand, Wide);
    const Sums product = __builtin_convertvector((exact + (1 << 30)) >> 31, Sums);
    Sums scaled = (product >> right) - ((product & dropped) > (dropped >> 1) - (product < 0));
    scaled = scaled < min ? min : scaled;
    scaled = scaled > max ? max : scaled;
    const Bytes stored = __builtin_convertvector(scaled + zeroPoint, Bytes);
    if (count >= kChannels) {
      std::memcpy(target, &stored, kChannels);
    } else if (count > 0) {
      std::memcpy(target, &stored, count);
    }
  }

  Sums bias{};
  Sums significand{};
  Sums left{};
  Sums right{};
  Sums dropped{};  // the bits that the shift to the right drops
  int32_t zeroPoint;
  int32_t min;
  int32_t max;
};

struct Job {
  const ConvolutionPlan& plan;
  const Patches& patches;
  const FilterMatrix& weights;
  const Requantization& requantization;
  Centered input;
  Centered filter;
  uint8_t* result;
};

// Writes each patch as a row of `depth` numbers. A tap's input features are consecutive.
[[gnu::always_inline]] inline void packPatches(const Job& job, std::span<const int64_t> windows, int64_t start,
                                               int64_t depth, int16_t* __restrict rows) {
  const Centered input = job.input;
  const int64_t run = job.plan.groupInputs;
  for (const int64_t window : windows) {
    for (int64_t tap = 0; tap < std::ssize(job.patches.taps); tap += run) {
      const int64_t from = start + window + job.patches.taps[tap];
      for (int64_t i = 0; i < run; ++i) rows[tap + i] = input[from + i];
    }
    rows += depth;
  }
}

// Writes the weights of some output features as Pairs.
[[gnu::always_inline]] inline void packWeights(const Job& job, int64_t first, int64_t width,
                                               int16_t* __restrict panel) {
  const Centered filter = job.filter;
  const std::span<const int64_t> taps = job.weights.taps;
  for (const int64_t feature : std::span(job.weights.features).subspan(first, width)) {
    int16_t* out = std::exchange(panel, panel + 2);
    for (size_t tap = 0; tap + 1 < taps.size(); tap += 2, out += 2 * kTileWidth) {
      out[0] = filter[feature + taps[tap]];
      out[1] = filter[feature + taps[tap + 1]];
    }
    if (taps.size() % 2 != 0) out[0] = filter[feature + taps.back()];
  }
}

// The compiler knows this shape as one instruction.
[[gnu::always_inline]] inline void addPairProducts(const Pairs& x, const Pairs& y, Sums& sums) {
  using Wide = Vector<int32_t, 2 * kChannels>;
  const Wide products = __builtin_convertvector(x, Wide) * __builtin_convertvector(y, Wide);
  sums += __builtin_shufflevector(products, products, 0, 2, 4, 6, 8, 10, 12, 14) +
          __builtin_shufflevector(products, products, 1, 3, 5, 7, 9, 11, 13, 15);
}

using Tile = std::array<Sums, kTileRows * kTileVectors>;

[[gnu::always_inline]] inline void sumTile(const int16_t* rows, const int16_t* panel, int64_t depth, Tile& tile) {
  Tile sums{};
  for (int64_t tap = 0; tap < depth; tap += 2) {
#pragma GCC unroll 12
    for (int64_t n = 0; n < kTileRows * kTileVectors; ++n) {
      int32_t pair = 0;
      std::memcpy(&pair, rows + n / kTileVectors * depth + tap, sizeof(pair));
      Pairs weights;
      std::memcpy(&weights, panel + tap * kTileWidth + n % kTileVectors * 2 * kChannels, sizeof(weights));
      addPairProducts(reinterpret_cast<Pairs>(Sums{} + pair), weights, sums[n]);
    }
  }
  tile = sums;
}

// Rows and panels are filled up to whole pairs with zeros, and to whole tiles with numbers whose sums are not stored.
[[gnu::always_inline]] inline void convolveGroup(const Job& job, int64_t group, int64_t first, int64_t end) {
  const int64_t channels = job.plan.output.back();
  const int64_t depth = ceilingQuotient<int64_t>(std::ssize(job.patches.taps), 2) * 2;
  std::vector<int16_t> rows(std::min(end - first + kTileRows, kBlockRows) * depth);
  std::vector<int16_t> panel(kTileWidth * depth);
  for (int64_t top = first; top < end; top += kBlockRows) {
    const int64_t height = std::min(kBlockRows, end - top);
    packPatches(job, std::span(job.patches.windows).subspan(top, height), group * job.patches.groupStride, depth,
                rows.data());
    for (int64_t left = 0; left < job.plan.groupOutputs; left += kTileWidth) {
      const int64_t feature = group * job.plan.groupOutputs + left;
      const int64_t width = std::min(kTileWidth, job.plan.groupOutputs - left);
      packWeights(job, feature, width, panel.data());
      const Scaling low(job.requantization, feature, width);
      const Scaling high(job.requantization, feature + kChannels, width - kChannels);
      for (int64_t row = 0; row < height; row += kTileRows) {
        Tile tile;
        sumTile(rows.data() + row * depth, panel.data(), depth, tile);
        uint8_t* target = job.result + (top + row) * channels + feature;
        for (int64_t i = 0; i < std::min(kTileRows, height - row); ++i, target += channels) {
          low.store(tile[i * kTileVectors], target, width);
          high.store(tile[i * kTileVectors + 1], target + kChannels, width - kChannels);
        }
      }
    }
  }
}

// A vector of channels at a time, with the weights of each tap in `weights`.
[[gnu::always_inline]] inline void sumChannels(const Centered& input, int64_t start, std::span<const int64_t> taps,
                                               const int32_t* weights, int64_t count, Sums& sums) {
  for (const int64_t tap : taps) {
    Bytes bytes{};
    std::memcpy(&bytes, input.data + start + tap, count);
    Sums factors;
    std::memcpy(&factors, std::exchange(weights, weights + kChannels), sizeof(factors));
    sums += ((__builtin_convertvector(bytes, Sums) ^ int32_t{input.flip}) - int32_t{input.zero}) * factors;
  }
}

[[gnu::always_inline]] inline void convolveDepthwise(const Job& job, int64_t first, int64_t end) {
  const int64_t channels = job.plan.output.back();
  const std::span<const int64_t> taps = job.patches.taps;
  std::vector<Scaling> scalings;
  std::vector<int32_t> weights;
  for (int64_t channel = 0; channel < channels; channel += kChannels) {
    scalings.emplace_back(job.requantization, channel, channels - channel);
    for (const int64_t tap : job.weights.taps) {
      for (int64_t lane = channel; lane < channel + kChannels; ++lane) {
        weights.push_back(lane < channels ? job.filter[tap + job.weights.features[lane]] : 0);
      }
    }
  }
  const Centered input = job.input;
  for (int64_t row = first; row < end; ++row) {
    const int64_t window = job.patches.windows[row];
    uint8_t* const target = job.result + row * channels;
    for (int64_t channel = 0; channel < channels; channel += kChannels) {
      const int32_t* const factors = weights.data() + channel * std::ssize(taps);
      Sums sums{};
      if (channel + kChannels <= channels) {
        sumChannels(input, window + channel, taps, factors, kChannels, sums);
      } else {
        sumChannels(input, window + channel, taps, factors, channels - channel, sums);
      }
      scalings[channel / kChannels].store(sums, target + channel, channels - channel);
    }
  }
}

bool isByte(ElementType type, int64_t zeroPoint) {
  return type.bytes() == 1 && zeroPoint >= type.lowestInteger() &&
         std::cmp_less_equal(zeroPoint, type.highestInteger());
}

bool isBytesAroundOneZero(const Tensor& x) {
  const Ints& zeroPoints = x.type().quantization().zeroPoints;
  return std::ranges::count(zeroPoints, zeroPoints[0]) ==
             QuantizedChannels(x.shape(), x.type().quantization()).length &&
         isByte(x.type(), zeroPoints[0]);
}

bool isUsual(Multiplier factor) { return factor.significand >= 0 && std::abs(factor.exponent) <= 31; }

}  // namespace

Tensor convolveBytes(const Tensor& input, const Tensor& filter, const ConvolutionPlan& plan,
                     const Requantization& requantization) {
  if (plan.isEmpty() || !isBytesAroundOneZero(input) || !isBytesAroundOneZero(filter) || requantization.wide ||
      !isByte(requantization.type, requantization.zeroPoint) || !std::ranges::all_of(requantization.factors, isUsual)) {
    return {};
  }
  Tensor padded = plan.paddedInput(input, fromScalar(input.type(), input.type().quantization().zeroPoints[0]));
  if (plan.isDepthwise()) padded = plan.repeatFeatures(padded);
  const Patches patches(plan, padded.shape());
  const FilterMatrix weights(plan, filter.shape());
  Tensor result = Tensor::uninitialized(requantization.type, plan.output);
  auto* const target = static_cast<uint8_t*>(result.mutableData());
  const Job job{plan, patches, weights, requantization, Centered(padded), Centered(filter), target};
  inParallel(std::ssize(patches.windows), filter.size(), [&](int64_t first, int64_t end) {
    if (plan.isDepthwise()) return runVectorized<convolveDepthwise>(job, first, end);
    for (int64_t group = 0; group < plan.groups; ++group) runVectorized<convolveGroup>(job, group, first, end);
  });
  return result;
}

}  // namespace assay::math
