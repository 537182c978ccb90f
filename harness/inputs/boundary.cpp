#include "harness/inputs/boundary.h"

#include <algorithm>
#include <cmath>

#include "harness/inputs/spacing.h"
#include "interpreter/exec/caller_memory.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/buffer.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

using Kind = Boundary::Kind;

constexpr TypeSet kOrdered = kInteger | kReal;

class Finder {
 public:
  Finder(const Dataflow& flow, size_t index, std::vector<Boundary>& found)
      : flow_(flow),
        index_(index),
        instance_(flow.instances()[index]),
        values_(instance_.op.operands()),
        found_(found) {}

  void run() {
    const OpFacts& facts = instance_.facts;
    const int count = static_cast<int>(values_.size());
    if (facts.is(Fact::comparison)) addPair(Kind::comparison, 0, 1);
    for (int right = 1; facts.is(Fact::extremum) && right < count; ++right) {
      for (int left = 0; left < right; ++left) addPair(Kind::clamp, left, right);
    }
    for (const float bend : facts.bends) {
      if (!facts.is(Fact::clampsResult)) add(Kind::clamp, facts.bends.operand, bend);
      if (facts.is(Fact::clampsResult) && flow_.varies(instance_.result))
        found_.push_back({index_, Kind::level, Boundary::kResult, Boundary::kLevel, bend});
    }
    if (facts.is(Fact::rounding)) addSteps();
    if (facts.is(Fact::conversion) && isMovable(0) && !instance_.op.results().empty()) addConversion();
    if (facts.is(Fact::sum) && count == 2 && typeOf(0).is(kReal) && isMovable(0) != isMovable(1))
      addPair(Kind::magnitude, 0, 1);
    // A reduction to several results, as to a maximum and its position, ranks too.
    if (facts.is(Fact::ordering) || (facts.flow == Flow::lanes && facts.is(Fact::appliesToElements) && count > 2)) {
      for (const Kind kind : {Kind::greatest, Kind::least}) add(kind, 0);
    }
    // A counted loop takes its bounds first; a branch may take an index.
    if (facts.is(Fact::loop) && instance_.op.regions().size() == 1) addPair(Kind::level, 0, 1);
    for (size_t i = 0; facts.is(Fact::branch) && i < instance_.op.regions().size(); ++i)
      add(Kind::level, 0, static_cast<double>(i));
    for (int i = 0; i < count; ++i) {
      const auto isIn = [&](OperandSet set) { return set.contains(i, count); };
      if (isIn(facts.indices) || isIn(facts.divisors) || isIn(facts.nonNegative)) add(Kind::level, i);
      if (isIn(facts.indices)) add(Kind::lastIndex, i);
    }
  }

  // Whatever the op does with a number that the other function lacks, it may hold its first operand against it.
  void addChangedAttributes(const Constants& constants) {
    if (constants.changedReals.empty() || !isMovable(0)) return;
    for (const ir::Attribute& attribute : instance_.op.attributes()) {
      const Tensor literal = literalIn(attribute);
      if (!literal || !literal.type().is(kReal)) continue;
      for (const double number : toVector<double>(literal)) {
        if (constants.changedReals.contains(number)) add(Kind::level, 0, number);
      }
    }
  }

 private:
  ElementType typeOf(int operand) const { return values_[operand].type().element; }
  bool isOrdered(int operand) const { return operand < std::ssize(values_) && typeOf(operand).is(kOrdered); }
  bool isMovable(int operand) const { return isOrdered(operand) && flow_.varies(instance_.operands[operand]); }

  void add(Kind kind, int operand, double level = 0) {
    if (isMovable(operand)) found_.push_back({index_, kind, operand, Boundary::kLevel, level});
  }

  void addPair(Kind kind, int left, int right) {
    if (!isOrdered(left) || !isOrdered(right) || instance_.operands[left] == instance_.operands[right]) return;
    if (isMovable(left) || isMovable(right)) found_.push_back({index_, kind, left, right});
  }

  void addSteps() {
    for (const Kind kind : {Kind::half, Kind::whole, Kind::level}) add(kind, 0);
  }

  void addConversion() {
    const ElementType from = typeOf(0);
    const ElementType to = instance_.op.results()[0].type().element;
    if (to.is(kBoolean)) add(Kind::level, 0);
    if (from.is(kReal) && to.is(kInteger)) addSteps();
    if (!to.is(kOrdered)) return;
    const Interval held = everydayRange(from);
    // A float holds every integer up to here.
    const double most = !to.is(kReal) ? 0 : from.is(kReal) ? to.largestFinite() : std::ldexp(1, to.precision());
    const Interval kept = to.is(kReal) ? Interval{-most, most} : everydayRange(to);
    if (kept.low > held.low) add(Kind::level, 0, kept.low);
    if (kept.high < held.high) add(Kind::level, 0, kept.high);
  }

  const Dataflow& flow_;
  size_t index_;
  const Dataflow::Instance& instance_;
  std::vector<ir::Value> values_;
  std::vector<Boundary>& found_;
};

// With each extent of `taken` removed once, as long as more than `kept` are left.
Shape without(Shape shape, const Shape& taken, size_t kept = 0) {
  for (const int64_t extent : taken) {
    const auto found = std::ranges::find(shape.rbegin(), shape.rend(), extent);
    if (found != shape.rend() && shape.size() > kept) shape.erase(std::next(found).base());
  }
  return shape;
}

