#include "interpreter/ops/hlo/constraints.h"

#include <algorithm>

namespace assay::hlo {
namespace {

void verifyQuantization(const Type& type, Granularity finest) {
  const Quantization& quantization = type.element.quantization();
  for (const int64_t zeroPoint : quantization.zeroPoints) {
    verify(zeroPoint >= quantization.min && zeroPoint <= quantization.max, "the zero point ", zeroPoint, " of ", type,
           " is outside the range of its storage");
  }
  for (const double scale : quantization.scales) {
    const auto held = elementAt<double>(fromScalar(quantization.expressed, scale), 0);
    verify(held > 0 && held <= quantization.expressed.largestFinite(), "the scale ", scale, " of ", type,
           " is not a positive number of the expressed type");
  }
  if (!quantization.axis) return;
  verify(finest == Granularity::perAxis, "does not take tensors that are quantized per axis, such as ", type);
  if (!type.shape) return;
  verifyAxis(*quantization.axis, std::ssize(*type.shape), "the quantized axis");
  verify(compatibleSizes((*type.shape)[*quantization.axis], std::ssize(quantization.scales)), type,
         " must have one scale for each index along its quantized axis");
}

void verifyDeclaration(const Type& type, Granularity finest) {
  if (type.form == Type::Form::unsupported) unsupported("the type ", type, " is not supported");
  verify(type.form == Type::Form::tensor || type.element.is(kOpaque), "expected a tensor, got ", type);
  if (type.element.is(kQuantized)) verifyQuantization(type, finest);
}

void verifyResults(const OpView& op, const TensorTypes& inferred) {
  verify(inferred.size() == op.resultCount(), "gives ", counted(inferred.size(), "result"), ", but is declared with ",
         op.resultCount());
  for (size_t i = 0; i < inferred.size(); ++i) {
    const Type& declared = op.resultType(i);
    TensorType type = inferred[i];
    if (type.element == dtype::none) type.element = declared.element;
    verify(compatibleElements(type.element, declared.element) && compatible(type.shape, declared.shape), "result ", i,
           " is ", type, ", but is declared as ", declared);
    for (size_t axis = 0; axis < std::min(declared.bounds.size(), type.shape.size()); ++axis) {
      verify(declared.bounds[axis] == kDynamic || type.shape[axis] <= declared.bounds[axis], "result ", i, " is ", type,
             ", which exceeds the bounds of ", declared);
    }
  }
}

// Gives the operand types that the rule has accepted. No operand has them if one was declared without a rank.
TensorTypes applyToDeclarations(const OpView& op, const Rule& rule, const Kernel& kernel, Granularity finest,
                                bool readsValues) {
  kernel.verifyOperandCount(op.operandCount());
  for (const Type* type : resultTypes(op)) verifyDeclaration(*type, finest);
  TensorTypes declared;
  size_t position = 0;
  for (const ir::Value operand : op.op().operands()) {
    const Type& type = op.operandType(position++);
    verifyDeclaration(type, finest);
    // MHLO lets a list of sizes be of dynamic length, which is to say that the result has no rank yet.
    const bool openList = readsValues && op.op().dialect() == "mhlo" && type.shape == Shape{kDynamic};
    if (!type.shape || openList) continue;
    declared.push_back(
        {type.element, *type.shape, readsValues && type.element.is(kInteger) ? constantValue(operand) : Tensor()});
  }
  if (declared.size() != op.operandCount()) return TensorTypes(op.operandCount());
  raisingAs(ErrorKind::invalid, [&] { verifyResults(op, rule(declared)); });
  return declared;
}

void applyToOperands(const Call& call, const Rule& rule) {
  TensorTypes types;
  for (size_t i = 0; i < call.operands.size(); ++i) {
    types.push_back({call.operand(i).type(), call.operand(i).shape(), call.operand(i)});
  }
  raisingAs(ErrorKind::runtime, [&] { rule(types); });
}

bool isScalarTensor(const Type& type) {
  return type.form == Type::Form::tensor && (!type.shape || type.shape->empty());
}

bool isPromotable(ElementType from, ElementType to) {
  if (from.is(kQuantized) && to.is(kQuantized)) {
    return from.quantization().expressed == to.quantization().expressed && from.bits() <= to.bits();
  }
  return from.bits() <= to.bits() && std::ranges::any_of(std::array{kBoolean | kInteger, kReal, kComplex},
                                                         [&](TypeSet kind) { return from.is(kind) && to.is(kind); });
}

}  // namespace

void appendText(std::string& out, const TensorType& type) {
  out += type.element.is(kOpaque) ? std::string(type.element.name()) : tensorTypeText(type.shape, type.element.name());
}

TensorTypes typesOf(const Tensors& tensors) {
  TensorTypes types;
  for (const Tensor& tensor : tensors) types.push_back(typeOf(tensor));
  return types;
}

Kernel constrained(OpView& op, Rule rule, Kernel kernel, Granularity finest) {
  TensorTypes accepted = applyToDeclarations(op, rule, kernel, finest, false);
  const Arity arity{op.operandCount(), op.operandCount()};
  return Kernel::raw(arity, [accepted, rule = std::move(rule), kernel = std::move(kernel)](const Call& call) {
    for (size_t i = 0; i < accepted.size(); ++i) {
      if (call.operand(i).type() == accepted[i].element && call.operand(i).shape() == accepted[i].shape) continue;
      applyToOperands(call, rule);
      break;
    }
    kernel.invoke(call);
  });
}

Kernel constrainedByValues(OpView& op, Rule rule, Kernel kernel, Granularity finest) {
  applyToDeclarations(op, rule, kernel, finest, true);
  const Arity arity{op.operandCount(), op.operandCount()};
  return Kernel::raw(arity, [rule = std::move(rule), kernel = std::move(kernel)](const Call& call) {
    applyToOperands(call, rule);
    kernel.invoke(call);
  });
}

std::optional<Ints> knownIntegers(const TensorType& type, int64_t count, std::string_view what) {
  verifyElements(type, kInteger, what);
  verify(type.shape == Shape{count}, what, " must be a vector of the static length ", count, ", got ", type);
  return type.value ? std::optional(integers(type.value)) : std::nullopt;
}

Shape shapeOperand(const TensorType& type, int64_t rank, std::string_view what) {
  const std::optional<Ints> sizes = knownIntegers(type, rank, what);
  if (!sizes) return Shape(rank, kDynamic);
  verify(std::ranges::all_of(*sizes, [](int64_t size) { return size >= 0; }), what, " ", *sizes,
         " has a negative size");
  return *sizes;
}

Shape outputShape(const TensorType& operand) {
  verifyRank(operand, 1, "the output shape");
  verify(operand.shape[0] != kDynamic && operand.shape[0] <= tensorLimits().rank, "the output shape ", operand,
         " must have a static length that a rank can have");
  return shapeOperand(operand, operand.shape[0], "the output shape");
}

Tensor constantValue(ir::Value value) {
  const ir::Op op = value.definingOp();
  return op && mnemonic(op) == "constant" ? op.attribute("value").as<Tensor>() : Tensor();
}

std::string_view mnemonic(ir::Op op) {
  const std::string_view dialect = op.dialect();
  return dialect == "stablehlo" || dialect == "mhlo" ? op.name().substr(dialect.size() + 1) : "";
}

const Shape& staticResultShape(const OpView& op, size_t index) {
  const Type& type = op.resultType(index);
  verify(isStatic(type.shape), "the result must have a static shape, got ", type);
  return *type.shape;
}

bool compatibleElements(ElementType a, ElementType b) {
  if (a == b || !a.is(kQuantized) || !b.is(kQuantized)) return a == b;
  const Quantization& x = a.quantization();
  const Quantization& y = b.quantization();
  return x.storage == y.storage && x.expressed == y.expressed && x.min == y.min && x.max == y.max;
}

bool compatibleTypes(const Type& a, const Type& b) {
  return a.form == b.form && compatibleElements(a.element, b.element) && compatible(a.shape, b.shape) &&
         std::ranges::equal(a.members, b.members, compatibleTypes);
}

Shape mergeShapes(const Shape& a, const Shape& b, std::string_view what) {
  if (!compatible(a, b)) invalid(what, " must have one shape, got ", shapeText(a), " and ", shapeText(b));
  Shape merged = a;
  for (size_t axis = 0; axis < a.size(); ++axis) merged[axis] = std::max(a[axis], b[axis]);
  return merged;
}

Shape mergeShapes(std::span<const TensorType> types, std::string_view what) {
  verify(!types.empty(), what, " are missing");
  Shape merged = types[0].shape;
  for (const TensorType& type : types.subspan(1)) merged = mergeShapes(merged, type.shape, what);
  return merged;
}

void verifyElements(const TensorType& type, TypeSet allowed, std::string_view what) {
  verify(type.element.is(allowed), what, " cannot have elements of type ", type.element);
}

void verifyCompatibleElements(ElementType a, ElementType b, std::string_view what) {
  verify(compatibleElements(a, b), what, " must have one element type, got ", a, " and ", b);
}

void verifyRank(const TensorType& type, int64_t rank, std::string_view what) {
  verify(type.rank() == rank, what, " must have rank ", rank, ", got ", type);
}

void verifyAxis(int64_t axis, int64_t rank, std::string_view what) {
  verify(axis >= 0 && axis < rank, what, " is ", axis, ", which is not in [0, ", rank, ")");
}

void verifyLength(std::span<const int64_t> values, int64_t count, std::string_view what) {
  verify(std::ssize(values) == count, what, " ", values, " must have the length ", count);
}

void verifyPositive(std::span<const int64_t> values, std::string_view what) {
  verify(std::ranges::all_of(values, [](int64_t value) { return value > 0; }), what, " ", values, " must be positive");
}

void verifyTypes(std::span<const Type* const> got, std::span<const Type* const> wanted, std::string_view what) {
  verify(got.size() == wanted.size(), what, " must number ", wanted.size(), ", got ", got.size());
  for (size_t i = 0; i < got.size(); ++i) {
    verify(compatibleTypes(*got[i], *wanted[i]), what, " must have ", *wanted[i], " at position ", i, ", got ",
           *got[i]);
  }
}

std::vector<const Type*> operandTypes(const OpView& op) {
  std::vector<const Type*> types(op.operandCount());
  for (size_t i = 0; i < types.size(); ++i) types[i] = &op.operandType(i);
  return types;
}

std::vector<const Type*> resultTypes(const OpView& op) {
  std::vector<const Type*> types(op.resultCount());
  for (size_t i = 0; i < types.size(); ++i) types[i] = &op.resultType(i);
  return types;
}

std::vector<const Type*> memberTypes(const Type& tuple) {
  verify(tuple.element == dtype::tuple, "expected a tuple, got ", tuple);
  std::vector<const Type*> types;
  for (const Type& member : tuple.members) types.push_back(&member);
  return types;
}

ElementType verifyScalarFunction(const Routine& region, std::span<const ElementType> arguments, std::string_view role) {
  region.verifySignature(role, arguments.size(), 1);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Type& type = *region.argumentTypes()[i];
    verify(isScalarTensor(type) && compatibleElements(type.element, arguments[i]), "argument ", i, " of ", role,
           " must be ", TensorType{arguments[i], {}}, ", got ", type);
  }
  const Type& result = *region.resultTypes()[0];
  verify(isScalarTensor(result), role, " must return a tensor of rank 0, got ", result);
  return result.element;
}

std::vector<ElementType> verifyReducer(const Routine& body, std::span<const ElementType> inputs) {
  body.verifySignature("the body", 2 * inputs.size(), inputs.size());
  const std::vector<const Type*> results = body.resultTypes();
  std::vector<ElementType> elements;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Type& result = *results[i];
    verify(isScalarTensor(result), "the body must return tensors of rank 0, got ", result);
    for (const size_t argument : {i, i + inputs.size()}) {
      verify(compatibleTypes(*body.argumentTypes()[argument], result), "argument ", argument, " of the body is ",
             *body.argumentTypes()[argument], ", but its result ", i, " is ", result);
    }
    verify(isPromotable(inputs[i], result.element), "the body works in ", result.element, ", to which ", inputs[i],
           " does not widen");
    elements.push_back(result.element);
  }
  return elements;
}

}  // namespace assay::hlo
