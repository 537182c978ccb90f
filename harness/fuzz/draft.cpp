#include "harness/fuzz/draft.h"

#include <algorithm>
#include <cmath>

#include "harness/fuzz/dialect.h"
#include "harness/fuzz/probe.h"
#include "interpreter/read/literal.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/literal.h"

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
                namesOf(results), results.empty() ? "" : " : ", typesOf(results), "\n}\n");
}

Tensor splat(const Value& like, double number) {
  return fromVector(like.element, like.shape, std::vector(elementCount(like.shape), number));
}

}  // namespace

bool suitsSteps(const Value& value) { return value.declared.empty() && value.element.is(kNumeric | kBoolean); }

std::string Value::type() const {
  if (!declared.empty()) return declared;
  Shape extents = shape;
  if (dynamic && !extents.empty()) extents[0] = kDynamic;
  return tensorTypeText(extents, element.name());
}

std::string listText(const Ints& numbers) {
  return joined(numbers, [](int64_t number) { return number; });
}

Value Draft::pick() const {
  const Values values = visible();
  if (values.empty()) unsupported("there is no value to go on from");
  return random_->chance(0.7) ? values.back() : random_->pick(values);
}

Value Draft::latest(const Value& like) const {
  const Values& values = blocks_.back().usable;
  const auto found = std::find_if(values.rbegin(), values.rend(), [&](const Value& value) {
    return value.shape == like.shape && value.type() == like.type();
  });
  return found == values.rend() ? like : *found;
}

Value Draft::partner(const Value& like) {
  Values fitting = visible();
  std::erase_if(fitting,
                [&](const Value& value) { return value.element != like.element || value.shape != like.shape; });
  if (!fitting.empty() && random_->chance(0.35)) return random_->pick(fitting);
  return random_->chance(0.4) ? argument(like) : constant(like);
}

Value Draft::argument(Value like) {
  const Tensor input = drawn(like.element, like.shape);
  return argumentOf(input, std::move(like));
}

Value Draft::argumentOf(const Tensor& input, Value like) {
  if (std::ranges::any_of(blocks_, &Block::isIsolated)) return constantOf(input);
  Value value = named(std::move(like));
  value.sample = input;
  if (suitsSteps(value)) blocks_[0].usable.push_back(value);
  arguments_ +=
      concat(arguments_.empty() ? "" : ",\n    ", declarationsOf({value}), " {assay.input = ", literalText(input), "}");
  return value;
}

Value Draft::constant(const Value& like) {
  if (random_->chance(0.4)) {
    const double number = random_->pick({0, 0, 1, 1, -1, 2});
    return constantOf(splat(like, like.element.is(kUnsigned) ? std::abs(number) : number));
  }
  return constantOf(random_->chance(0.2) ? splat(like, drawnNumber(like.element)) : drawn(like.element, like.shape));
}

Value Draft::constant(const Value& like, std::string_view elements) {
  return constantOf(ir::parseLiteral(concat("dense<", elements, "> : ", Value{like.element, like.shape}.type())));
}

Value Draft::constantOf(const Tensor& tensor) {
  Value value = named({tensor.type(), tensor.shape()});
  value.sample = tensor;
  blocks_.back().ops += concat("  ", value.name, " = \"", dialect_->constantOp, "\"() {value = ", literalText(tensor),
                               "} : () -> ", value.type(), "\n");
  return value;
}

Tensor Draft::drawn(ElementType type, const Shape& shape) const {
  if (type.is(kInteger)) {
    Ints numbers(elementCount(shape));
    const bool hasLimits = random_->chance(0.25);
    for (int64_t& number : numbers) {
      const Ints limits{type.lowestInteger(), static_cast<int64_t>(type.highestInteger())};
      number = hasLimits && random_->chance(0.2) ? random_->pick(limits) : std::llround(drawnNumber(type));
    }
    return fromVector(type, shape, numbers);
  }
  // Many functions are defined only for positive numbers, or between -1 and 1. Tenths need every bit of a type.
  const bool isPositive = random_->chance(0.2);
  const double scale = type.is(kInexact) && random_->chance(0.25) ? random_->pick({0.125, 0.1}) : 1;
  std::vector<Complex128> numbers(elementCount(shape));
  for (Complex128& number : numbers) {
    const double real = drawnNumber(type) * scale;
    number = {isPositive && type.is(kInexact) ? std::abs(real) + 0.125 : real,
              type.is(kComplex) ? drawnNumber(type) : 0};
  }
  return fromVector(type, shape, numbers);
}

