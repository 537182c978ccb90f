#include "harness/tests/spoiled_op.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/IRMapping.h>
#include <re2/re2.h>

#include "harness/inputs/values.h"
#include "interpreter/ir/bridge.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

constexpr std::array kIntegers{"0",
                               "-1",
                               "1",
                               "2",
                               "-3",
                               "7",
                               "64",
                               "2147483647",
                               "-2147483648",
                               "4294967296",
                               "9223372036854775807",
                               "-9223372036854775808"};
constexpr std::array kAttributes{"true",
                                 "false",
                                 "unit",
                                 "-1",
                                 "0.0",
                                 "-1.0e300",
                                 "0x7FF8000000000000 : f64",
                                 "\"\"",
                                 "\"SAME\"",
                                 "[]",
                                 "[1, 1]",
                                 "[[]]",
                                 "array<i64>",
                                 "array<i64: 0, 0, 0>",
                                 "{}",
                                 "i1",
                                 "dense<> : tensor<0xi64>",
                                 "dense<1> : tensor<2x2xi32>",
                                 "@absent",
                                 "#tf_type.shape<*>"};
constexpr std::array kTypes{"tensor<*xf32>",
                            "tensor<*xi1>",
                            "tensor<0xi64>",
                            "tensor<?x?xf16>",
                            "tensor<i32>",
                            "index",
                            "none",
                            "tuple<>",
                            "tensor<!tf_type.resource>",
                            "tensor<*x!tf_type.string>",
                            "tensor<!tf_type.variant>",
                            "tensor<*xcomplex<f32>>",
                            "tensor<4294967296x4294967296xi8>",
                            "tensor<*x!quant.uniform<i8:f32, 1.0e-30:127>>",
                            "tensor<*x!quant.uniform<i8:f32:9, {1.0, 2.0, 3.0}>>"};

Shape spoiledShape(Shape shape, Random& random) {
  const int64_t change = random.between(0, 4);
  if (change == 0) shape.push_back(random.between(0, 2));
  if (change == 1 && !shape.empty()) shape.pop_back();
  if (change == 2) shape.clear();
  if (change > 2 && !shape.empty()) shape[random.bits() % shape.size()] = random.between(0, 3);
  return shape;
}

// One integer of the text is made extreme, left out or given twice.
std::string withSpoiledInteger(std::string text, Random& random) {
  static const RE2 kInteger(R"([\[<(\s](-?\d+)(?:[\]>)\s]|,))");
  text.insert(0, " ");
  std::vector<re2::StringPiece> integers;
  for (re2::StringPiece rest(text), found; RE2::PartialMatch(rest, kInteger, &found);) {
    integers.push_back(found);
    rest.remove_prefix(found.end() - rest.begin());
  }
  if (integers.empty()) return random.pick(kAttributes);
  const re2::StringPiece chosen = random.pick(integers);
  const size_t at = chosen.data() - text.data();
  if (random.chance(0.7)) return text.replace(at, chosen.size(), random.pick(kIntegers));
  if (*chosen.end() == ',' && random.chance(0.5)) return text.erase(at, chosen.size() + 1);
  return text.insert(at, chosen.as_string() + ", ");
}

}  // namespace

Tensor spoiled(const Tensor& value, Random& random) {
  if (value.type().storage() == Storage::handle || value.type().is(kOpaque)) return value;
  const int64_t change = random.between(0, 7);
  const ElementType other = random.pick({dtype::i1, dtype::i8, dtype::i64, dtype::f16, dtype::c64, dtype::string});
  return drawTensor(change == 5 ? other : value.type(),
                    change < 5 ? spoiledShape(value.shape(), random) : value.shape(),
                    random.pick({Flavor::ordinary, Flavor::special}), random);
}

class SpoiledOp::State {
 public:
  State(mlir::Operation* original, Random& random)
      : original_(original),
        context_(original->getContext()),
        random_(random),
        plan_(original->getLoc(), original->getName()) {
    plan_.addOperands(original->getOperands());
    plan_.addTypes(original->getResultTypes());
    plan_.addSuccessors(original->getSuccessors());
    for (const ir::Attribute& attribute : ir::Op(original).attributes())
      plan_.attributes.set(attribute.name(), ir::unwrap(attribute));
    mlir::IRMapping mapping;
    for (mlir::Region& region : original->getRegions()) region.cloneInto(plan_.addRegion(), mapping);
    do spoil();
    while (random.chance(0.25));

    copy = mlir::Operation::create(plan_);
    original->getBlock()->getOperations().insert(original->getIterator(), copy);
    for (mlir::OpResult result : original->getResults()) {
      const size_t number = result.getResultNumber();
      const mlir::Value standIn = number < copy->getNumResults() ? copy->getResult(number) : constant(result.getType());
      for (mlir::OpOperand& use : result.getUses()) uses_.emplace_back(&use, result);
      result.replaceAllUsesWith(standIn);
    }
    // The kernels of MLIR's own ops rely on its verifiers, which every program from a file goes through.
    if (original->isRegistered()) ir::ModuleData::of(context_).verified.clear();
    original->remove();
    ir::ModuleData::of(context_).symbols.clear();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    copy->getBlock()->getOperations().insert(copy->getIterator(), original_);
    for (const auto& [use, value] : uses_) use->set(value);
    copy->dropAllReferences();
    copy->erase();
    for (mlir::Operation* op : constants_) op->erase();
    ir::ModuleData::of(context_).symbols.clear();
  }

