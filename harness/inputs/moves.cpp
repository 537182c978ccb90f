#include "harness/inputs/moves.h"

#include <algorithm>
#include <cmath>

#include "interpreter/math/copy.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

constexpr double kMostElements = 1 << 17;
constexpr double kMostPower = 60;

// Only the change is rounded, so an element that the move leaves alone keeps all its bits.
void store(Tensor& tensor, int64_t position, double value) {
  const ElementType type = tensor.type();
  convertElements(dtype::f64, &value, type, static_cast<std::byte*>(tensor.mutableData()) + position * type.bytes(), 1);
}

// As a stylist's, the floats stay clear of both ends of their type.
auto keeperOf(ElementType type) {
  const double least = !type.is(kReal) ? 0 : type.smallestNormal() * (type.bits() > 8 ? 8 : 1);
  return [least, range = everydayRange(type)](double x) {
    return std::abs(x) < least ? 0 : std::clamp(x, range.low, range.high) + 0.0;
  };
}

int64_t firstDynamicExtent(const Tensor& value, const Leaf& leaf) {
  for (size_t axis = 0; axis < value.shape().size(); ++axis) {
    if (isDynamicAxis(leaf, axis)) return value.shape()[axis];
  }
  return 0;
}

}  // namespace

bool isDynamicAxis(const Leaf& leaf, size_t axis) { return !leaf.shape || (*leaf.shape)[axis] == kDynamic; }

Tensors resized(Tensors trial, const std::vector<Leaf>& declared, int64_t extent,
                const std::function<bool(size_t leaf, size_t axis)>& isChosen) {
  Tensors grown = trial;
  for (size_t i = 0; i < trial.size(); ++i) {
    const Shape& bounds = declared[i].bounds;
    Shape shape = trial[i].shape();
    double count = 1;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (isDynamicAxis(declared[i], axis) && isChosen(i, axis))
        shape[axis] = axis < bounds.size() && bounds[axis] != kDynamic ? std::min(extent, bounds[axis]) : extent;
      count *= static_cast<double>(shape[axis]);
    }
    if (shape == trial[i].shape()) continue;
    if (count > std::max(kMostElements, 8 * static_cast<double>(trial[i].size()))) return trial;
    grown[i] = Tensor(trial[i].type(), shape);
    for (int64_t at = 0; at < grown[i].size() && trial[i].size() > 0; at += trial[i].size())
      math::copyRun(trial[i], 0, grown[i], at, std::min(trial[i].size(), grown[i].size() - at));
  }
  return grown;
}

std::vector<double> Move::start(const Tensors& trial, const std::vector<Leaf>& declared) const {
  const Tensor& first = trial[leaves[0]];
  if (kind == Kind::extent) return {static_cast<double>(firstDynamicExtent(first, declared[leaves[0]]))};
  if (kind != Kind::elements) return {kind == Kind::fill ? elementAt<double>(first, 0) : 0};
  std::vector<double> values;
  for (const int64_t position : positions) values.push_back(elementAt<double>(first, position));
  return values;
}

Line Move::line(const Tensors& trial, double start, double scale) const {
  const ElementType type = trial[leaves[0]].type();
  if (kind == Kind::extent) return {dtype::i64, {0, kMostElements}, 1};
  if (kind == Kind::scale) return {dtype::f32, {-kMostPower, kMostPower}, 1};
  const Interval range = everydayRange(type);
  const double step = type.is(kReal) ? std::max(scale, std::abs(start)) / 2 : 1;
  return {type, kind == Kind::shift ? Interval{-range.high, range.high} : range, step};
}

Tensors Move::applied(Tensors trial, const std::vector<Leaf>& declared, const std::vector<double>& at) const {
  if (kind == Kind::extent) {
    const int64_t was = firstDynamicExtent(trial[leaves[0]], declared[leaves[0]]);
    return resized(trial, declared, static_cast<int64_t>(at[0]),
                   [&](size_t leaf, size_t axis) { return trial[leaf].shape()[axis] == was; });
  }
  for (const size_t leaf : leaves) {
    Tensor& tensor = trial[leaf];
    const auto kept = keeperOf(tensor.type());
    for (size_t i = 0; i < positions.size(); ++i) store(tensor, positions[i], kept(at[i]));
    if (kind == Kind::elements) continue;
    // A straight line between each two powers of two, since libraries round exp2 differently.
    const double power = std::floor(at[0]);
    const double factor = kind == Kind::scale ? std::ldexp(1 + at[0] - power, static_cast<int>(power)) : 1;
    std::vector<double> values = toVector<double>(tensor);
    for (double& x : values) x = kept(kind == Kind::fill ? at[0] : kind == Kind::shift ? x + at[0] : x * factor);
    tensor = fromVector(tensor.type(), tensor.shape(), values);
  }
  return trial;
}

}  // namespace assay
