// Constants, dense and sparse.
#include "interpreter/ops/tfl/constant.h"

#include "interpreter/ir/terms.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/gather.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {
namespace {

// The payload of a quantized or unsigned constant is signless.
Tensor withDeclaredType(const Tensor& payload, ElementType type) {
  const bool bothIntegers = payload.type().is(kInteger) && type.storageType().is(kInteger);
  if (!bothIntegers || payload.type().bytes() != type.bytes()) return payload;
  const bool fillsBytes = payload.type().bits() == 8 * type.bytes() && type.bits() == 8 * type.bytes();
  return fillsBytes ? payload.retyped(type) : convert(payload, type);
}

Kernel constant(OpView& op) {
  op.ignore({"qtype"});
  return [value = withDeclaredType(op.attr<Tensor>("value"), op.resultType().element)] { return value; };
}

Kernel noValue(OpView& op) {
  op.ignore({"value"});
  return [] { return Tensor(); };
}

// What the brackets of `name = [...]` hold; nothing if there is no such entry.
ir::Terms listIn(ir::Terms record, const char* name) {
  const std::optional<ir::Terms> entry = ir::entryOf(record, name);
  return entry ? ir::Terms(entry->back().inside) : ir::Terms();
}

Ints numbersIn(ir::Terms record, const char* name) {
  Ints numbers;
  for (const ir::Term& term : listIn(record, name)) {
    if (term.text != ",") numbers.push_back(term.integer());
  }
  return numbers;
}

// One axis of a sparse tensor, or of its blocks. Each item of the level above has all `length` children if the level
// is dense, and otherwise those in indices[segments[item] : segments[item + 1]].
struct Level {
  bool dense = true;
  int64_t length = 0;
  int64_t stride = 0;
  Ints segments;
  Ints indices;
};

std::vector<Level> levelsOf(ir::Terms sparsity, const Shape& shape) {
  std::vector<Level> levels;
  for (const ir::Term& term : sparsity) {
    if (!term.isGroup('<')) continue;
    const std::string_view format = ir::textOf(ir::entryOf(term.inside, "format").value_or(ir::Terms()));
    const std::optional<ir::Terms> length = ir::entryOf(term.inside, "dense_size");
    verify((format == "DENSE" || format == "SPARSE_CSR") && length && length->front().integer() >= 0,
           "each dimension needs a format and a dense_size, got ", term.text);
    levels.push_back({format == "DENSE", length->front().integer(), 0, numbersIn(term.inside, "segments"),
                      numbersIn(term.inside, "indices")});
  }

  // The levels visit the tensor's axes, counted in blocks, and then the axes of a block.
  const Ints order = numbersIn(sparsity, "traversal_order");
  const Ints blocked = numbersIn(sparsity, "block_map");
  verify(order.size() == levels.size() && order.size() == shape.size() + blocked.size(),
         "the sparsity has the wrong number of levels for the shape ", shape);
  math::requirePermutation(order, std::ssize(order));
  Shape lengths = shape;
  Ints strides = math::stridesOf(shape);
  for (const int64_t axis : blocked) {
    const int64_t block = levels[std::ranges::find(order, std::ssize(lengths)) - order.begin()].length;
    verify(axis >= 0 && axis < std::ssize(shape) && block > 0 && lengths[axis] % block == 0, "blocks of ", block,
           " do not divide axis ", axis, " of the shape ", shape);
    lengths.push_back(block);
    strides.push_back(strides[axis]);
    lengths[axis] /= block;
    strides[axis] *= block;
  }
  for (size_t i = 0; i < levels.size(); ++i) {
    levels[i].length = lengths[order[i]];
    levels[i].stride = strides[order[i]];
  }
  return levels;
}

Ints childPositions(const Level& level, const Ints& parents) {
  verify(level.dense || level.segments.size() == parents.size() + 1, "a sparse level has ",
         counted(level.segments.size(), "segment boundary"), " for ", counted(parents.size(), "item"));
  Ints children;
  for (size_t item = 0; item < parents.size(); ++item) {
    const int64_t first = level.dense ? 0 : level.segments[item];
    const int64_t end = level.dense ? level.length : level.segments[item + 1];
    verify(
        level.dense || (first >= 0 && first <= end && end <= std::ssize(level.indices) && end - first <= level.length),
        "a sparse level has the segment [", first, ", ", end, ")");
    for (int64_t child = first; child < end; ++child) {
      const int64_t index = level.dense ? child : level.indices[child];
      verify(index >= 0 && index < level.length, "a sparse level of length ", level.length, " has the index ", index);
      children.push_back(parents[item] + index * level.stride);
    }
  }
  return children;
}

// Only `compressed_data` is the constant: `value` is a stand-in of the right shape.
Kernel sparseConstant(OpView& op) {
  op.ignore({"qtype", "value"});
  const Type& type = op.resultType();
  verify(isStatic(type.shape), "the result's shape must be static");
  const Tensor data = withDeclaredType(op.attr<Tensor>("compressed_data"), type.element);
  Tensor value(data.type(), *type.shape);
  Ints positions{0};
  for (const Level& level : levelsOf(ir::bodyOf(op.attr<ir::Attribute>("s_param")), value.shape())) {
    positions = childPositions(level, positions);
  }
  verify(std::ssize(positions) == data.size(), "the sparsity places ", counted(positions.size(), "element"), ", got ",
         data);
  value = math::scatterRows(std::move(value), positions, data, 1, math::Combine::replace);
  return [value] { return value; };
}

}  // namespace

bool isConstant(ir::Value value) {
  const ir::Op op = value.definingOp();
  const std::string_view name = op ? op.name() : "";
  return name.starts_with("tfl.pseudo_") || name.ends_with(".constant") || name == "tf.Const";
}

}  // namespace assay::tfl

namespace assay {

void addTflConstant(Registry& ops) {
  using namespace tfl;
  // Sparse constants are dense by the time that any op sees them.
  addOnStorage(ops, "tfl.densify", [](Tensor x) { return x; }, Flow::elementwise);
  ops.add("tfl.no_value", noValue, Fact::constant);
  ops.add("tfl.pseudo_const", constant, Fact::constant);
  ops.add("tfl.pseudo_qconst", constant, Fact::constant);
  ops.add("tfl.pseudo_sparse_const", sparseConstant, Fact::constant);
  ops.add("tfl.pseudo_sparse_qconst", sparseConstant, Fact::constant);
}

}  // namespace assay
