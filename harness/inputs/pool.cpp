#include "harness/inputs/pool.h"

#include <algorithm>
#include <bit>

namespace assay {
namespace {

constexpr int kAll = 128;
// Of the niches that compete for a pick.
constexpr int kMostRivals = 8;

bool isDifference(const Trait& trait) { return trait.kind == Trait::Kind::split; }

}  // namespace

Trait Trait::ofShare(Kind kind, size_t place, int64_t count, int64_t total) {
  const auto width = [](int64_t n) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(n))); };
  return {kind, place, 2 * count <= total ? width(count) : kAll - width(total - count)};
}

// A later trial that is as rich takes the niche, so the search drifts among the trials that have a trait. It is rich in
// the ops that a difference reaches, and in the conditions that come out both ways.
bool Pool::add(const std::shared_ptr<const Tensors>& trial, const std::vector<Trait>& traits) {
  const auto richness = static_cast<size_t>(std::ranges::count_if(
      traits, [](const Trait& trait) { return isDifference(trait) || (trait.degree > 0 && trait.degree < kAll); }));
  const size_t known = positions_.size();
  for (const Trait& trait : traits) {
    std::vector<Niche>& niches = niches_[isDifference(trait) ? 1 : 0];
    const auto [position, isNew] = positions_.try_emplace(trait, niches.size());
    Niche& niche = isNew ? niches.emplace_back() : niches[position->second];
    ++niche.uses;
    if (richness >= niche.richness) niche = {trial, trait.place, richness, niche.uses};
  }
  return positions_.size() > known;
}

// Each pick lowers a niche's claim to its trial, so that one which leads nowhere is replaced in the end.
Tensors Pool::pick() {
  const bool isSplit = niches_[0].empty() || (!niches_[1].empty() && random_.chance(0.5));
  const bool wantsFar = isSplit && random_.chance(0.5);
  std::vector<Niche>& niches = niches_[isSplit ? 1 : 0];
  Niche* best = &niches[random_.bits() % niches.size()];
  for (int64_t rivals = random_.between(0, kMostRivals); rivals > 0; --rivals) {
    Niche& rival = niches[random_.bits() % niches.size()];
    if (wantsFar ? rival.place > best->place : rival.uses < best->uses) best = &rival;
  }
  ++best->uses;
  if (best->richness > 0 && random_.chance(0.25)) --best->richness;
  return *best->trial;
}

}  // namespace assay
