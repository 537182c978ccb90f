#include "harness/inputs/breeder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "interpreter/math/copy.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

int64_t rowsOf(const Tensor& leaf) { return leaf.rank() > 0 ? leaf.dim(0) : 1; }

// Widened to the magnitudes of the leaf's floats, but for zero.
Interval including(Interval magnitudes, const Tensor& leaf) {
  for (const double x : toVector<double>(leaf)) {
    if (x != 0) magnitudes = {std::min(magnitudes.low, std::abs(x)), std::max(magnitudes.high, std::abs(x))};
  }
  return magnitudes;
}

}  // namespace

bool hasStrayed(const Tensors& child, const Tensors& parent, const std::vector<Prior>& priors) {
  for (size_t i = 0; i < child.size(); ++i) {
    if (!child[i].type().is(kReal)) continue;
    const double scale = priors[i].scale;
    const Interval allowed = including({std::ldexp(scale, kTiniestPower), std::ldexp(scale, kLargestPower)}, parent[i]);
    const Interval taken = including(allowed, child[i]);
    if (taken.low < allowed.low || taken.high > allowed.high) return true;
  }
  return false;
}

// With the other's elements in place of all of its own, of one, of a row, of a column or of a scattered share.
Tensor Breeder::blended(Tensor leaf, const Tensor& other) {
  if (random_.chance(0.4)) return other;
  const int64_t size = leaf.size();
  const int64_t last = leaf.rank() > 0 ? leaf.dim(-1) : 1;
  const int64_t chosen = random_.between(0, size - 1);
  const int64_t way = random_.between(0, 3);
  const int64_t row = random_.pick({last, size / rowsOf(leaf)});
  const double share = random_.unit();
  for (int64_t i = 0; i < size; ++i) {
    const bool isTaken = way == 0   ? i / row == chosen / row
                         : way == 1 ? i % last == chosen % last
                                    : i == chosen || (way == 2 && random_.chance(share));
    if (isTaken) math::copyRun(other, i, leaf, i, 1);
  }
  return leaf;
}

// One of its elements or rows, everywhere.
Tensor Breeder::repeated(const Tensor& leaf) {
  const int64_t length = random_.pick({int64_t{1}, leaf.size() / rowsOf(leaf)});
  const int64_t count = leaf.size() / length;
  return math::takeRuns(leaf, Ints(count, random_.between(0, count - 1) * length), length, leaf.shape());
}

Tensor Breeder::changed(const Tensor& leaf, const Tensor& mate, const Prior& prior) {
  using enum Style;
  const int64_t way = random_.between(0, 5);
  if (way == 0 && mate.shape() == leaf.shape()) return blended(leaf, mate);
  if (way == 1 && leaf.size() > 1) return blended(leaf, repeated(leaf));
  if (way == 2) return blended(leaf, stylist_.shaken(leaf, prior));
  if (way == 3) return blended(leaf, stylist_.restyled(leaf, prior, random_.pick({tiny, large, coarse, oneSign})));
  const auto any = static_cast<Style>(random_.between(0, static_cast<int>(edges)));
  return blended(leaf, stylist_.draw(leaf, prior, random_.chance(0.5) ? healthy : any));
}

// Leaves with as many rows are likely to describe the same items, so theirs may move along.
void Breeder::moveRows(Tensors& trial, size_t leaf, const std::vector<Prior>& priors) {
  const int64_t rows = rowsOf(trial[leaf]);
  Ints order(rows);
  std::iota(order.begin(), order.end(), 0);
  const int64_t from = random_.between(0, rows - 1);
  const int64_t way = random_.between(0, 2);
  if (way == 0) std::ranges::rotate(order, order.begin() + from);
  if (way == 1) std::swap(order[from], random_.chance(0.5) ? order.front() : order.back());
  if (way == 2) order[random_.between(0, rows - 1)] = from;
  const bool movesAll = random_.chance(0.5);
  for (size_t i = 0; i < trial.size(); ++i) {
    if (i != leaf && (!movesAll || priors[i].isPinned || rowsOf(trial[i]) != rows)) continue;
    const int64_t length = trial[i].size() / rows;
    Ints positions = order;
    for (int64_t& position : positions) position *= length;
    trial[i] = math::takeRuns(trial[i], positions, length, trial[i].shape());
  }
}

Tensors Breeder::child(Tensors parent, const Tensors& mate, const std::vector<Prior>& priors) {
  std::vector<size_t> free;
  for (size_t i = 0; i < parent.size(); ++i) {
    if (!priors[i].isPinned && parent[i].size() > 0) free.push_back(i);
  }
  for (bool goesOn = !free.empty(); goesOn; goesOn = random_.chance(0.5)) {
    stylist_.startTrial(false);
    const size_t leaf = random_.pick(free);
    const int64_t way = random_.between(0, 10);
    if (way == 0) {
      // One power of two for all keeps their ratios and their ties.
      const Style style = random_.pick({Style::tiny, Style::large, Style::coarse});
      for (const size_t i : free) {
        if (parent[i].type().is(kInexact)) parent[i] = stylist_.restyled(parent[i], priors[i], style);
      }
    } else if (way <= 3) {
      // Conditions often hang on the integers alone, or on a few leaves.
      const double share = random_.unit();
      for (const size_t i : free) {
        const bool isTaken = way == 1 ? parent[i].type().is(kInexact) : random_.chance(share);
        if (isTaken && mate[i].shape() == parent[i].shape()) parent[i] = mate[i];
      }
    } else if (way == 4 && rowsOf(parent[leaf]) > 1) {
      moveRows(parent, leaf, priors);
    } else {
      parent[leaf] = changed(parent[leaf], mate[leaf], priors[leaf]);
    }
  }
  return parent;
}

}  // namespace assay
