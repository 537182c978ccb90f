// chlo.broadcast_NAME broadcasts its operands together and applies the elementwise op NAME. Also CHLO's constants.
#include <algorithm>

#include "interpreter/exec/code.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/targets.h"

namespace assay {
namespace {

using namespace hlo;

// Another op's kernel, bound to this op's attributes and element types.
class Elementary {
 public:
  Elementary(OpView& op, std::string_view name) {
    step_.op = op.op();
    const auto scalar = [&](const Type* type) {
      return &types_.emplace_back(
          Type{.element = type->element, .shape = Shape{}, .text = tensorTypeText(Shape{}, type->element.name())});
    };
    for (const Type* type : operandTypes(op)) step_.operandTypes.push_back(scalar(type));
    for (const Type* type : resultTypes(op)) step_.results.types.push_back(scalar(type));
    step_.operands = op.step().operands;

    OpView view(op.program(), step_);
    kernel = bindAs(view, name);
    kernel.verifyOperandCount(op.operandCount());
  }

  Kernel kernel;

 private:
  std::deque<Type> types_;
  Step step_;
};

// The axes of the result that those of an operand become: the last ones, unless broadcast_dimensions places the
// operand of lower rank.
Ints placement(int64_t rank, int64_t resultRank, const std::optional<Ints>& given) {
  if (given && rank < resultRank) {
    verifyLength(*given, rank, "broadcast_dimensions");
    math::requireDistinctAxes(*given, resultRank, "broadcast_dimensions");
    return *given;
  }
  Ints axes = math::sequence(rank);
  for (int64_t& axis : axes) axis += resultRank - rank;
  return axes;
}

Shape broadcastShape(const TensorTypes& operands, const std::optional<Ints>& given) {
  Shape shape(std::ranges::max(operands, {}, &TensorType::rank).rank(), 1);
  for (const TensorType& operand : operands) {
    const Ints axes = placement(operand.rank(), std::ssize(shape), given);
    for (size_t i = 0; i < axes.size(); ++i) {
      const int64_t size = operand.shape[i];
      int64_t& common = shape[axes[i]];
      verify(size == 1 || common == 1 || compatibleSizes(size, common), "cannot broadcast the sizes ", common, " and ",
             size, " of axis ", axes[i]);
      if (size != 1) common = common == 1 ? size : std::max(common, size);
    }
  }
  return shape;
}

Kernel broadcasting(OpView& op, std::string_view name) {
  op.ignore({"comparison_direction", "compare_type"});  // read by the compare op
  const auto elementary = std::make_shared<const Elementary>(op, name);
  const auto given = op.optionalAttr<Ints>("broadcast_dimensions");
  const auto rule = [given](const TensorTypes& in) { return TensorTypes{{dtype::none, broadcastShape(in, given)}}; };
  const auto kernel = [=](Context& context, Tensors operands) {
    const Shape shape = broadcastShape(typesOf(operands), given);
    for (Tensor& x : operands) x = math::broadcastInAxes(x, shape, placement(x.rank(), std::ssize(shape), given));
    return elementary->kernel.run(context, std::move(operands), 1);
  };
  return constrained(op, rule, kernel, Granularity::perAxis);
}

Kernel constantLike(OpView& op) {
  const Tensor value = op.attr<Tensor>("value");
  verify(value.rank() == 0, "the value must be one number, got ", value);
  return constrained(
      op, [type = value.type()](const TensorTypes& in) { return TensorTypes{{type, in[0].shape}}; },
      [value](const Tensor& like) { return math::broadcastTo(value, like.shape()); });
}

Kernel constant(OpView& op) {
  auto value = op.attr<Tensor>("value");
  return constrained(
      op, [type = typeOf(value)](const TensorTypes&) { return TensorTypes{type}; },
      [value]() -> Tensor { return value; });
}

// Without broadcast_dimensions, or with the last axes there, the operands broadcast as NumPy's do.
OpFacts factsOfPlacement(ir::Op op) {
  const ir::Attribute given = op.attribute("broadcast_dimensions");
  if (!given) return {};
  const Ints axes = given.as<Ints>();
  const PartialShape shape = op.results().empty() ? std::nullopt : op.results()[0].type().shape;
  if (shape && axes == placement(std::ssize(axes), std::ssize(*shape), std::nullopt)) return {};
  return axes.size() == 1 ? vectorsAlong(axes[0]) : OpFacts(Flow::whole);
}

void addBroadcasting(Registry& ops, std::string_view dialect, std::initializer_list<std::string_view> names,
                     const OpFacts& facts = {}) {
  for (const std::string_view name : names) {
    ops.add(concat("chlo.broadcast_", name),
            Binder([elementary = concat(dialect, ".", name)](OpView& op) { return broadcasting(op, elementary); }),
            {.types = kTensorElements}, Flow::elementwise | facts | refinedBy(factsOfPlacement));
  }
}

}  // namespace

void addChloBroadcasting(Registry& ops) {
  addBroadcasting(
      ops, "stablehlo",
      {"and", "complex", "multiply", "or", "shift_left", "shift_right_arithmetic", "shift_right_logical", "xor"});
  addBroadcasting(ops, "stablehlo", {"add", "subtract"}, Fact::sum);
  addBroadcasting(ops, "stablehlo", {"atan2"}, Accuracy::angle);
  addBroadcasting(ops, "stablehlo", {"compare"}, Fact::comparison);
  addBroadcasting(ops, "stablehlo", {"divide"}, Accuracy::element | dividesBy({1}));
  addBroadcasting(ops, "stablehlo", {"maximum", "minimum"}, Fact::extremum);
  addBroadcasting(ops, "stablehlo", {"power"}, Accuracy::element);
  addBroadcasting(ops, "stablehlo", {"remainder"}, dividesBy({1}));
  addBroadcasting(ops, "stablehlo", {"select"}, Flow::select);
  addBroadcasting(ops, "chlo", {"next_after"}, Fact::readsBits);
  addBroadcasting(ops, "chlo", {"polygamma", "zeta"}, Accuracy::one);
  ops.add("chlo.constant", constant, Fact::constant);
  ops.add("chlo.constant_like", constantLike, {.types = kTensorElements}, measures({0}));
}

}  // namespace assay