Value Draft::emit(std::string_view op, const Values& operands, Value result, std::string_view extra) {
  return emitAll(op, operands, {std::move(result)}, extra)[0];
}

Values Draft::emitAll(std::string_view op, const Values& operands, Values results, std::string_view extra) {
  for (Value& result : results) result.sample = {};
  return write(op, operands, std::move(results), extra);
}

Value Draft::apply(std::string_view op, const Values& operands, std::string_view extra, ElementType element) {
  if (element == dtype::none) element = operands.at(0).element;
  return applyAll(op, operands, {tensorTypeText(std::nullopt, element.name())}, extra)[0];
}

Values Draft::applyAll(std::string_view op, const Values& operands, const std::vector<std::string>& resultTypes,
                       std::string_view extra) {
  Tensors inputs;
  for (const Value& operand : operands) inputs.push_back(operand.sample ? operand.sample : splat(operand, 1));
  const bool dynamic = std::ranges::any_of(operands, [](const Value& x) { return x.dynamic && x.rank() > 0; });
  Values results;
  for (const Tensor& result : runAlone(op, inputs, resultTypes, extra))
    results.push_back({result.type(), result.shape(), dynamic && result.rank() > 0, "", result});
  return write(op, operands, std::move(results), extra);
}

void Draft::keep(const Value& value) {
  if (std::ranges::count(kept_, value.name, &Value::name) == 0) kept_.push_back(value);
  std::erase_if(unused_, [&](const Value& other) { return other.name == value.name; });
}

Values Draft::open(Values arguments) {
  blocks_.emplace_back();
  for (Value& argument : arguments) argument = named(argument);
  blocks_.back().arguments = arguments;
  std::copy_if(arguments.rbegin(), arguments.rend(), std::back_inserter(blocks_.back().usable), suitsSteps);
  return arguments;
}

Values Draft::openIsolated(Values arguments) {
  arguments = open(std::move(arguments));
  blocks_.back().isIsolated = true;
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
  std::string symbol = concat("@block", names_++);
  functions_ +=
      functionText("private " + symbol, declarationsOf(blocks_.back().arguments), blocks_.back().ops, results);
  blocks_.pop_back();
  return symbol;
}

std::string Draft::text() const {
  Values results = kept_;
  results.insert(results.end(), unused_.begin(), unused_.end());
  return functionText("@main", arguments_, blocks_[0].ops, results.empty() ? blocks_[0].usable : results) + functions_;
}

Value Draft::named(Value value) {
  value.name = concat("%v", names_++);
  return value;
}

Values Draft::write(std::string_view op, const Values& operands, Values results, std::string_view extra) {
  for (Value& result : results) result = named(result);
  ++size_;
  blocks_.back().ops +=
      concat("  ", namesOf(results), results.empty() ? "\"" : " = \"", op, "\"(", namesOf(operands), ") ", extra,
             extra.empty() ? "" : " ", ": (", typesOf(operands), ") -> (", typesOf(results), ")\n");
  for (const Value& operand : operands)
    std::erase_if(unused_, [&](const Value& value) { return value.name == operand.name; });
  // The first result becomes the latest value.
  std::copy_if(results.rbegin(), results.rend(), std::back_inserter(blocks_.back().usable), suitsSteps);
  if (depth() == 0) std::ranges::copy_if(results, std::back_inserter(unused_), suitsSteps);
  return results;
}

Values Draft::visible() const {
  Values values;
  for (const Block& block : blocks_) {
    if (block.isIsolated) values.clear();
    values.insert(values.end(), block.usable.begin(), block.usable.end());
  }
  return values;
}

double Draft::drawnNumber(ElementType type) const {
  if (type.is(kBoolean)) return static_cast<double>(random_->between(0, 1));
  if (specials_ && type.is(kReal) && random_->chance(0.1))
    return random_->pick<double>({NAN, INFINITY, -INFINITY, -0.0});
  const bool isSmall = random_->chance(0.3);
  // Sixteenths are exact in every float type of 16 bits or more.
  if (type.is(kInexact) && !isSmall) return static_cast<double>(random_->between(-64, 64)) / 16;
  const int64_t most = isSmall ? 2 : random_->pick({9, 9, 127});
  return static_cast<double>(random_->between(type.is(kUnsigned) ? 0 : -most, most));
}

}  // namespace assay::fuzz
