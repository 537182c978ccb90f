#include "harness/inputs/styles.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/inputs/values.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

using Support = Prior::Support;

// Nearly normal, with a variance of 1.
double bell(Random& random) {
  const uint64_t bits = random.bits();
  const uint64_t sum = (bits & 0x1FFFFF) + (bits >> 21 & 0x1FFFFF) + (bits >> 42 & 0x1FFFFF);
  return static_cast<double>(sum) * 0x1p-20 - 3;
}

// Each of the last two axes' matrices becomes symmetric, with a diagonal that outweighs the rest.
void makeDefinite(std::vector<double>& values, size_t order) {
  for (size_t first = 0; first < values.size(); first += order * order) {
    for (size_t row = 0; row < order; ++row) {
      double& diagonal = values[first + row * order + row];
      diagonal = 2 + std::abs(diagonal);
      for (size_t column = 0; column < row; ++column)
        values[first + column * order + row] = values[first + row * order + column] /= 2 * static_cast<double>(order);
    }
  }
}

std::vector<double> partsOf(const Tensor& tensor) {
  if (!tensor.type().is(kComplex)) return toVector<double>(tensor);
  std::vector<double> parts;
  for (const Complex128 value : toVector<Complex128>(tensor)) parts.insert(parts.end(), {value.real(), value.imag()});
  return parts;
}

}  // namespace

// Steps of the golden ratio spread evenly however few trials there are.
void Stylist::startTrial(bool drawsSpecial) {
  drawsSpecial_ = drawsSpecial;
  strength_ = std::fmod(0.618034 * ++trials_ + 0.1 * random_.unit(), 1);
}

// Half of the picks go to the first few, however long the list is.
size_t Stylist::earlyIndex(size_t count) {
  return random_.bits() % (random_.chance(0.5) ? std::min<size_t>(count, 4) : count);
}

Stylist::Values Stylist::healthy(const Tensor& model, const Prior& prior) {
  const ElementType type = model.type();
  Values values(model.size() * (type.is(kComplex) ? 2 : 1));
  if (prior.isSampled) {
    values = partsOf(model);
    for (double& value : values) {
      if (type.is(kInexact)) value *= 1 + bell(random_) / 8;
      if (!type.is(kInexact) && random_.chance(0.25)) value = random_.pick(values);
    }
  } else if (prior.range || !type.is(kInexact)) {
    const auto [low, high] = prior.range.value_or(everydayRange(type));
    for (double& value : values) {
      const double share = random_.unit();
      value = type.is(kInexact) ? std::lerp(low, high, share) : std::floor(std::lerp(low, high + 1, share));
    }
  } else {
    const bool isPositive = prior.support == Support::fractions || prior.support == Support::aboveOne;
    const double least = prior.support == Support::aboveOne ? 1.05 : 0.05;
    const double scale = prior.support == Support::small ? prior.scale / 8 : prior.scale;
    for (double& value : values) value = scale * (isPositive ? least + 0.9 * random_.unit() : bell(random_));
    if (prior.support == Support::definite && type.is(kReal) && model.rank() >= 2 && model.dim(-1) == model.dim(-2))
      makeDefinite(values, model.dim(-1));
  }
  return values;
}

double Stylist::constant(ElementType type) {
  const std::vector<double>& reals = constants_.reals;
  const Ints& integers = constants_.integers;
  const bool takesReal = !reals.empty() && (integers.empty() || random_.chance(type.is(kInexact) ? 0.85 : 0.15));
  const double chosen = takesReal          ? reals[earlyIndex(reals.size())]
                        : integers.empty() ? 0
                                           : static_cast<double>(integers[earlyIndex(integers.size())]);
  const Interval range = everydayRange(type);
  const double value = snapped(std::clamp(random_.chance(0.15) ? -chosen : chosen, range.low, range.high), type);
  const double side = random_.pick({-1, 1});
  if (random_.chance(0.4)) return value;
  if (!type.is(kInexact)) return value + side;
  const double near = value == 0 ? side / 1024 : neighbour(value, type, side);
  return random_.pick({near, value * (1 + side / 1024), value * (1 + side / 2), value + side});
}

double Stylist::edge(ElementType type, const Prior& prior) {
  if (type.is(kInexact) && !prior.range) {
    // Where floats stop having halves and whole numbers, and where common integer types end.
    const int power =
        random_.pick({-1, 0, 0, 7, 8, type.precision() - 1, type.precision(), 31, drawsSpecial_ ? 63 : 0});
    const double value = snapped(std::min(std::ldexp(1, power), everydayRange(type).high), type);
    return random_.pick({-1, 1}) *
           random_.pick({0.0, value, value, neighbour(value, type, -1), neighbour(value, type, 1)});
  }
  const auto [low, high] = prior.range.value_or(everydayRange(type));
  if (type.is(kInexact) || strength_ < 0.5) return random_.pick({low, high});
  return random_.pick({low, high, low - 1, high + 1, -high - 1, -high - 2});
}

