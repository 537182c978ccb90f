#include "harness/diff/proof/leads.h"

#include <algorithm>
#include <cmath>

namespace assay::proof {
namespace {

constexpr size_t kKeptOfEachSort = 3;

// Everyday numbers show a difference with the fewest excuses.
double modesty(double size) { return std::isfinite(size) ? -std::abs(std::log(size + 0x1p-10)) : 0; }

}  // namespace

void Leads::addOutright(int64_t input) { add(input, Sort::outright, modesty(sizeOf_(input))); }

void Leads::addFloats(int64_t input, double was, double is) {
  if (std::isnan(was) ? std::isnan(is) : was == is && std::signbit(was) == std::signbit(is)) return;
  if (was == is || !std::isfinite(was) || !std::isfinite(is))
    return add(input, was == is ? Sort::zeroSign : Sort::notFinite, modesty(sizeOf_(input)));
  const double larger = std::max(std::abs(was), std::abs(is));
  add(input, Sort::absolute, std::abs(was - is) / std::max(larger, 1.0));
  add(input, Sort::relative, std::abs(was - is) / larger);
}

void Leads::add(int64_t input, Sort sort, double promise) {
  auto& kept = kept_[{!std::isfinite(sizeOf_(input)), sort}];
  kept.emplace(std::ranges::find_if(kept, [&](const auto& lead) { return lead.first < promise; }), promise, input);
  if (kept.size() > kKeptOfEachSort) kept.pop_back();
}

Ints Leads::best() const {
  Ints inputs;
  for (size_t rank = 0; rank < kKeptOfEachSort; ++rank) {
    for (const auto& [sort, kept] : kept_) {
      if (rank < kept.size() && std::ranges::count(inputs, kept[rank].second) == 0) inputs.push_back(kept[rank].second);
    }
  }
  return inputs;
}

}  // namespace assay::proof