// The last of the axes that the op ranks along.
int64_t rankedAxis(const Dataflow::Instance& instance, Operands operands) {
  const OpFacts::Axes& named = instance.facts.axes;
  const ir::Attribute attribute = named.attribute != nullptr ? instance.op.attribute(named.attribute) : ir::Attribute();
  const Tensor axes = attribute ? literalIn(attribute) : named.operand >= 0 ? *operands[named.operand] : Tensor();
  const int64_t rank = operands[0]->rank();
  const int64_t axis = axes.type().is(kInteger) && axes.size() > 0 ? elementAt<int64_t>(axes, axes.size() - 1) : -1;
  return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank - 1);
}

// For each element the greatest other one in its lane; or the least, if `sign` is -1.
void findRivals(const double* values, double* rivals, const Shape& shape, int64_t axis, double sign) {
  const int64_t stride = elementCount(Shape(shape.begin() + axis + 1, shape.end()));
  const int64_t span = stride * shape[axis];
  for (int64_t lane = 0; lane < elementCount(shape) / shape[axis]; ++lane) {
    const int64_t first = lane / stride * span + lane % stride;
    double best = -HUGE_VAL;
    double second = -HUGE_VAL;
    for (int64_t i = first; i < first + span; i += stride) {
      second = std::max(second, std::min(best, sign * values[i]));
      best = std::max(best, sign * values[i]);
    }
    for (int64_t i = first; i < first + span; i += stride)
      rivals[i] = sign * (sign * values[i] == best ? second : best);
  }
}

void append(std::vector<double>& values, const Tensor& tensor, const Shape& shape) {
  const size_t first = values.size();
  if (tensor.size() == 1) return values.resize(first + elementCount(shape), elementAt<double>(tensor, 0));
  const Tensor whole = tensor.shape() == shape ? tensor : math::broadcastTo(tensor, shape);
  values.resize(first + whole.size());
  convertElements(whole.type(), whole.data(), dtype::f64, values.data() + first, whole.size());
}

}  // namespace

std::vector<Boundary> boundariesOf(const Dataflow& flow, const Constants& constants) {
  std::vector<Boundary> found;
  for (size_t i = 0; i < flow.instances().size(); ++i) {
    if (flow.instances()[i].isFolded) continue;
    Finder finder(flow, i, found);
    finder.run();
    finder.addChangedAttributes(constants);
  }
  return found;
}

void Reading::add(const Boundary& boundary, const Dataflow::Instance& instance, Operands operands) {
  const Tensor& left = *operands[std::max(boundary.left, 0)];
  const Tensor right = boundary.right == Boundary::kLevel ? Tensor::scalar(boundary.level) : *operands[boundary.right];
  const std::optional<Shape> shape = math::broadcastShapeIfAny(left.shape(), right.shape());
  const std::optional<int64_t> extent =
      boundary.kind == Kind::lastIndex ? indexedExtent(instance, boundary.left, operands) : 1;
  if (!shape || !extent || !left.type().is(kOrdered) || !right.type().is(kOrdered)) return;
  const size_t first = size();
  append(lefts, left, *shape);
  append(rights, right, *shape);
  if (boundary.kind >= Kind::greatest && left.rank() > 0 && left.size() > 0) {
    return findRivals(&lefts[first], &rights[first], *shape, rankedAxis(instance, operands),
                      boundary.kind == Kind::greatest ? 1 : -1);
  }
  for (size_t i = first; boundary.kind > Kind::level && i < size(); ++i) {
    if (boundary.kind == Kind::lastIndex) rights[i] = static_cast<double>(*extent - 1);
    if (boundary.kind == Kind::half) rights[i] = std::floor(lefts[i]) + 0.5;
    if (boundary.kind == Kind::whole) rights[i] = std::round(lefts[i]);
    if (boundary.kind == Kind::magnitude)
      std::tie(lefts[i], rights[i]) = std::pair(std::abs(lefts[i]), std::abs(rights[i]));
  }
}

// The indexed axis is the one that is missing from the picked elements, and from the indices too.
std::optional<int64_t> indexedExtent(const Dataflow::Instance& instance, size_t index, Operands operands) {
  const auto isIndex = [&](size_t i) { return instance.facts.indices.contains(i, operands.size()); };
  std::vector<Shape> data;
  Ints indices;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (isIndex(i)) indices.push_back(static_cast<int64_t>(i));
    if (!isIndex(i) && operands[i]->rank() > 0) data.push_back(operands[i]->shape());
    if (const Buffer* buffer = bufferIn(*operands[i]); buffer != nullptr && !isIndex(i))
      data.insert(data.begin(), buffer->sizes);
  }
  const Shape& own = operands[index]->shape();
  if (indices.size() > 1 && own.empty() && !data.empty() && indices.size() == data[0].size())
    return data[0][std::ranges::find(indices, static_cast<int64_t>(index)) - indices.begin()];
  const std::vector<ir::Value> results = instance.op.results();
  const Shape result = results.empty() ? Shape() : results[0].type().shape.value_or(Shape());
  Shape whole = data.empty() ? result : data[0];
  Shape picked = data.empty() ? Shape() : data.size() > 1 && result == whole ? data.back() : result;
  if (instance.facts.flow == Flow::accumulation) std::swap(whole, picked);
  const Shape axes = without(without(whole, without(picked, own), 1), own, 1);
  return axes.empty() || axes[0] <= 0 ? std::nullopt : std::optional(axes[0]);
}

}  // namespace assay
