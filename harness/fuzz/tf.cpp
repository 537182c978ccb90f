#include "harness/fuzz/tf.h"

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

const Dialect& tfDialect() {
  static const Dialect kDialect = [] {
    Dialect dialect{.constantOp = "tf.Const",
                    .types = {dtype::f64, dtype::f64, dtype::f64, dtype::f16, dtype::bf16, dtype::i32, dtype::i32,
                              dtype::i32, dtype::i32, dtype::i64, dtype::i64, dtype::i8,   dtype::i16, dtype::u8,
                              dtype::u16, dtype::u32, dtype::u64, dtype::i1,  dtype::c64,  dtype::c128},
                    .startsEmpty = true,
                    .defines = defines};
    dialect.types.insert(dialect.types.end(), 14, dtype::f32);
    for (const auto& steps : {tf::elementwiseSteps(), tf::shapeSteps(), tf::layerSteps(), tf::controlSteps()})
      dialect.steps.insert(dialect.steps.end(), steps.begin(), steps.end());
    return dialect;
  }();
  return kDialect;
}

}  // namespace assay::fuzz
