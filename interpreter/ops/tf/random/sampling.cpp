// Sampling that draws nothing: Sobol's sequence, keyed permutations, and the hits among sampled candidates.
#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <unordered_map>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"

namespace assay {
namespace {

struct SobolDimension {
  uint32_t polynomial;
  std::array<uint16_t, 8> first;
};

// From the second dimension on: the table new-joe-kuo-6 of Joe and Kuo, "Constructing Sobol sequences with better
// two-dimensional projections" (2008), as far as its polynomials of degree 8.
constexpr std::array<SobolDimension, 52> kSobol{{{3, {1}},
                                                 {7, {1, 3}},
                                                 {11, {1, 3, 1}},
                                                 {13, {1, 1, 1}},
                                                 {19, {1, 1, 3, 3}},
                                                 {25, {1, 3, 5, 13}},
                                                 {37, {1, 1, 5, 5, 17}},
                                                 {41, {1, 1, 5, 5, 5}},
                                                 {47, {1, 1, 7, 11, 19}},
                                                 {55, {1, 1, 5, 1, 1}},
                                                 {59, {1, 1, 1, 3, 11}},
                                                 {61, {1, 3, 5, 5, 31}},
                                                 {67, {1, 3, 3, 9, 7, 49}},
                                                 {91, {1, 1, 1, 15, 21, 21}},
                                                 {97, {1, 3, 1, 13, 27, 49}},
                                                 {103, {1, 1, 1, 15, 7, 5}},
                                                 {109, {1, 3, 1, 15, 13, 25}},
                                                 {115, {1, 1, 5, 5, 19, 61}},
                                                 {131, {1, 3, 7, 11, 23, 15, 103}},
                                                 {137, {1, 3, 7, 13, 13, 15, 69}},
                                                 {143, {1, 1, 3, 13, 7, 35, 63}},
                                                 {145, {1, 3, 5, 9, 1, 25, 53}},
                                                 {157, {1, 3, 1, 13, 9, 35, 107}},
                                                 {167, {1, 3, 1, 5, 27, 61, 31}},
                                                 {171, {1, 1, 5, 11, 19, 41, 61}},
                                                 {185, {1, 3, 5, 3, 3, 13, 69}},
                                                 {191, {1, 1, 7, 13, 1, 19, 1}},
                                                 {193, {1, 3, 7, 5, 13, 19, 59}},
                                                 {203, {1, 1, 3, 9, 25, 29, 41}},
                                                 {211, {1, 3, 5, 13, 23, 1, 55}},
                                                 {213, {1, 3, 7, 3, 13, 59, 17}},
                                                 {229, {1, 3, 1, 3, 5, 53, 69}},
                                                 {239, {1, 1, 5, 5, 23, 33, 13}},
                                                 {241, {1, 1, 7, 7, 1, 61, 123}},
                                                 {247, {1, 1, 7, 9, 13, 61, 49}},
                                                 {253, {1, 3, 3, 5, 3, 55, 33}},
                                                 {285, {1, 3, 1, 15, 31, 13, 49, 245}},
                                                 {299, {1, 3, 5, 15, 31, 59, 63, 97}},
                                                 {301, {1, 3, 1, 11, 11, 11, 77, 249}},
                                                 {333, {1, 3, 1, 11, 27, 43, 71, 9}},
                                                 {351, {1, 1, 7, 15, 21, 11, 81, 45}},
                                                 {355, {1, 3, 7, 3, 25, 31, 65, 79}},
                                                 {357, {1, 3, 1, 1, 19, 11, 3, 205}},
                                                 {361, {1, 1, 5, 9, 19, 21, 29, 157}},
                                                 {369, {1, 3, 7, 11, 1, 33, 89, 185}},
                                                 {391, {1, 3, 3, 3, 15, 9, 79, 71}},
                                                 {397, {1, 3, 7, 11, 15, 39, 119, 27}},
                                                 {425, {1, 1, 3, 1, 11, 31, 97, 225}},
                                                 {451, {1, 1, 1, 3, 23, 43, 57, 177}},
                                                 {463, {1, 3, 7, 7, 17, 17, 37, 71}},
                                                 {487, {1, 3, 1, 5, 27, 63, 123, 213}},
                                                 {501, {1, 1, 3, 5, 11, 43, 53, 133}}}};

using Directions = std::array<uint32_t, 32>;

// As binary fractions.
Directions directionsOf(int64_t dimension) {
  Directions directions;
  for (int i = 0; i < 32; ++i) directions[i] = 1U << (31 - i);
  if (dimension == 0) return directions;
  const auto& [polynomial, first] = kSobol[dimension - 1];
  const int degree = std::bit_width(polynomial) - 1;
  for (int i = 0; i < degree; ++i) directions[i] *= first[i];
  for (int i = degree; i < 32; ++i) {
    directions[i] = directions[i - degree] >> degree;
    for (int k = 1; k <= degree; ++k) directions[i] ^= (polynomial >> (degree - k) & 1) * directions[i - k];
  }
  return directions;
}

// In the order of the Gray code, without the point at zero.
Kernel sobolSample(OpView& op) {
  return [type = op.resultType().element](int64_t dimensions, int64_t count, int64_t skipped) {
    require(dimensions >= 1 && dimensions <= 21200, "the dimensions must be in [1, 21200], got ", dimensions);
    require(count >= 1 && skipped >= 0 && count < INT32_MAX - skipped, "cannot take ", count, " points after ",
            skipped);
    if (dimensions > std::ssize(kSobol) + 1)
      unsupported("more than ", kSobol.size() + 1, " dimensions are not supported");
    Tensor points(dtype::f64, {count, dimensions});
    for (int64_t dimension = 0; dimension < dimensions; ++dimension) {
      const Directions directions = directionsOf(dimension);
      for (int64_t i = 0; i < count; ++i) {
        const auto number = static_cast<uint32_t>(skipped + i + 1);
        uint32_t fraction = 0;
        for (uint32_t code = number ^ number >> 1; code != 0; code &= code - 1)
          fraction ^= directions[std::countr_zero(code)];
        points.mutableElements<double>()[i * dimensions + dimension] = std::ldexp(fraction, -32);
      }
    }
    return convert(points, type);
  };
}

// The Simon cipher of Beaulieu et al. (2013), on two words of any width and with a key of three.
class Simon {
 public:
  Simon(int width, std::span<const int64_t> key, int64_t rounds) : width_(width), mask_((uint64_t{1} << width) - 1) {
    for (const int64_t word : key) keys_.push_back(word & mask_);
    for (uint64_t sequence = 0x192C0EF5 & mask_; std::ssize(keys_) < rounds; sequence >>= 1) {
      keys_.push_back((0xFFFFFFFC & mask_) ^ (sequence & 1) ^ keys_[keys_.size() - 3] ^
                      rotated(keys_.back(), width - 3) ^ rotated(keys_.back(), width - 4));
    }
  }

