#include "harness/inputs/mutation.h"

#include <algorithm>
#include <numeric>

#include "harness/inputs/flow.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/concrete_shape.h"

namespace assay {
namespace {

constexpr int64_t kMostElements = 1 << 21;
constexpr int64_t kHighestRank = 6;

// Each axis of `to` as an axis of `from` that has its extent and is not yet used.
Ints matchingAxes(const Shape& from, const Shape& to) {
  Ints axes;
  for (const int64_t extent : to) {
    for (const int64_t axis : math::otherAxes(axes, std::ssize(from))) {
      if (from[axis] != extent) continue;
      axes.push_back(axis);
      break;
    }
  }
  return axes;
}

// What an op that turns one shape into the other might be told: axes, multiples, sizes or paddings.
std::vector<Ints> listsBetween(const Shape& from, const Shape& to) {
  const Ints kept = matchingAxes(from, to);
  std::vector<Ints> lists{kept, math::otherAxes(kept, std::ssize(from)),
                          math::otherAxes(matchingAxes(to, from), std::ssize(to))};
  if (to.size() > 2) lists.emplace_back(to.begin() + 1, to.end() - 1);
  if (from.size() != to.size()) return lists;
  Ints ratios;
  Ints differences;
  Ints paddings;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    const int64_t difference = std::abs(to[axis] - from[axis]);
    ratios.push_back(to[axis] / std::max<int64_t>(from[axis], 1));
    differences.push_back(difference);
    paddings.insert(paddings.end(), {difference / 2, difference - difference / 2});
  }
  lists.insert(lists.end(), {ratios, differences, paddings});
  return lists;
}

bool isAffordable(const Shape& shape) {
  double count = 1;
  for (const int64_t extent : shape) count *= static_cast<double>(std::max<int64_t>(extent, 1));
  return count <= kMostElements;
}

bool isPlausibleSize(int64_t number) { return number >= 0 && number <= kMostElements; }

void addNumbers(const ir::Attribute& attribute, Ints& numbers) try {
  if (attribute.kind() == ir::Attribute::Kind::list) {
    for (const ir::Attribute& item : attribute.as<std::vector<ir::Attribute>>()) addNumbers(item, numbers);
  } else if (attribute.kind() == ir::Attribute::Kind::integer && isPlausibleSize(attribute.as<int64_t>())) {
    numbers.push_back(attribute.as<int64_t>());
  }
} catch (const Error&) {
  return;  // an integer of over 64 bits is no size
}

Tensor repeating(ElementType type, const Shape& shape, const Ints& values) {
  Ints all(elementCount(shape));
  for (size_t i = 0; i < all.size() && !values.empty(); ++i) all[i] = values[i % values.size()];
  return fromVector(type, shape, all);
}

}  // namespace

Tensors Mutator::fresh(int64_t extent, int64_t rank, Flavor flavor) {
  Tensors trial;
  for (const Leaf& leaf : leaves_) {
    const Shape shape = fitted(leaf, {}, Shape(leaf.shape ? leaf.shape->size() : rank, extent));
    // A scalar integer often is a size that other arguments must have.
    const bool isSize = flavor == Flavor::tame && leaf.element.is(kInteger) && shape.empty() && extent > 1;
    trial.push_back(isSize ? fromScalar(leaf.element, extent) : drawTensor(leaf.element, shape, flavor, random_));
  }
  return trial;
}

Tensors Mutator::fresh() {
  const int64_t extent = random_.pick({1, 1, 2, 2, 3, 4, 5, 8, 16});
  const int64_t rank = random_.between(0, 4);
  return fresh(extent, rank, random_.chance(0.7) ? Flavor::tame : Flavor::ordinary);
}

// As near to `wanted` as the leaf's type allows, with the axes lined up at one end.
Shape Mutator::fitted(const Leaf& leaf, const Shape& current, const Shape& wanted) {
  Shape shape = leaf.shape.value_or(Shape(wanted.size(), kDynamic));
  const int64_t shift = random_.chance(0.5) ? std::ssize(wanted) - std::ssize(shape) : 0;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] != kDynamic) continue;
    const bool isWanted = axis + shift >= 0 && axis + shift < std::ssize(wanted) && wanted[axis + shift] >= 0;
    shape[axis] = isWanted ? wanted[axis + shift] : axis < std::ssize(current) ? current[axis] : 2;
    if (axis < std::ssize(leaf.bounds) && leaf.bounds[axis] != kDynamic)
      shape[axis] = std::min(shape[axis], leaf.bounds[axis]);
  }
  return isAffordable(shape) || isStatic(leaf.shape) ? shape : concreteShape(leaf.shape, 1);
}

