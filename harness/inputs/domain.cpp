#include "harness/inputs/domain.h"

#include <algorithm>

#include <llvm/ADT/StringRef.h>

#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

Interval storedRange(Interval range, ElementType type) {
  if (type.is(kQuantized)) {
    const Quantization& levels = type.quantization();
    if (levels.axis) unsupported("an input that is quantized along an axis cannot have a domain");
    for (double* end : {&range.low, &range.high})
      *end = *end / levels.scales[0] + static_cast<double>(levels.zeroPoints[0]);
  }
  const Interval whole =
      type.is(kInexact) ? Interval{-type.largestFinite(), type.largestFinite()} : everydayRange(type);
  range = {std::max(range.low, whole.low), std::min(range.high, whole.high)};
  const Interval nearest{snapped(range.low, type), snapped(range.high, type)};
  // One number stands for the float nearest to it, as in a literal.
  if (range.low == range.high && !type.is(kInteger | kBoolean)) return nearest;
  return {nearest.low < range.low ? neighbour(nearest.low, type, 1) : nearest.low,
          nearest.high > range.high ? neighbour(nearest.high, type, -1) : nearest.high};
}

double folded(double x, Interval range, ElementType type) {
  if (x >= range.low && x <= range.high) return x == 0 && range.low == 0 ? 0 : x;
  if (std::isnan(x)) return std::clamp(0.0, range.low, range.high);
  const bool isBelow = x < range.low;
  const double excess = std::fmod(isBelow ? range.low - x : x - range.high, range.high - range.low);
  if (!std::isfinite(excess)) return isBelow ? range.low : range.high;
  return std::clamp(snapped(isBelow ? range.low + excess : range.high - excess, type), range.low, range.high);
}

Domain parseDomain(std::string_view text) {
  const auto [input, range] = llvm::StringRef(text).split('=');
  const auto [low, high] = range.contains(':') ? range.split(':') : std::pair(range, range);
  const auto reads = [](llvm::StringRef number, double& end) { return number.empty() || !number.getAsDouble(end); };
  Domain domain;
  verify(!range.empty() && (input == "floats" || !input.getAsInteger(10, domain.input.emplace())) &&
             reads(low, domain.range.low) && reads(high, domain.range.high),
         "the domain ", quoted(text), " is not INPUT=LOW:HIGH, as in 0=-1:1, 2=0: or floats=-8:8");
  verify(domain.range.low <= domain.range.high, "the domain ", quoted(text), " is empty");
  return domain;
}

}  // namespace

std::vector<Domain> parseDomains(const std::vector<std::string>& texts) {
  std::vector<Domain> domains;
  std::ranges::transform(texts, std::back_inserter(domains), parseDomain);
  return domains;
}

std::vector<size_t> inputOfEachLeaf(const std::vector<Leaf>& leaves, ir::Function entry) {
  const std::vector<size_t> positions = inputPositions(builtinOps(), entry);
  std::vector<size_t> inputs;
  for (const Leaf& leaf : leaves)
    inputs.push_back(std::ranges::lower_bound(positions, leaf.argument) - positions.begin());
  return inputs;
}

LeafRanges rangesOfLeaves(const std::vector<Domain>& domains, const std::vector<Leaf>& leaves, ir::Function entry) {
  const std::vector<size_t> inputs = inputOfEachLeaf(leaves, entry);
  std::vector<Domain> ordered = domains;
  std::ranges::stable_sort(ordered, {}, &Domain::input);
  LeafRanges ranges(leaves.size());
  for (const auto& [input, range] : ordered) {
    bool applies = !input;
    for (size_t i = 0; i < leaves.size(); ++i) {
      const ElementType type = leaves[i].element;
      if (input ? *input != inputs[i] || type.is(kString) : !type.is(kInexact)) continue;
      ranges[i] = storedRange(range, type);
      verify(ranges[i]->low <= ranges[i]->high, "the domain of input ", inputs[i], " holds no value of type ", type);
      applies = true;
    }
    verify(applies, "a domain is given for input ", input.value_or(0), ", but @", entry.symbol(),
           " has no such input of numbers");
  }
  return ranges;
}

Tensors confined(Tensors leaves, const LeafRanges& ranges) {
  for (size_t i = 0; i < ranges.size(); ++i) {
    if (!ranges[i]) continue;
    const ElementType type = leaves[i].type();
    const auto fold = [&](double x) { return folded(x, *ranges[i], type); };
    if (type.is(kComplex)) {
      std::vector<Complex128> values = toVector<Complex128>(leaves[i]);
      for (Complex128& value : values) value = {fold(value.real()), fold(value.imag())};
      leaves[i] = fromVector(type, leaves[i].shape(), values);
    } else {
      std::vector<double> values = toVector<double>(leaves[i]);
      std::ranges::transform(values, values.begin(), fold);
      leaves[i] = fromVector(type, leaves[i].shape(), values);
    }
  }
  return leaves;
}

}  // namespace assay
