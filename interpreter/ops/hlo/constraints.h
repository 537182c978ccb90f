// Enforces the specification's constraints. An op states them once, as a rule from operand types to result types:
//
//   return constrained(op, [](const TensorTypes& in) { verifySameType(in[0], in[1]); return TensorTypes{in[0]}; },
//                      [](const Tensor& x, const Tensor& y) { ... });
//
// The rule is applied to the declared types when the op is bound, where a broken constraint makes it ill-formed. It is
// applied again to operands whose shapes were not known then, where a broken constraint is a run-time error. So a
// kernel sees only operands that its rule has accepted.
#pragma once

#include <functional>

#include "interpreter/exec/kernel.h"
#include "interpreter/exec/op_view.h"

namespace assay::hlo {

// A ranked type, whose dimensions may be kDynamic. Tuples and tokens have rank 0.
struct TensorType {
  int64_t rank() const { return std::ssize(shape); }

  ElementType element;
  Shape shape;
  Tensor value = {};  // only for constrainedByValues, and absent while it is unknown
};
using TensorTypes = std::vector<TensorType>;
void appendText(std::string& out, const TensorType& type);

inline TensorType typeOf(const Tensor& tensor) { return {tensor.type(), tensor.shape()}; }
TensorTypes typesOf(const Tensors& tensors);

// Raises errors with `verify` or `require`, alike. It gets as many operands as the kernel takes. Each result is held
// against the declared one, up to quantization parameters; an element type of `none` stands for any.
using Rule = std::function<TensorTypes(const TensorTypes& operands)>;

// Which quantized tensors an op takes and gives.
enum class Granularity : uint8_t { perTensor, perAxis };

Kernel constrained(OpView& op, Rule rule, Kernel kernel, Granularity finest = Granularity::perTensor);

// For a rule that reads integer operands. It sees those that are constants when the op is bound, and all on each run.
Kernel constrainedByValues(OpView& op, Rule rule, Kernel kernel, Granularity finest = Granularity::perTensor);

// Runs checks whose errors, of either kind, must all be of one.
template <class Checks>
void raisingAs(ErrorKind kind, const Checks& checks) {
  try {
    checks();
  } catch (Error& error) {
    if (error.kind == ErrorKind::invalid || error.kind == ErrorKind::runtime) error.kind = kind;
    throw;
  }
}

// The values of a vector operand that has one integer for each of `count` axes, if they are known.
std::optional<Ints> knownIntegers(const TensorType& type, int64_t count, std::string_view what);
// The sizes in such an operand, or kDynamic for each.
Shape shapeOperand(const TensorType& type, int64_t rank, std::string_view what);
// The same for an operand that also gives the result its rank.
Shape outputShape(const TensorType& operand);

// The value of an SSA value that is a constant, or an absent tensor.
Tensor constantValue(ir::Value value);
// The name of a stablehlo or mhlo op without its dialect; empty for any other op.
std::string_view mnemonic(ir::Op op);

// The declared shape of a result that the op's definition takes from its type. Ill-formed unless it is static.
const Shape& staticResultShape(const OpView& op, size_t index = 0);

inline bool compatibleSizes(int64_t a, int64_t b) { return a == b || a == kDynamic || b == kDynamic; }
// Equal, or quantized alike but for scales and zero points.
bool compatibleElements(ElementType a, ElementType b);
// Whether a value could have both types, member by member for tuples.
bool compatibleTypes(const Type& a, const Type& b);

// The most that two shapes of one tensor say about it. `what` names the pair, as in "the operands".
Shape mergeShapes(const Shape& a, const Shape& b, std::string_view what);
Shape mergeShapes(std::span<const TensorType> types, std::string_view what);

void verifyElements(const TensorType& type, TypeSet allowed, std::string_view what);
void verifyCompatibleElements(ElementType a, ElementType b, std::string_view what);
void verifyRank(const TensorType& type, int64_t rank, std::string_view what);
void verifyAxis(int64_t axis, int64_t rank, std::string_view what);
// An attribute has one entry for each of `count` axes.
void verifyLength(std::span<const int64_t> values, int64_t count, std::string_view what);
void verifyPositive(std::span<const int64_t> values, std::string_view what);

// Holds declared types against each other, such as a region's results against its op's.
void verifyTypes(std::span<const Type* const> got, std::span<const Type* const> wanted, std::string_view what);
std::vector<const Type*> operandTypes(const OpView& op);
std::vector<const Type*> resultTypes(const OpView& op);
std::vector<const Type*> memberTypes(const Type& tuple);

// A region takes scalars of these element types and returns one scalar, whose element type is given back.
ElementType verifyScalarFunction(const Routine& region, std::span<const ElementType> arguments, std::string_view role);

// The body of a reduction takes two scalars for each of `inputs`, of their element types or wider ones of the same
// kind, and returns one. Gives the element types that it works in.
std::vector<ElementType> verifyReducer(const Routine& body, std::span<const ElementType> inputs);

}  // namespace assay::hlo
