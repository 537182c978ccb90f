// Draws the values of one leaf in one of several styles, each of which shows some kind of fault.
#pragma once

#include "harness/inputs/constants.h"
#include "harness/inputs/random.h"
#include "harness/inputs/spacing.h"

namespace assay {

// The values that a leaf has when its program is put to its real use.
struct Prior {
  // Of floats. Each is what some op needs, and they are tried in this order.
  enum class Support : uint8_t { anySign, fractions, small, aboveOne, definite };

  Support support = Support::anySign;
  double scale = 1;
  std::optional<Interval> range;  // over which its values are spread evenly, as those of an index are
  bool isPinned = false;          // the program fails on nearly all other values, as on another axis or shape
  bool isSampled = false;         // it stays near the user's sample
};

enum class Style : uint8_t {
  healthy,
  tiny,
  large,
  coarse,   // few and round values, so that there are ties and sums are exact
  uniform,  // one value
  zeros,
  sparse,  // half of the elements, or whole rows, are zero
  runs,    // neighbours are equal
  sorted,
  oneSign,
  spread,    // of every magnitude
  outliers,  // the first, the last and a few other elements stand out
  constants,
  edges,  // the ends of its range and of its type
  hostile,
  vast,     // one value, whose square overflows
  special,  // some are NaN, infinite, -0, subnormal or the largest float
};

// Of two, by which tiny and large floats are scaled at most.
inline constexpr int kTiniestPower = -27;
inline constexpr int kLargestPower = 12;

class Stylist {
 public:
  Stylist(const Constants& constants, Random& random) : constants_(constants), random_(random) {}

  // Chooses anew what all leaves of a trial share, such as how tiny they are. Unless `drawsSpecial`, all floats are
  // normal numbers or +0, and well short of overflow.
  void startTrial(bool drawsSpecial);
  // In the type and shape of `model`, which is the sample if there is one.
  Tensor draw(const Tensor& model, const Prior& prior, Style style);
  // With the values of `x` in the place of healthy ones.
  Tensor restyled(const Tensor& x, const Prior& prior, Style style);
  // `x` with each element moved a little, or all by the same amount.
  Tensor shaken(const Tensor& x, const Prior& prior);
  // `x` with some elements moved by one unit in their last place, or a few.
  Tensor nudged(const Tensor& x);

  // Of the integers that are drawn from now on.
  void limitMagnitude(double most) { mostMagnitude_ = most; }

 private:
  using Values = std::vector<double>;

  Values healthy(const Tensor& model, const Prior& prior);
  void restyle(Values& values, const Tensor& model, const Prior& prior, Style style);
  double constant(ElementType type);
  double edge(ElementType type, const Prior& prior);
  double anyMagnitude(ElementType type);
  Tensor wideIntegers(const Tensor& model, Style style);
  Tensor strings(const Tensor& model, Style style);
  Tensor tensorOf(Values values, const Tensor& model, bool keepsSpecial) const;
  size_t earlyIndex(size_t count);

  const Constants& constants_;
  Random& random_;
  bool drawsSpecial_ = false;
  double mostMagnitude_ = 0x1p64;
  int trials_ = 0;
  double strength_ = 0;  // in [0, 1)
};

}  // namespace assay
