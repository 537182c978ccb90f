#include "harness/fuzz/draft.h"

#include <algorithm>

namespace assay::fuzz {
namespace {

template <class List, class Text>
std::string joined(const List& list, Text text) {
  std::string out;
  for (const auto& item : list) out += concat(out.empty() ? "" : ", ", text(item));
  return out;
}

std::string namesOf(const Values& values) {
  return joined(values, [](const Value& value) { return value.name; });
}

std::string typesOf(const Values& values) {
  return joined(values, [](const Value& value) { return value.type(); });
}

std::string declarationsOf(const Values& values) {
  return joined(values, [](const Value& value) { return concat(value.name, ": ", value.type()); });
}

std::string functionText(std::string_view head, std::string_view arguments, std::string_view ops,
                         const Values& results) {
  return concat("func.func ", head, "(", arguments, ") -> (", typesOf(results), ") {\n", ops, "  return ",
                namesOf(results), " : ", typesOf(results), "\n}\n");
}

std::string wholeNumber(ElementType type, int64_t number) {
  if (type.is(kBoolean)) return number == 0 ? "false" : "true";
  return concat(type.is(kUnsigned) ? std::abs(number) : number, type.is(kReal) ? ".0" : "");
}

}  // namespace

std::string Value::type() const {
  Shape declared = shape;
  if (dynamic && !declared.empty()) declared[0] = kDynamic;
  return tensorTypeText(declared, element.name());
}

std::string listText(const Ints& numbers) {
  return joined(numbers, [](int64_t number) { return number; });
}

Value Draft::pick() const { return random_->chance(0.7) ? usable_.back() : random_->pick(usable_); }

Value Draft::partner(const Value& like) {
  Values fitting = usable_;
  std::erase_if(fitting,
                [&](const Value& value) { return value.element != like.element || value.shape != like.shape; });
  if (!fitting.empty() && random_->chance(0.35)) return random_->pick(fitting);
  return random_->chance(0.4) ? argument(like) : constant(like);
}

Value Draft::argument(Value like) {
  const std::string type = Value{like.element, like.shape}.type();
  const std::string input = elements(like.element, like.shape);
  usable_.push_back(named(std::move(like)));
  arguments_ += concat(arguments_.empty() ? "" : ",\n    ", declarationsOf({usable_.back()}), " {assay.input = dense<",
                       input, "> : ", type, "}");
  return usable_.back();
}

Value Draft::constant(const Value& like) {
  if (random_->chance(0.5)) return constant(like, wholeNumber(like.element, random_->pick({0, 0, 1, 1, -1, 2})));
  return constant(like, random_->chance(0.3) ? element(like.element) : elements(like.element, like.shape));
}

Value Draft::constant(const Value& like, std::string_view elements) {
  Value value = named({like.element, like.shape});
  blocks_.back().ops += concat("  ", value.name, " = \"", constantOp_, "\"() {value = dense<", elements,
                               "> : ", value.type(), "} : () -> ", value.type(), "\n");
  return value;
}

Value Draft::emit(std::string_view op, const Values& operands, Value result, std::string_view extra) {
  return emitAll(op, operands, {std::move(result)}, extra)[0];
}

Values Draft::emitAll(std::string_view op, const Values& operands, Values results, std::string_view extra) {
  for (Value& result : results) result = named(result);
  blocks_.back().ops += concat("  ", namesOf(results), " = \"", op, "\"(", namesOf(operands), ") ", extra,
                               extra.empty() ? "" : " ", ": (", typesOf(operands), ") -> (", typesOf(results), ")\n");
  for (const Value& operand : operands)
    std::erase_if(unused_, [&](const Value& value) { return value.name == operand.name; });
  if (blocks_.size() == 1) {
    usable_.push_back(results[0]);
    unused_.push_back(results[0]);
  }
  return results;
}

Values Draft::open(Values arguments) {
  for (Value& argument : arguments) argument = named(argument);
  blocks_.push_back({arguments});
  return arguments;
}

std::string Draft::closeRegion(std::string_view terminator, const Values& results) {
  const Block block = std::move(blocks_.back());
  blocks_.pop_back();
  const std::string label = block.arguments.empty() ? "" : concat("  ^bb0(", declarationsOf(block.arguments), "):\n");
  return concat("{\n", label, block.ops, "  \"", terminator, "\"(", namesOf(results), ") : (", typesOf(results),
                ") -> ()\n  }");
}

std::string Draft::closeFunction(const Values& results) {
  std::string symbol = concat("@f", names_++);
  functions_ +=
      functionText("private " + symbol, declarationsOf(blocks_.back().arguments), blocks_.back().ops, results);
  blocks_.pop_back();
  return symbol;
}

std::string Draft::text() const {
  return functionText("@main", arguments_, blocks_[0].ops, unused_.empty() ? usable_ : unused_) + functions_;
}

Value Draft::named(Value value) {
  value.name = concat("%v", names_++);
  return value;
}

std::string Draft::element(ElementType type) {
  if (type.is(kBoolean)) return wholeNumber(type, random_->between(0, 1));
  if (specials_ && type == dtype::f32 && random_->chance(0.1))
    return random_->pick({"0x7FC00000", "0x7F800000", "0xFF800000", "-0.0"});
  if (random_->chance(0.3)) return wholeNumber(type, random_->between(-2, 2));
  // Sixteenths are exact in every float type.
  if (type.is(kReal)) return std::to_string(static_cast<double>(random_->between(-64, 64)) / 16);
  if (random_->chance(0.05)) return random_->chance(0.5) ? concat(type.lowestInteger()) : concat(type.highestInteger());
  return wholeNumber(type, random_->chance(0.7) ? random_->between(-9, 9) : random_->between(-127, 127));
}

std::string Draft::elements(ElementType type, std::span<const int64_t> shape) {
  if (shape.empty()) return element(type);
  return concat("[", joined(Ints(shape[0]), [&](int64_t) { return elements(type, shape.subspan(1)); }), "]");
}

}  // namespace assay::fuzz