  mlir::Operation* copy = nullptr;

 private:
  template <class List>
  auto anyOf(List& list) {
    return list.begin() + random_.bits() % (list.end() - list.begin());
  }

  mlir::Type anyType() { return mlir::parseType(random_.pick(kTypes), context_); }

  // A new value at the start of the function, like one of this type but spoiled.
  mlir::Value constant(mlir::Type like) {
    const Type& type = ir::decodeType(like);
    const bool isNumeric = type.element.is(kBoolean | kNumeric);
    const bool isSmall =
        isStatic(type.shape) && std::ranges::all_of(*type.shape, [](int64_t size) { return size < 16; });
    const Tensor value =
        spoiled(Tensor(isNumeric ? type.element : dtype::i32, isSmall ? *type.shape : Shape{2}), random_);
    const auto elements = mlir::cast<mlir::TypedAttr>(mlir::parseAttribute(literalText(value), context_));
    mlir::OperationState state(original_->getLoc(), "tf.Const");
    state.addAttribute("value", elements);
    state.addTypes(elements.getType());
    mlir::Operation* top = original_;
    while (!ir::Op(top).name().ends_with(".func")) top = top->getParentOp();
    top->getRegion(0).front().push_front(constants_.emplace_back(mlir::Operation::create(state)));
    return constants_.back()->getResult(0);
  }

  void spoil() {
    const int64_t part = random_.between(0, 9);
    if (part < 4 && !plan_.attributes.empty()) return spoilAttribute();
    if (part == 4 && !plan_.regions.empty()) return spoilRegion();
    if (part == 5 || part == 6) return spoilResults();
    spoilOperands();
  }

  void spoilOperands() {
    auto& operands = plan_.operands;
    const int64_t change = operands.empty() ? 0 : random_.between(0, 7);
    if (change == 0) operands.push_back(constant(anyType()));
    if (change == 1) operands.erase(anyOf(operands));
    if (change == 2) operands.resize(random_.bits() % operands.size());
    if (change == 3) std::iter_swap(anyOf(operands), operands.begin());
    if (change < 4) return;
    mlir::Value& operand = *anyOf(operands);
    operand = constant(operand.getType());
  }

  void spoilResults() {
    auto& types = plan_.types;
    const int64_t change = types.empty() ? 0 : random_.between(0, 5);
    if (change == 0) types.push_back(anyType());
    if (change == 1) types.erase(anyOf(types));
    if (change < 2) return;
    mlir::Type& type = *anyOf(types);
    const auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type);
    type = tensor && change > 3 ? tensor.clone(spoiledShape(tensor.getShape().vec(), random_)) : anyType();
  }

  void spoilAttribute() {
    const mlir::NamedAttribute attribute = *anyOf(plan_.attributes);
    const int64_t change = random_.between(0, 5);
    const std::string text =
        change < 2 ? random_.pick(kAttributes) : withSpoiledInteger(ir::printed(attribute.getValue()), random_);
    const mlir::Attribute value = change == 0 ? nullptr : mlir::parseAttribute(text, context_);
    if (value) {
      plan_.attributes.set(attribute.getName(), value);
    } else {
      plan_.attributes.erase(attribute.getName());
    }
  }

  void spoilRegion() {
    mlir::Region& region = **anyOf(plan_.regions);
    const int64_t change = region.empty() ? 0 : random_.between(0, 2);
    if (change == 0) plan_.regions.pop_back();
    if (change == 1) region.addArgument(anyType(), original_->getLoc());
    if (change == 2) std::iter_swap(anyOf(plan_.regions), plan_.regions.begin());
  }

  mlir::Operation* original_;
  mlir::MLIRContext* context_;
  Random& random_;
  mlir::OperationState plan_;
  std::vector<mlir::Operation*> constants_;
  std::vector<std::pair<mlir::OpOperand*, mlir::Value>> uses_;  // of the original's results
};

SpoiledOp::SpoiledOp(ir::Op original, Random& random) : state_(std::make_unique<State>(ir::unwrap(original), random)) {}

SpoiledOp::~SpoiledOp() = default;

ir::Op SpoiledOp::op() const { return ir::Op(state_->copy); }

}  // namespace assay