double Stylist::anyMagnitude(ElementType type) {
  const int64_t power = !type.is(kInexact) ? random_.between(0, type.bits() - 1)
                        : drawsSpecial_    ? random_.between(-100, 100)
                                           : random_.between(-20, 12);
  return std::ldexp(1 + random_.unit(), static_cast<int>(power));
}

void Stylist::restyle(Values& values, const Tensor& model, const Prior& prior, Style style) {
  const ElementType type = model.type();
  const bool isFloat = type.is(kInexact);
  const double zero = type.is(kQuantized) ? static_cast<double>(type.quantization().zeroPoints[0]) : 0;
  const size_t row = model.rank() > 0 ? model.dim(-1) : 1;
  const auto each = [&](const auto& change) { std::ranges::transform(values, values.begin(), change); };
  const auto fill = [&](double value) { std::ranges::fill(values, value); };
  const auto scale = [&](double power) {
    each([factor = std::ldexp(1, static_cast<int>(power)), zero](double x) { return zero + (x - zero) * factor; });
  };
  switch (style) {
    case Style::tiny:
      return scale(isFloat ? std::lerp(-3, kTiniestPower, strength_) : -1 - 3 * strength_);
    case Style::large:
      return scale(std::lerp(2, kLargestPower, strength_ * strength_));
    case Style::coarse: {
      if (!isFloat) return each([&](double) { return zero + static_cast<double>(random_.between(0, 1)); });
      const double step = prior.scale / (strength_ < 0.4 ? 1 : strength_ < 0.6 ? 2 : strength_ < 0.8 ? 8 : 64);
      return each([&](double x) { return std::round(x / step) * step; });
    }
    case Style::uniform:
      return fill(isFloat ? std::ceil(8 * values[0] / prior.scale) * prior.scale / 8 : values[0]);
    case Style::vast:
      return fill(std::ldexp(values[0], std::ilogb(type.largestFinite()) * 3 / 4));
    case Style::zeros:
      return fill(zero);
    case Style::sparse: {
      const size_t length = random_.pick({size_t{1}, row, values.size() / (model.rank() > 0 ? model.dim(0) : 1)});
      for (size_t first = 0; first + length <= values.size(); first += length) {
        if (random_.chance(0.5)) std::fill_n(&values[first], length, zero);
      }
      return;
    }
    case Style::runs: {
      const size_t stride = random_.pick({size_t{1}, row});
      const double repeats = random_.pick({0.5, 0.9, 0.999});
      bool copies = false;
      for (size_t i = stride; i < values.size(); ++i) {
        if (i % stride == 0) copies = random_.chance(repeats);
        if (copies) values[i] = values[i - stride];
      }
      return;
    }
    case Style::sorted:
      for (size_t first = 0; first < values.size(); first += row) {
        const std::span<double> lane(&values[first], row);
        std::ranges::sort(lane, [&](double a, double b) { return strength_ < 0.5 ? a < b : a > b; });
      }
      return;
    case Style::oneSign:
      if (type.is(kBoolean)) return fill(1);
      return each([&](double x) {
        return zero + std::copysign(x - zero, prior.support == Support::anySign ? strength_ - 0.6 : 1);
      });
    case Style::spread:
      return each([&](double x) { return std::copysign(anyMagnitude(type), isFloat ? x : random_.unit() - 0.5); });
    case Style::outliers:
      for (double* value : {&values.front(), &values.back(), &values[random_.bits() % values.size()]}) {
        if (random_.chance(0.6)) *value = random_.chance(0.5) ? constant(type) : *value * std::ldexp(8, trials_ % 10);
      }
      return;
    case Style::constants:
      if (random_.chance(0.3)) return fill(constant(type));
      return each([&](double) { return constant(type); });
    case Style::edges:
      return each([&](double) { return edge(type, prior); });
    case Style::special: {
      const double share = random_.pick({1.0 / static_cast<double>(values.size()), 0.3, 0.3, 1.0});
      const double value =
          random_.pick<double>({NAN, NAN, HUGE_VAL, HUGE_VAL, 0, type.largestFinite(), type.smallestNormal() / 2});
      return each([&](double x) { return random_.chance(share) ? random_.pick({value, -value}) : x; });
    }
    case Style::healthy:
    case Style::hostile:
      return;
  }
}

// A double does not hold every integer of 64 bits.
Tensor Stylist::wideIntegers(const Tensor& model, Style style) {
  const ElementType type = model.type();
  const Ints& integers = constants_.integers;
  Ints values(model.size());
  for (int64_t& value : values) {
    const auto power = static_cast<int>(random_.between(0, type.bits() - 1));
    const auto round = static_cast<int64_t>(uint64_t{1} << power) * random_.pick({1, 1, -1});
    const int64_t near = style == Style::constants && !integers.empty() ? integers[earlyIndex(integers.size())] : round;
    value = style == Style::spread && random_.chance(0.6) ? static_cast<int64_t>(random_.bits()) >> (63 - power)
                                                          : near + random_.pick({-1, 0, 0, 1});
  }
  return fromVector(type, model.shape(), values);
}

