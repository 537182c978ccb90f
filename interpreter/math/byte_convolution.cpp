#include "interpreter/math/byte_convolution.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "interpreter/math/cpu.h"
#include "interpreter/math/quantize.h"
#include "interpreter/math/scalar.h"
#include "interpreter/math/square.h"

namespace assay::math {
namespace {

constexpr int64_t kTileRows = 6;
constexpr int64_t kTileVectors = 2;
constexpr int64_t kBlockRows = 40 * kTileRows;

// For a vector of N channels.
template <int64_t N>
using Sums = Vector<int32_t, N>;
template <int64_t N>
using Pairs = Vector<int16_t, 2 * N>;  // two neighbouring taps for each channel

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
template <int64_t N>
struct Scaling {
  Scaling(const Requantization& requantization, int64_t first, int64_t count)
      : zeroPoint(requantization.zeroPoint), min(requantization.min - zeroPoint), max(requantization.max - zeroPoint) {
    for (int64_t lane = 0; lane < std::min(count, N); ++lane) {
      const Multiplier factor = requantization.factors[first + lane];
      bias[lane] = static_cast<int32_t>(requantization.biases[first + lane]);
      significand[lane] = factor.significand;
      left[lane] = std::max(factor.exponent, 0);
      right[lane] = std::max(-factor.exponent, 0);
      dropped[lane] = static_cast<int32_t>((int64_t{1} << right[lane]) - 1);
    }
  }

  // The even and the odd lanes are multiplied apart, as the low halves of 64-bit ones. A comparison of vectors gives -1
  // where it holds.
  [[gnu::always_inline]] void store(const Sums<N>& sums, uint8_t* target, int64_t count) const {
    using Wide = Vector<int64_t, N / 2>;
    const auto values = reinterpret_cast<Wide>((sums + bias) << left);
    const auto factors = reinterpret_cast<Wide>(significand);
    const Wide even = ((values << 32) >> 32) * ((factors << 32) >> 32) + (1 << 30);
    const Wide odd = (values >> 32) * (factors >> 32) + (1 << 30);
    const auto product = reinterpret_cast<Sums<N>>(((even >> 31) & 0xFFFFFFFF) | ((odd << 1) & ~int64_t{0xFFFFFFFF}));
    Sums<N> scaled = (product >> right) - ((product & dropped) > (dropped >> 1) - (product < 0));
    scaled = scaled < min ? min : scaled;
    scaled = scaled > max ? max : scaled;
    const auto stored = __builtin_convertvector(scaled + zeroPoint, Vector<uint8_t, N>);
    if (count >= N) {
      std::memcpy(target, &stored, N);
    } else if (count > 0) {
      std::memcpy(target, &stored, count);
    }
  }

