#include "harness/fuzz/dialect.h"

#include <algorithm>

#include "harness/fuzz/probe.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace {

const std::vector<Dialect>& dialects() {
  static const std::vector kDialects{tfDialect(),     tflDialect(),    stablehloDialect(),
                                     tosaDialect(),   linalgDialect(), vectorDialect(),
                                     affineDialect(), scfDialect(),    arithDialect()};
  return kDialects;
}

}  // namespace

std::vector<std::string> dialectNames() {
  std::vector<std::string> names;
  for (const Dialect& dialect : dialects()) names.push_back(dialect.name);
  return names;
}

const Dialect& dialectNamed(std::string_view name) { return *std::ranges::find(dialects(), name, &Dialect::name); }

std::vector<Step> joined(std::initializer_list<std::vector<Step>> families) {
  std::vector<Step> steps;
  for (const std::vector<Step>& family : families) steps.insert(steps.end(), family.begin(), family.end());
  return steps;
}

Value anyStaticTensor(Random& random, ElementType type) {
  Shape shape(random.pick({0, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 4}));
  for (int64_t& extent : shape) extent = random.between(1, 4);
  // Kernels have other paths for whole vectors and for what is left over.
  if (!shape.empty() && random.chance(0.15)) shape[random.between(0, std::ssize(shape) - 1)] = random.between(5, 16);
  return {type, shape};
}

Value anyTensor(Random& random, ElementType type) {
  Shape shape = anyStaticTensor(random, type).shape;
  if (!shape.empty() && random.chance(0.03)) shape[random.between(0, std::ssize(shape) - 1)] = 0;
  return {type, shape, elementCount(shape) > 0 && random.chance(0.25)};
}

void need(bool suits) {
  if (!suits) unsupported("the value does not suit the step");
}

std::string pickElementwise(Random& random, std::string_view prefix, int arity, ElementType type) {
  const std::vector<std::string>& names = elementwiseOps(prefix, arity, type);
  need(!names.empty());
  return random.pick(names);
}

ElementType anyType(Draft& draft, TypeSet among) {
  std::vector<ElementType> types = draft.dialect().types;
  std::erase_if(types, [&](ElementType type) { return !type.is(among); });
  need(!types.empty());
  return draft.random().pick(types);
}

Value filled(Draft& draft, const Value& like, double number) {
  return draft.constantOf(fromVector(like.element, like.shape, std::vector(elementCount(like.shape), number)),
                          like.form);
}

int64_t anyAxis(Draft& draft, const Value& x) {
  need(x.rank() > 0);
  return draft.random().between(0, x.rank() - 1);
}

Ints someAxes(Draft& draft, int64_t rank) {
  Ints axes = math::sequence(rank);
  std::erase_if(axes, [&](int64_t) { return draft.random().chance(0.5); });
  return axes;
}

Ints shuffledAxes(Draft& draft, int64_t rank) {
  Ints axes = math::sequence(rank);
  draft.random().shuffle(axes);
  return axes;
}

Shape withoutAxis(Shape shape, int64_t axis) {
  shape.erase(shape.begin() + axis);
  return shape;
}

Shape regrouped(Random& random, Shape shape, int64_t rank) {
  while (std::ssize(shape) > rank) {
    const int64_t axis = random.between(1, std::ssize(shape) - 1);
    shape[axis - 1] *= shape[axis];
    shape = withoutAxis(shape, axis);
  }
  while (std::ssize(shape) < rank) {
    const int64_t axis = random.between(0, std::ssize(shape));
    const int64_t factor = axis < std::ssize(shape) && shape[axis] % 2 == 0 && random.chance(0.5) ? 2 : 1;
    if (factor == 2) shape[axis] /= 2;
    shape.insert(shape.begin() + axis, factor);
  }
  return shape;
}

}  // namespace assay::fuzz