Mutator::Clues Mutator::gatherClues(const Attempt& failure, const Tensors& trial) {
  Clues clues{.numbers = {0, 1, 1, 2, 3, 4}};
  for (const ir::Value operand : failure.site.operands()) {
    const Sighting* seen = failure.sighting(operand);
    if (seen == nullptr) continue;
    clues.shapes.push_back(seen->shape);
    if (seen->small.type().is(kInteger) && seen->small.type().isPlain() && seen->small.rank() == 1 &&
        seen->small.size() <= kHighestRank) {
      clues.shapes.push_back(integers(seen->small));
    }
  }
  const std::vector<Shape> operandShapes = clues.shapes;
  std::vector<ir::Value> declared = failure.site.results();
  if (failure.contradicted) declared = {failure.contradicted};
  for (const ir::Value result : declared) {
    if (!result.type().shape || result.type().element.is(kOpaque)) continue;
    const Shape first = operandShapes.empty() ? Shape{} : operandShapes[0];
    const Shape shape = fitted({.shape = result.type().shape}, first,
                               Shape(result.type().shape->size(), random_.chance(0.3) ? 1 : kDynamic));
    clues.shapes.insert(clues.shapes.end(), 2, shape);
    clues.lists.insert(clues.lists.end(), {shape, shape, *result.type().shape});
    std::ranges::move(listsBetween(first, shape), std::back_inserter(clues.lists));
  }
  clues.shapes.push_back(random_.pick(trial).shape());
  for (const Shape& shape : clues.shapes) {
    clues.lists.push_back(shape);
    clues.numbers.insert(clues.numbers.end(), shape.begin(), shape.end());
  }
  // Ranks and counts of elements, and what the op is told by its attributes.
  for (const Shape& shape : operandShapes) clues.numbers.push_back(std::ssize(shape));
  for (const Shape& shape : clues.shapes) {
    if (isAffordable(shape) && std::ranges::all_of(shape, isPlausibleSize))
      clues.numbers.push_back(elementCount(shape));
  }
  for (const ir::Attribute& attribute : failure.site.attributes()) addNumbers(attribute, clues.numbers);
  return clues;
}

