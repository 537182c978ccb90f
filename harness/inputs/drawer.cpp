#include "harness/inputs/drawer.h"

#include <algorithm>
#include <cmath>

#include "harness/inputs/moves.h"
#include "interpreter/math/copy.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

constexpr int64_t kLongestExtent = 100'000;
constexpr size_t kMostExtents = 48;
constexpr int64_t kMostSweeps = 1024;
constexpr size_t kVastDraws = 32;

}  // namespace

Drawer::Drawer(const std::vector<Leaf>& leaves, const Constants& constants, Stylist& stylist, Random& random)
    : leaves_(leaves), random_(random), stylist_(stylist) {
  const auto add = [&](int64_t extent) {
    if (extent >= 0 && std::ranges::count(extents_, extent) == 0) extents_.push_back(extent);
  };
  for (const int64_t constant : constants.integers) {
    if (constant < -kLongestExtent || constant > kLongestExtent || extents_.size() >= kMostExtents) continue;
    for (const int64_t offset : {1, 0, -1}) add(std::abs(constant) + offset);
  }
  // Just past the widths of vectors and tiles.
  for (const int64_t extent : {1, 0, 2, 5, 8, 17, 33, 130, 1025}) add(extent);
}

Tensors Drawer::inStyle(const Base& base, Style style) {
  stylist_.startTrial(style >= Style::vast);
  Tensors trial;
  for (size_t i = 0; i < base.model.size(); ++i) {
    const bool isFloat = base.model[i].type().is(kInexact);
    trial.push_back(stylist_.draw(base.model[i], base.priors[i], isFloat ? style : Style::healthy));
  }
  return trial;
}

Style Drawer::anyStyle(bool isSpecial) {
  if (isSpecial)
    return random_.pick(
        {Style::special, Style::special, Style::special, Style::hostile, Style::spread, Style::edges, Style::vast});
  if (random_.chance(0.25)) return random_.pick({Style::constants, Style::constants, Style::tiny, Style::spread});
  return static_cast<Style>(random_.between(0, static_cast<int>(Style::hostile)));
}

Drawer::Recipe Drawer::nextRecipe(bool maySpecial) {
  using enum Style;
  static constexpr auto kOpening = std::to_array<Recipe>({
      {healthy, Scope::all},
      {coarse, Scope::floats},
      {large, Scope::activations},
      {tiny, Scope::floats},
      {edges, Scope::others},
      {uniform, Scope::floats},
      {constants, Scope::activations},
      {sparse, Scope::all},
      {oneSign, Scope::activations},
      {tiny, Scope::activations},
      {hostile, Scope::all},
      {special, Scope::activations, true},
      {zeros, Scope::half},
      {large, Scope::all},
      {runs, Scope::all},
      {spread, Scope::all},
      {zeros, Scope::all},
      {outliers, Scope::all},
      {healthy, Scope::twins},
      {constants, Scope::all},
      {hostile, Scope::all, true},
      {coarse, Scope::all},
      {sorted, Scope::all},
      {vast, Scope::floats, true},
  });
  Recipe recipe = recipes_ < kOpening.size() ? kOpening[recipes_] : Recipe{};
  if (recipes_++ >= kOpening.size() || (recipe.isSpecial && !maySpecial)) {
    recipe.isSpecial = maySpecial && random_.chance(0.25);
    recipe.style = anyStyle(recipe.isSpecial);
    recipe.scope =
        random_.chance(0.3) ? Scope::all : static_cast<Scope>(random_.between(1, static_cast<int>(Scope::twins)));
  }
  return recipe;
}

// Leaves of one type and shape become equal, or all but equal.
void Drawer::makeTwins(Tensors& trial, const Base& base) {
  const bool isExact = random_.chance(0.3);
  for (size_t i = 1; i < trial.size(); ++i) {
    for (size_t other = 0; other < i && !base.priors[i].isPinned; ++other) {
      if (trial[other].type() != trial[i].type() || trial[other].shape() != trial[i].shape()) continue;
      trial[i] = isExact ? trial[other] : stylist_.nudged(trial[other]);
      break;
    }
  }
}