Tensor Stylist::strings(const Tensor& model, Style style) {
  const Flavor flavor = style == Style::healthy  ? Flavor::ordinary
                        : style == Style::coarse ? Flavor::tame
                                                 : Flavor::hostile;
  Tensor drawn = drawTensor(model.type(), model.shape(), flavor, random_);
  const std::vector<std::string>& known = constants_.strings;
  if (known.empty() || style == Style::healthy || style == Style::coarse || style == Style::hostile) return drawn;
  for (std::string& text : drawn.mutableElements<std::string>()) {
    const std::string& chosen = known[earlyIndex(known.size())];
    text = random_.pick({chosen, chosen, chosen, chosen + text, text + chosen + text, chosen + chosen,
                         chosen.substr(0, chosen.size() - 1)});
  }
  return drawn;
}

Tensor Stylist::tensorOf(Values values, const Tensor& model, bool keepsSpecial) const {
  const ElementType type = model.type();
  const auto [low, high] = everydayRange(type);
  if (!type.is(kInexact)) {
    for (double& x : values)
      x = std::clamp(std::round(x), std::max(low, -mostMagnitude_), std::min(high, mostMagnitude_));
  } else if (!keepsSpecial) {
    const double least = type.smallestNormal() * (type.component().bits() > 8 ? 8 : 1);
    for (double& x : values) x = std::abs(x) >= least ? std::clamp(x, low, high) : 0;
  }
  if (!type.is(kComplex)) return fromVector(type, model.shape(), values);
  return fromElements(type, model.shape(), dtype::c128, values.data(), model.size());
}

Tensor Stylist::draw(const Tensor& model, const Prior& prior, Style style) {
  const ElementType type = model.type();
  if (prior.isPinned || model.size() == 0 || (prior.isSampled && style == Style::healthy && type.is(kString)))
    return model;
  if (type.is(kString)) return strings(model, style);
  if (style >= Style::vast && (!drawsSpecial_ || !type.is(kInexact))) style = Style::healthy;
  const bool isUnbounded = mostMagnitude_ >= 0x1p64;
  if (style == Style::hostile) {
    const Tensor drawn = drawTensor(type, model.shape(), drawsSpecial_ ? Flavor::special : Flavor::hostile, random_);
    return isUnbounded || !type.is(kInteger) ? drawn : tensorOf(partsOf(drawn), model, false);
  }
  if (type.is(kInteger) && isUnbounded &&
      (style == Style::spread || (style == Style::constants && random_.chance(0.5))))
    return wideIntegers(model, style);
  Values values = healthy(model, prior);
  restyle(values, model, prior, style);
  if (prior.support == Support::fractions && style != Style::special && random_.chance(0.8))
    std::ranges::transform(values, values.begin(), [](double x) { return std::abs(x); });
  return tensorOf(std::move(values), model, style == Style::special);
}

Tensor Stylist::restyled(const Tensor& x, const Prior& prior, Style style) {
  if (!x.type().isPlain()) return draw(x, prior, style);
  Values values = partsOf(x);
  restyle(values, x, prior, style);
  return tensorOf(std::move(values), x, false);
}

// The steps are short numbers, so that sums that were exact stay so.
Tensor Stylist::shaken(const Tensor& x, const Prior& prior) {
  if (!x.type().isPlain()) return draw(x, prior, Style::healthy);
  Values values = partsOf(x);
  if (x.type().is(kInteger) && !constants_.integers.empty() && random_.chance(0.5)) {
    // Integers may be fields of bits, as wide as the constants that take them apart.
    const auto mask = static_cast<uint32_t>(random_.pick(constants_.integers));
    const uint64_t field = std::bit_ceil(uint64_t{mask} + 1) - 1;
    const bool scrambles = random_.chance(0.5);
    for (double& value : values) {
      const auto flips = static_cast<int64_t>(scrambles ? random_.bits() & field : mask);
      if (std::abs(value) < 0x1p53) value = static_cast<double>(static_cast<int64_t>(value) ^ flips);
    }
    return tensorOf(std::move(values), x, false);
  }
  const double some = std::abs(random_.pick(values));
  const double size = std::isnormal(some) ? std::ldexp(1, std::ilogb(some)) : prior.scale;
  const double step = x.type().is(kInexact) ? std::ldexp(size, -static_cast<int>(random_.between(0, 6))) : 1;
  const auto move = [&] { return step * static_cast<double>(random_.between(-2, 2)); };
  const double shared = random_.chance(0.3) ? move() : 0;
  for (double& value : values) value += shared != 0 ? shared : move();
  return tensorOf(std::move(values), x, false);
}

Tensor Stylist::nudged(const Tensor& x) {
  if (!x.type().is(kReal | kInteger)) return x;
  Values values = toVector<double>(x);
  for (double& value : values) {
    const double side = random_.pick({-1, 1});
    for (int steps = random_.pick({0, 0, 1, 1, 3}); steps > 0; --steps) value = neighbour(value, x.type(), side);
  }
  return tensorOf(std::move(values), x, false);
}

}  // namespace assay