  Sums<N> bias{};
  Sums<N> significand{};
  Sums<N> left{};
  Sums<N> right{};
  Sums<N> dropped{};  // the bits that the shift to the right drops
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

[[gnu::always_inline]] inline void center(const Centered source, int64_t from, int64_t count, int16_t* __restrict to) {
  for (int64_t i = 0; i < count; ++i) to[i] = source[from + i];
}

// How many taps at a time are consecutive.
int64_t runOf(std::span<const int64_t> taps) {
  int64_t run = std::ssize(taps);
  for (int64_t tap = 1; tap < std::ssize(taps); ++tap) run = taps[tap] == taps[tap - 1] + 1 ? run : std::gcd(run, tap);
  return run;
}

// Writes the taps after each start as a row of `depth` numbers.
[[gnu::always_inline]] inline void packRows(const Centered source, std::span<const int64_t> starts, int64_t offset,
                                            std::span<const int64_t> taps, int64_t run, int64_t depth, int16_t* rows) {
  for (const int64_t start : starts) {
    for (int64_t tap = 0; tap < std::ssize(taps); tap += run)
      center(source, offset + start + taps[tap], run, rows + tap);
    rows += depth;
  }
}

// From a row for each feature to Pairs of features.
template <int64_t N>
[[gnu::always_inline]] inline void transposePairs(const int16_t* rows, int64_t depth, int16_t* __restrict panel) {
  constexpr int64_t kWidth = kTileVectors * N;
  int64_t tap = 0;
  for (; tap + 2 * N <= depth; tap += 2 * N) {
    for (int64_t left = 0; left < kWidth; left += N) {
      Square<int32_t, N> square;
      square.loadTransposed([&](int64_t feature) { return rows + (left + feature) * depth + tap; });
      square.store(panel + tap * kWidth + 2 * left, kWidth);
    }
  }
  for (; tap < depth; tap += 2) {
    for (int64_t feature = 0; feature < kWidth; ++feature)
      std::memcpy(panel + tap * kWidth + 2 * feature, rows + feature * depth + tap, 2 * sizeof(int16_t));
  }
}

// The compiler knows this shape as one instruction.
template <int64_t N, size_t... I>
[[gnu::always_inline]] inline void addPairProducts(const Pairs<N>& x, const Pairs<N>& y, Sums<N>& sums,
                                                   std::index_sequence<I...> /*lanes*/) {
  const auto products = __builtin_convertvector(x, Sums<2 * N>) * __builtin_convertvector(y, Sums<2 * N>);
  sums += __builtin_shufflevector(products, products, (2 * I)...) +
          __builtin_shufflevector(products, products, (2 * I + 1)...);
}

template <int64_t N>
using Tile = std::array<Sums<N>, kTileRows * kTileVectors>;

template <int64_t N>
[[gnu::always_inline]] inline void sumTile(const int16_t* rows, const int16_t* panel, int64_t depth, Tile<N>& tile) {
  Tile<N> sums{};
  for (int64_t tap = 0; tap < depth; tap += 2) {
#pragma GCC unroll 12
    for (int64_t n = 0; n < kTileRows * kTileVectors; ++n) {
      int32_t pair = 0;
      std::memcpy(&pair, rows + n / kTileVectors * depth + tap, sizeof(pair));
      Pairs<N> weights;
      std::memcpy(&weights, panel + (tap * kTileVectors + n % kTileVectors * 2) * N, sizeof(weights));
      addPairProducts<N>(reinterpret_cast<Pairs<N>>(Sums<N>{} + pair), weights, sums[n], std::make_index_sequence<N>());
    }
  }
  tile = sums;
}

// Panels are filled up to whole pairs with zeros. Whatever else fills a tile meets those, or gives sums that are not
// stored.
template <int64_t N>
[[gnu::always_inline]] inline void convolveGroup(const Job& job, int64_t group, int64_t first, int64_t end) {
  constexpr int64_t kWidth = kTileVectors * N;
  const int64_t channels = job.plan.output.back();
  const int64_t depth = ceilingQuotient<int64_t>(std::ssize(job.patches.taps), 2) * 2;
  const int64_t inputRun = runOf(job.patches.taps);
  const int64_t filterRun = runOf(job.weights.taps);
  Tensor block = Tensor::uninitialized(dtype::i16, {std::min(end - first + kTileRows, kBlockRows), depth});
  const std::span<int16_t> rows = block.mutableElements<int16_t>();
  std::vector<int16_t> features(kWidth * depth);
  std::vector<int16_t> panel(kWidth * depth);
  for (int64_t top = first; top < end; top += kBlockRows) {
    const int64_t height = std::min(kBlockRows, end - top);
    packRows(job.input, std::span(job.patches.windows).subspan(top, height), group * job.patches.groupStride,
             job.patches.taps, inputRun, depth, rows.data());
    for (int64_t left = 0; left < job.plan.groupOutputs; left += kWidth) {
      const int64_t feature = group * job.plan.groupOutputs + left;
      const int64_t width = std::min(kWidth, job.plan.groupOutputs - left);
      packRows(job.filter, std::span(job.weights.features).subspan(feature, width), 0, job.weights.taps, filterRun,
               depth, features.data());
      transposePairs<N>(features.data(), depth, panel.data());
      const Scaling<N> low(job.requantization, feature, width);
      const Scaling<N> high(job.requantization, feature + N, width - N);
      for (int64_t row = 0; row < height; row += kTileRows) {
        Tile<N> tile;
        sumTile<N>(rows.data() + row * depth, panel.data(), depth, tile);
        uint8_t* target = job.result + (top + row) * channels + feature;
        for (int64_t i = 0; i < std::min(kTileRows, height - row); ++i, target += channels) {
          low.store(tile[i * kTileVectors], target, width);
          if (width > N) high.store(tile[i * kTileVectors + 1], target + N, width - N);
        }
      }
    }
  }
}

// A vector of channels at a time. The weights of each tap are Pairs whose second halves are zero, and the zero point is
// left out.
template <int64_t N, class Byte>
[[gnu::always_inline]] inline void sumChannels(const uint8_t* input, std::span<const int64_t> taps,
                                               const int16_t* weights, int64_t count, Sums<N>& sums) {
  for (const int64_t tap : taps) {
    Vector<Byte, N> bytes{};
    std::memcpy(&bytes, input + tap, count);
    Pairs<N> factors;
    std::memcpy(&factors, std::exchange(weights, weights + 2 * N), sizeof(factors));
    addPairProducts<N>(reinterpret_cast<Pairs<N>>(__builtin_convertvector(bytes, Sums<N>)), factors, sums,
                       std::make_index_sequence<N>());
  }
}

template <int64_t N, class Byte>
[[gnu::always_inline]] inline void convolveDepthwise(const Job& job, int64_t first, int64_t end) {
  const int64_t channels = job.plan.output.back();
  const std::span<const int64_t> taps = job.patches.taps;
  std::vector<Scaling<N>> scalings;
  std::vector<int16_t> weights(ceilingQuotient(channels, N) * taps.size() * 2 * N);
  for (int64_t channel = 0; channel < channels; ++channel) {
    const int64_t lane = channel % N;
    if (lane == 0) scalings.emplace_back(job.requantization, channel, channels - channel);
    int64_t bias = scalings.back().bias[lane];
    for (int64_t at = (channel - lane) * std::ssize(taps) + lane; const int64_t tap : job.weights.taps) {
      const int16_t weight = weights[2 * std::exchange(at, at + N)] = job.filter[tap + job.weights.features[channel]];
      bias -= int64_t{weight} * (job.input.zero - job.input.flip);
    }
    scalings.back().bias[lane] = static_cast<int32_t>(bias);
  }
  for (int64_t row = first; row < end; ++row) {
    const uint8_t* const window = job.input.data + job.patches.windows[row];
    uint8_t* const target = job.result + row * channels;
    for (int64_t channel = 0; channel < channels; channel += N) {
      const int16_t* const factors = weights.data() + 2 * channel * std::ssize(taps);
      Sums<N> sums{};
      if (channel + N <= channels) {
        sumChannels<N, Byte>(window + channel, taps, factors, N, sums);
      } else {
        sumChannels<N, Byte>(window + channel, taps, factors, channels - channel, sums);
      }
      scalings[channel / N].store(sums, target + channel, channels - channel);
    }
  }
}

#ifdef __x86_64__
template <auto Loop, class... Arguments>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]] void runWithVnni(const Arguments&... arguments) {
  Loop(arguments...);
}
#endif

// As runVectorized, with the instruction that also adds a pair's products to its sum where the processor has that.
template <auto Loop, auto WidestLoop, class... Arguments>
void runWithProductSums(const Arguments&... arguments) {
#ifdef __x86_64__
  if (vectorsInUse() == Vectors::avx512 && __builtin_cpu_supports("avx512vnni"))
    return runWithVnni<WidestLoop>(arguments...);
#endif
  runVectorized<Loop, WidestLoop>(arguments...);
}

void convolveRows(const Job& job, int64_t first, int64_t end) {
  constexpr int64_t kUsual = kLanes<int32_t>;
  constexpr int64_t kWidest = kLanes<int32_t, kWidestVectorBytes>;
  if (!job.plan.isDepthwise()) {
    for (int64_t group = 0; group < job.plan.groups; ++group)
      runWithProductSums<convolveGroup<kUsual>, convolveGroup<kWidest>>(job, group, first, end);
  } else if (job.input.flip != 0) {
    runWithProductSums<convolveDepthwise<kUsual, int8_t>, convolveDepthwise<kWidest, int8_t>>(job, first, end);
  } else {
    runWithProductSums<convolveDepthwise<kUsual, uint8_t>, convolveDepthwise<kWidest, uint8_t>>(job, first, end);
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
  inParallel(std::ssize(patches.windows), filter.size(), std::bind_front(convolveRows, std::cref(job)));
  return result;
}

}  // namespace assay::math