// The leaves that feed the op, nearest first; all of them if none does.
std::vector<size_t> Mutator::suspects(ir::Op op) {
  const auto [found, isNew] = suspects_.try_emplace(op.impl());
  std::vector<size_t>& indices = found->second;
  for (const size_t argument : isNew ? argumentsBehind(op, entry_) : std::vector<size_t>()) {
    const auto own = std::ranges::equal_range(leaves_, argument, {}, &Leaf::argument);
    for (auto leaf = own.begin(); leaf != own.end(); ++leaf) indices.push_back(leaf - leaves_.begin());
  }
  if (!indices.empty() && random_.chance(0.9)) return indices;
  std::vector<size_t> all(leaves_.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Shape Mutator::otherShape(const Leaf& leaf, const Shape& current, const Clues& clues) {
  Shape wanted = current;
  const double choice = random_.unit();
  if (choice < 0.35) {
    wanted = random_.pick(clues.shapes);
  } else if (choice < 0.6 && !leaf.shape) {
    const int64_t rank = random_.pick({0, 0, 0, 1, 1, 2, 3, 4, 4, 5});
    wanted = Shape(rank, random_.chance(0.5) ? random_.between(1, 3) : random_.pick(clues.numbers));
    if (random_.chance(0.4)) std::ranges::generate(wanted, [&] { return random_.pick(clues.numbers); });
  } else if (choice < 0.7) {
    std::ranges::fill(wanted, random_.pick(clues.numbers));
  } else if (!wanted.empty()) {
    Ints free = math::sequence(std::ssize(wanted));
    if (leaf.shape) std::erase_if(free, [&](int64_t axis) { return (*leaf.shape)[axis] != kDynamic; });
    int64_t& extent = wanted[random_.pick(free)];
    const int64_t number = std::min(random_.pick(clues.numbers), kMostElements);
    extent = random_.pick({number, number, number, extent + 1, extent * 2, extent * number, extent + number});
  }
  // Only a hostile variation leaves a dimension empty.
  std::ranges::replace(wanted, 0, random_.chance(0.9) ? 1 : 0);
  return fitted(leaf, current, wanted);
}

// Integers keep their values, which may have been found with effort.
Tensor Mutator::reshaped(const Leaf& leaf, const Tensor& current, const Shape& shape) {
  if (leaf.element.is(kInteger) && leaf.element.isPlain())
    return repeating(leaf.element, shape, toVector<int64_t>(current));
  return drawTensor(leaf.element, shape, leaf.element.is(kInexact) ? Flavor::tame : Flavor::ordinary, random_);
}

Tensor Mutator::otherIntegers(const Leaf& leaf, const Tensor& current, const Clues& clues) {
  Ints values = toVector<int64_t>(current);
  const int64_t number = random_.pick(clues.numbers);
  const double choice = random_.unit();
  if (choice < 0.35) {
    values = random_.pick(clues.lists);
    const bool inPairs = values.size() % 2 == 0 && (leaf.shape ? leaf.shape->size() == 2 : random_.chance(0.2));
    const Shape wanted = inPairs ? Shape{std::ssize(values) / 2, 2} : Shape{std::ssize(values)};
    const Shape shape = fitted(leaf, current.shape(), wanted);
    if (random_.chance(0.3) && elementCount(shape) < std::ssize(values))
      values.erase(values.begin(), values.end() - elementCount(shape));
    return repeating(leaf.element, shape, values);
  }
  if (choice < 0.65) {
    values = {random_.pick<int64_t>({0, 0, 1, 1, -1, number, number, number})};
  } else if (choice < 0.78) {
    std::iota(values.begin(), values.end(), random_.chance(0.8) ? 0 : 1);
    if (random_.chance(0.5)) random_.shuffle(values);
  } else if (choice < 0.86) {
    for (int64_t& value : values) value = random_.between(0, std::clamp<int64_t>(number - 1, 0, kMostElements));
    if (random_.chance(0.5)) std::ranges::sort(values);
  } else if (!values.empty()) {
    int64_t& value = values[random_.between(0, std::ssize(values) - 1)];
    value = random_.pick<int64_t>({number, number, value + 1, value - 1, 1, 0, -1});
  }
  return repeating(leaf.element, current.shape(), values);
}

Tensor Mutator::otherValues(const Leaf& leaf, const Tensor& current, const Clues& clues) {
  if (leaf.element.is(kInteger)) return otherIntegers(leaf, current, clues);
  if (!leaf.element.isPlain() || random_.chance(0.5)) {
    return drawTensor(leaf.element, current.shape(), random_.pick({Flavor::ordinary, Flavor::tame, Flavor::hostile}),
                      random_);
  }
  if (leaf.element.is(kInexact) && current.rank() >= 2 && random_.chance(0.3)) {
    Ints identity(current.dim(-1) * current.dim(-2));
    for (size_t i = 0; i < identity.size(); i += current.dim(-1) + 1) identity[i] = 1;
    return repeating(leaf.element, current.shape(), identity);
  }
  return repeating(leaf.element, current.shape(), {random_.pick<int64_t>({0, 1, -1, random_.pick(clues.numbers)})});
}

Tensors Mutator::repaired(Tensors trial, const Attempt& failure) {
  const Clues clues = gatherClues(failure, trial);
  std::vector<size_t> candidates = suspects(failure.site);
  const auto isInert = [&](size_t i) { return leaves_[i].isInert(); };
  if (!std::ranges::all_of(candidates, isInert) && random_.chance(0.9)) std::erase_if(candidates, isInert);

  if (random_.chance(0.1)) {
    const Shape& shared = random_.pick(clues.shapes);
    for (const size_t i : candidates) {
      if (!isStatic(leaves_[i].shape))
        trial[i] = reshaped(leaves_[i], trial[i], fitted(leaves_[i], trial[i].shape(), shared));
    }
    return trial;
  }
  do {
    const int64_t last = std::ssize(candidates) - 1;
    const size_t i = candidates[random_.between(0, random_.chance(0.5) ? std::min<int64_t>(last, 3) : last)];
    const Leaf& leaf = leaves_[i];
    const bool changesShape =
        !isStatic(leaf.shape) && random_.chance(leaf.element.is(kInteger | kBoolean) ? 0.45 : 0.9);
    trial[i] = changesShape ? reshaped(leaf, trial[i], otherShape(leaf, trial[i].shape(), clues))
                            : otherValues(leaf, trial[i], clues);
  } while (random_.chance(0.4));
  return trial;
}

Tensors Mutator::varied(Tensors trial, const Attempt& success, Flavor flavor, ir::Op aim) {
  const bool resizes = random_.chance(0.3);
  const int64_t from = resizes ? random_.pick(Ints{1, 2, 3}) : 0;
  const int64_t to = flavor >= Flavor::hostile ? random_.between(0, 1) : random_.between(2, 7);
  const double keepsIntegers = random_.pick({0.0, 0.7, 1.0});
  for (size_t i = 0; i < trial.size(); ++i) {
    // Dimensions that were equal stay equal.
    Shape shape = trial[i].shape();
    if (resizes)
      std::ranges::replace_if(shape, [&](int64_t extent) { return extent == from || (extent <= 3 && from == 1); }, to);
    shape = fitted(leaves_[i], trial[i].shape(), shape);
    const bool keeps = leaves_[i].element.is(kInteger) && random_.chance(keepsIntegers);
    trial[i] = keeps ? reshaped(leaves_[i], trial[i], shape) : drawTensor(leaves_[i].element, shape, flavor, random_);
  }
  for (const size_t i : aim && !success.scalars.empty() ? suspects(aim) : std::vector<size_t>()) {
    if (!leaves_[i].element.is(kInteger | kReal) || random_.chance(0.5)) continue;
    const double base =
        random_.chance(0.7) ? random_.pick(success.scalars) : static_cast<double>(random_.between(0, 4));
    trial[i] = math::broadcastTo(fromScalar(leaves_[i].element, base + random_.pick({0, 0, 1, -1})), trial[i].shape());
  }
  return trial;
}

}  // namespace assay
