#include "harness/diff/input_space.h"

#include <algorithm>

#include <llvm/Support/xxhash.h>

#include "harness/inputs/random.h"

namespace assay {
namespace {

constexpr double kFewInputs = 16;

double valuesOfElement(ElementType type, const std::optional<Interval>& range) {
  if (type.is(kString)) return HUGE_VAL;
  if (!range) return std::ldexp(1, type.bits());
  if (type.is(kInexact)) return range->low == range->high ? 1 : HUGE_VAL;
  return range->high - range->low + 1;
}

}  // namespace

bool hasFewInputs(ir::Function function, const std::vector<Domain>& domains, int64_t vscale) {
  const Blueprint blueprint(function, vscale);
  const LeafRanges ranges = rangesOfLeaves(domains, blueprint.leaves(), function);
  double count = 1;
  for (size_t i = 0; i < ranges.size(); ++i) {
    const Leaf& leaf = blueprint.leaves()[i];
    if (leaf.shape && std::ranges::count(*leaf.shape, 0) > 0) continue;
    if (!isStatic(leaf.shape)) return false;
    count *= std::pow(valuesOfElement(leaf.element, ranges[i]), static_cast<double>(elementCount(*leaf.shape)));
  }
  return count <= kFewInputs;
}

uint64_t digestOf(const Tensors& leaves) {
  uint64_t digest = 0;
  const auto add = [&](uint64_t part) { digest = Random(digest).bits() ^ part; };
  for (const Tensor& leaf : leaves) {
    add(leaf.rank());
    for (const int64_t extent : leaf.shape()) add(extent);
    if (leaf.type().storage() == Storage::string) {
      for (const std::string& text : leaf.elements<std::string>()) add(llvm::xxh3_64bits(text));
    } else {
      add(llvm::xxh3_64bits({static_cast<const uint8_t*>(leaf.data()), leaf.byteSize()}));
    }
  }
  return digest;
}

}  // namespace assay