  uint64_t encrypt(uint64_t block) const {
    uint64_t high = block >> width_ & mask_;
    uint64_t low = block & mask_;
    for (const uint64_t key : keys_)
      high = std::exchange(low, high ^ (rotated(low, 1) & rotated(low, 8)) ^ rotated(low, 2) ^ key);
    return high << width_ | low;
  }

 private:
  uint64_t rotated(uint64_t word, int left) const { return (word << left | word >> (width_ - left)) & mask_; }

  int width_;
  uint64_t mask_;
  std::vector<uint64_t> keys_;
};

// An index is encrypted again and again until it is back in range.
Kernel indexShuffle(OpView& op) {
  const int64_t rounds = op.attr("rounds", 4);
  require(rounds >= 4 && rounds % 2 == 0, "the rounds must be even and at least 4, got ", rounds);
  if (rounds > 1024) unsupported("more than 1024 rounds are not supported");
  return [rounds](Context& context, const Tensor& indices, const Tensor& seeds, const Tensor& limits) {
    const int64_t count = std::max({indices.size(), limits.size(), seeds.size() / 3});
    const auto fits = [&](const Tensor& x) { return x.rank() == 0 || x.shape() == Shape{count}; };
    require(fits(indices) && fits(limits) && (seeds.shape() == Shape{3} || seeds.shape() == Shape{count, 3}),
            "the indices ", indices, ", the seeds ", seeds, " and the greatest indices ", limits,
            " do not fit together");
    const Ints keys = toVector<int64_t>(seeds);
    std::vector<uint64_t> shuffled;
    for (int64_t i = 0; i < count; ++i) {
      auto index = elementAt<uint64_t>(indices, i % indices.size());
      const auto limit = elementAt<uint64_t>(limits, i % limits.size());
      require(index <= limit && (limits.type().is(kUnsigned) || limit <= INT64_MAX), "index ", i, " is out of range");
      const int bits = static_cast<int>(std::ceil(std::log2(std::max<uint64_t>(limit, 1 << 16))));
      const Simon cipher((bits + 1) / 2, std::span(keys).subspan(3 * i % keys.size(), 3), rounds);
      for (index = cipher.encrypt(index); index > limit; index = cipher.encrypt(index)) context.step();
      shuffled.push_back(index);
    }
    const bool single = indices.rank() == 0 && limits.rank() == 0 && seeds.rank() == 1;
    return fromVector(indices.type(), single ? Shape{} : Shape{count}, shuffled);
  };
}

// For each true class that was sampled: its row, its last place among the candidates, and a logit that rules it out.
Kernel accidentalHits(OpView& op) {
  op.ignore({"seed", "seed2"});
  return [width = op.attr<int64_t>("num_true")](const Tensor& classes, const Tensor& candidates) -> Tensors {
    require(classes.rank() == 2 && classes.dim(1) == width, "the true classes must have ", width, " columns, got ",
            classes);
    math::requireRank(candidates, 1, "the candidates");
    std::unordered_map<int64_t, int64_t> placeOf;
    for (int64_t place = 0; const int64_t candidate : integers(candidates)) placeOf[candidate] = place++;
    Ints rows;
    Ints places;
    for (int64_t i = 0; i < classes.size(); ++i) {
      const auto found = placeOf.find(elementAt<int64_t>(classes, i));
      if (found == placeOf.end()) continue;
      rows.push_back(i / width);
      places.push_back(found->second);
    }
    return {fromVector(dtype::i32, rows), fromVector(dtype::i64, places),
            fromVector(dtype::f32, std::vector(rows.size(), -FLT_MAX))};
  };
}

}  // namespace

void addTfSampling(Registry& ops) {
  constexpr OpTraits kIntegers{.types = kInteger};
  ops.add("tf.ComputeAccidentalHits", accidentalHits, kIntegers, Fact::sizedByValues);
  ops.add("tf.RandomIndexShuffle", indexShuffle, kIntegers, Fact::random | needsNonNegative({0, 2}));
  ops.add("tf.SobolSample", sobolSample, kIntegers);
}

}  // namespace assay
