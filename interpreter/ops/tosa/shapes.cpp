// The ops on a !tosa.shape, which is held as a vector of indices.
#include <algorithm>
#include <bit>

#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"
#include "interpreter/ops/tosa/definition.h"
#include "interpreter/value/marks.h"

namespace assay::tosa {
namespace {

// MLIR lets one element stand for none.
Kernel constant(OpView& op) {
  const Ints values = op.resultType().shape == Shape{0} ? Ints() : op.attr<Ints>("values");
  op.ignore({"values"});
  return [shape = fromVector(dtype::index, values)] { return shape; };
}

Kernel dim(OpView& op) {
  return [axis = op.attr<int64_t>("axis")](const Tensor& x) {
    return fromVector(dtype::index, Ints{x.dim(checkedAxis(x, axis))});
  };
}

Tensor concatenate(const Tensors& shapes) {
  require(!shapes.empty(), "needs a shape to join");
  return math::concatenate(shapes, 0);
}

Tensor slice(const Tensor& shape, const Ints& start, const Ints& size) {
  require(start.size() == 1 && size.size() == 1 && start[0] >= 0 && size[0] > 0 && start[0] + size[0] <= shape.size(),
          "a shape of rank ", shape.size(), " has no slice of size ", size, " at ", start);
  return math::slice(shape, start, size);
}

Binder binary(Exact (*function)(Exact, Exact)) {
  return always([function](const Ints& x, const Ints& y) {
    require(x.size() == y.size(), "the ranks of the shapes ", x, " and ", y, " differ");
    Ints sizes;
    for (size_t i = 0; i < x.size(); ++i) {
      const Exact size = function(x[i], y[i]);
      requireDefined(fits(size, dtype::index), "the specification gives no result for ", x[i], " and ", y[i]);
      sizes.push_back(static_cast<int64_t>(size));
    }
    return fromVector(dtype::index, sizes);
  });
}

Binder unary(int64_t least, int64_t most, int64_t (*function)(uint64_t)) {
  return always([=](Ints sizes) {
    for (int64_t& size : sizes) {
      requireDefined(size >= least && size <= most, "the specification gives no result for ", size);
      size = function(size);
    }
    return fromVector(dtype::index, sizes);
  });
}

bool divides(Exact x, Exact y) { return x >= 0 && y > 0; }

}  // namespace
}  // namespace assay::tosa

namespace assay {

void addTosaShapes(Registry& ops) {
  using namespace tosa;
  ops.add("tosa.const_shape", constant, Fact::constant);
  add(ops, "concat_shape", kSigned, always(concatenate), Flow::movement);
  add(ops, "dim", kElements, dim, measures({0}));
  add(ops, "slice_shape", kSigned, always(slice), moves({0}));
  const Registry::Shared all(ops, Flow::elementwise);
  add(ops, "add_shape", kSigned, binary([](Exact x, Exact y) { return x + y; }));
  add(ops, "div_ceil_shape", kSigned,
      binary([](Exact x, Exact y) { return divides(x, y) ? (x + y - 1) / y : kUnpredictable; }), dividesBy({1}));
  add(ops, "div_floor_shape", kSigned, binary([](Exact x, Exact y) { return divides(x, y) ? x / y : kUnpredictable; }),
      dividesBy({1}));
  add(ops, "exp2_shape", kSigned, unary(0, 62, [](uint64_t x) { return int64_t{1} << x; }));
  add(ops, "log2_ceil_shape", kSigned,
      unary(1, INT64_MAX, [](uint64_t x) -> int64_t { return std::bit_width(x - 1); }));
  add(ops, "log2_floor_shape", kSigned,
      unary(1, INT64_MAX, [](uint64_t x) -> int64_t { return std::bit_width(x) - 1; }));
  add(ops, "max_shape", kSigned, binary([](Exact x, Exact y) { return std::max(x, y); }));
  add(ops, "min_shape", kSigned, binary([](Exact x, Exact y) { return std::min(x, y); }));
  add(ops, "mod_shape", kSigned, binary([](Exact x, Exact y) { return divides(x, y) ? x % y : kUnpredictable; }),
      dividesBy({1}));
  add(ops, "mul_shape", kSigned, binary([](Exact x, Exact y) { return x * y; }));
  add(ops, "sub_shape", kSigned, binary([](Exact x, Exact y) { return x - y; }));
}

}  // namespace assay
