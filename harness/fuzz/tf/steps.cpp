#include "harness/fuzz/tf/steps.h"

#include <algorithm>

#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace {

// TensorFlow leaves open a shift by more than the type has bits, and a range whose ends are crossed.
bool defines(ir::Op op, std::span<const Tensor* const> operands) {
  if (op.name() == "tf.LeftShift" || op.name() == "tf.RightShift") {
    const auto fits = [&](int64_t amount) { return amount >= 0 && amount < operands[0]->type().bits(); };
    return std::ranges::all_of(integers(*operands[1]), fits);
  }
  if (op.name() != "tf.ClipByValue" || operands[1]->size() == 0 || operands[2]->size() == 0) return true;
  return std::ranges::max(toVector<double>(*operands[1])) <= std::ranges::min(toVector<double>(*operands[2]));
}

}  // namespace

namespace tf {

Value scalar(Draft& draft, int64_t number, ElementType type) { return table(draft, {}, {number}, type); }

Value list(Draft& draft, const Ints& numbers, ElementType type) {
  return table(draft, {std::ssize(numbers)}, numbers, type);
}

Value table(Draft& draft, const Shape& shape, const Ints& numbers, ElementType type) {
  return draft.constantOf(fromVector(type, shape, numbers));
}

ElementType indexType(Draft& draft) { return draft.random().chance(0.15) ? dtype::i64 : dtype::i32; }

int64_t spelled(Draft& draft, int64_t axis, int64_t rank) { return draft.random().chance(0.3) ? axis - rank : axis; }

Value broadcasting(Draft& draft, const Value& x) {
  Random& random = draft.random();
  if (random.chance(0.2)) return x;
  Shape shape(x.shape.begin() + random.between(0, x.rank()), x.shape.end());
  const double ones = random.pick({0.0, 0.0, 0.5, 0.5, 1.0});
  for (int64_t& extent : shape) {
    if (extent == 1 && random.chance(0.15)) {
      extent = random.between(2, 3);
    } else if (random.chance(ones)) {
      extent = 1;
    }
  }
  if (std::ssize(shape) == x.rank() && x.rank() < 5 && random.chance(0.15))
    shape.insert(shape.begin(), random.between(1, 2));
  return {x.element, shape};
}

Value number(Draft& draft, const Value& x, double value) {
  const Shape shape = draft.random().chance(0.75) ? Shape() : broadcasting(draft, x).shape;
  return draft.constantOf(fromVector(x.element, shape, std::vector(elementCount(shape), value)));
}

}  // namespace tf

Dialect tfDialect() {
  using namespace dtype;
  std::vector types{f64, f64, f64, f16, bf16, i32, i32, i32, i32, i64, i64, i8, i16, u8, u16, u32, u64, i1, c64, c128};
  types.insert(types.end(), 14, f32);
  return {.name = "tf",
          .constantOp = "tf.Const",
          .types = types,
          .steps = joined({tf::elementwiseSteps(), tf::shapeSteps(), tf::layerSteps(), tf::controlSteps()}),
          .firstArgument = anyTensor,
          .defines = defines};
}

}  // namespace assay::fuzz