Tensors Drawer::next(const Base& base, bool maySpecial) {
  const Recipe recipe = nextRecipe(maySpecial);
  stylist_.startTrial(recipe.isSpecial);
  const size_t chosen = random_.bits() % base.model.size();
  const auto isInScope = [&](size_t i) {
    const bool isFloat = base.model[i].type().is(kInexact);
    switch (recipe.scope) {
      case Scope::floats:
        return isFloat;
      case Scope::others:
        return !isFloat;
      case Scope::activations:
        return base.priors[i].scale == 1 && (isFloat || base.model[i].type().is(kQuantized));
      case Scope::one:
        return i == chosen;
      case Scope::half:
      case Scope::eachItsOwn:
        return random_.chance(0.6);
      default:
        return true;
    }
  };
  std::vector<bool> styled;
  for (size_t i = 0; i < base.model.size(); ++i) styled.push_back(isInScope(i));
  if (std::ranges::count(styled, true) == 0) styled.flip();
  Tensors trial;
  for (size_t i = 0; i < base.model.size(); ++i) {
    if (recipe.scope == Scope::eachItsOwn) stylist_.startTrial(recipe.isSpecial);
    const Style style = recipe.scope == Scope::eachItsOwn ? anyStyle(recipe.isSpecial) : recipe.style;
    trial.push_back(stylist_.draw(base.model[i], base.priors[i], styled[i] ? style : Style::healthy));
  }
  if (recipe.scope == Scope::twins) makeTwins(trial, base);
  return trial;
}

Tensors Drawer::calmed(Tensors trial, const Base& base) {
  for (size_t i = 0; i < trial.size(); ++i) {
    if (!trial[i].type().is(kInexact)) trial[i] = stylist_.draw(base.model[i], base.priors[i], Style::healthy);
  }
  return trial;
}

// Each extent goes first to all dimensions, which keeps equal ones equal, and then to those along one axis.
std::optional<Base> Drawer::nextResized(const Base& base) {
  const size_t turn = resizings_++;
  const bool isListed = turn < 2 * extents_.size();
  const int64_t extent = isListed              ? extents_[turn / 2]
                         : random_.chance(0.5) ? random_.pick(extents_)
                                               : random_.between(1, 12);
  std::vector<std::pair<size_t, size_t>> dynamic;
  for (size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
    for (size_t axis = 0; axis < base.model[leaf].shape().size(); ++axis) {
      if (isDynamicAxis(leaves_[leaf], axis)) dynamic.emplace_back(leaf, axis);
    }
  }
  if (dynamic.empty()) return std::nullopt;
  const auto one = random_.pick(dynamic);
  const int64_t way = isListed ? static_cast<int64_t>(turn % 2) : random_.between(1, 4);
  Base other = base;
  other.model = resized(base.model, leaves_, extent, [&](size_t leaf, size_t axis) {
    if (way == 1) return axis == one.second;
    if (way == 2) return std::pair(leaf, axis) == one;
    if (way == 3) return base.model[leaf].shape()[axis] == base.model[one.first].shape()[one.second];
    return way == 0 || random_.chance(0.5);
  });
  return other;
}

std::optional<Tensors> Drawer::nextSweep(const Base& base) {
  std::optional<Tensors> trial;
  for (size_t i = 0; i < base.model.size() && sweeps_ < kMostSweeps; ++i) {
    const Tensor& model = base.model[i];
    const Prior& prior = base.priors[i];
    if (!model.type().is(kInteger) || !prior.range || prior.isPinned || model.size() == 0) continue;
    const double first = prior.range->low + static_cast<double>(sweeps_ * model.size());
    if (first > prior.range->high) continue;
    if (!trial) trial = inStyle(base, Style::healthy);
    std::vector<double> values(model.size());
    for (double next = first; double& value : values) value = std::min(next++, prior.range->high);
    (*trial)[i] = fromVector(model.type(), model.shape(), values);
  }
  ++sweeps_;
  return trial;
}

std::optional<Tensors> Drawer::nextSpecial(const Base& base) {
  size_t turn = specials_++;
  bool hasReals = false;
  for (size_t i = 0; i < base.model.size(); ++i) {
    const ElementType type = base.model[i].type();
    const int64_t size = base.model[i].size();
    if (!type.is(kReal) || size == 0 || base.priors[i].isPinned) continue;
    hasReals = true;
    const double most = type.largestFinite();
    const auto values = std::to_array<double>({NAN, HUGE_VAL, -HUGE_VAL, -0.0, most, -most, type.smallestNormal() / 2});
    const std::array<int64_t, 3> positions{0, size - 1, size / 2};
    const size_t count = values.size() * std::min<size_t>(positions.size(), size);
    if (turn < count) {
      Tensors trial = inStyle(base, Style::healthy);
      math::copyRun(fromScalar(type, values[turn % values.size()]), 0, trial[i], positions[turn / values.size()], 1);
      return trial;
    }
    turn -= count;
  }
  return hasReals && turn < kVastDraws ? std::optional(inStyle(base, Style::vast)) : std::nullopt;
}

}  // namespace assay
