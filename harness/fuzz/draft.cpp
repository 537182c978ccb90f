#include "harness/fuzz/draft.h"

#include <algorithm>
#include <cmath>

#include "harness/fuzz/dialect.h"
#include "harness/fuzz/probe.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace {

std::vector<int> numbersOf(const Values& values) {
  std::vector<int> numbers;
  for (const Value& value : values) numbers.push_back(value.number);
  return numbers;
}

std::vector<ir::ValueSketch> sketchesOf(const Values& values) {
  std::vector<ir::ValueSketch> sketches;
  for (const Value& value : values) sketches.push_back({value.number, value.type()});
  return sketches;
}

Tensor splat(const Value& like, double number) {
  return fromVector(like.element, like.shape, std::vector(elementCount(like.shape), number));
}

}  // namespace

bool suitsSteps(const Value& value) { return !value.declared && value.element.is(kNumeric | kBoolean); }

ir::TypeSketch Value::type() const {
  if (declared) return *declared;
  Shape extents = shape;
  if (dynamic && !extents.empty()) extents[0] = kDynamic;
  return {.element = element, .shape = extents, .form = form};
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
  std::erase_if(fitting, [&](const Value& value) {
    return value.element != like.element || value.shape != like.shape || value.form != like.form;
  });
  if (!fitting.empty() && random_->chance(0.35)) return random_->pick(fitting);
  return random_->chance(0.4) ? argument(like) : constant(like);
}

Value Draft::argument(Value like) {
  const Tensor input = drawn(like.element, like.shape);
  return argumentOf(input, std::move(like));
}

Value Draft::argumentOf(const Tensor& input, Value like) {
  if (std::ranges::any_of(blocks_, &Block::isIsolated)) return constantOf(input, like.form);
  Value value = numbered(std::move(like));
  value.sample = input;
  if (suitsSteps(value)) blocks_[0].usable.push_back(value);
  blocks_[0].region.arguments.push_back({value.number, value.type()});
  inputs_.push_back({{"assay.input", input}});
  return value;
}

Value Draft::constant(const Value& like) {
  if (random_->chance(0.4)) {
    const double number = random_->pick({0, 0, 1, 1, -1, 2});
    return filled(*this, like, like.element.is(kUnsigned) ? std::abs(number) : number);
  }
  return constantOf(random_->chance(0.2) ? splat(like, drawnNumber(like.element)) : drawn(like.element, like.shape),
                    like.form);
}

Value Draft::constantOf(const Tensor& tensor, Type::Form form) {
  need(form != Type::Form::buffer);
  Value value = numbered({.element = tensor.type(), .shape = tensor.shape(), .sample = tensor, .form = form});
  ir::NamedAttribute held{dialect_->constantAttribute, tensor};
  if (form != Type::Form::tensor) held.value = ir::Typed{tensor, value.type()};
  append({dialect_->constantOp, {}, sketchesOf({value}), {std::move(held)}});
  return value;
}

Tensor Draft::drawn(ElementType type, const Shape& shape) const {
  if (type.is(kInteger)) {
    Ints numbers(elementCount(shape));
    // Rules about overflow go wrong only far from zero.
    if (dialect_->isUpstream && type != dtype::index && random_->chance(0.25)) {
      for (int64_t& number : numbers) number = static_cast<int64_t>(random_->bits()) >> (64 - type.bits());
      return fromVector(type, shape, numbers);
    }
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

Value Draft::emit(std::string_view op, const Values& operands, Value result, ir::Attributes attributes,
                  ir::Regions regions) {
  return emitAll(op, operands, {std::move(result)}, std::move(attributes), std::move(regions))[0];
}

Values Draft::emitAll(std::string_view op, const Values& operands, Values results, ir::Attributes attributes,
                      ir::Regions regions) {
  for (Value& result : results) result.sample = {};
  return write({std::string(op), {}, {}, std::move(attributes), std::move(regions)}, operands, std::move(results));
}

Value Draft::apply(std::string_view op, const Values& operands, ir::Attributes attributes, ElementType element,
                   ir::Regions regions) {
  if (element == dtype::none) element = operands.at(0).element;
  return applyAll(op, operands, {ir::TypeSketch{element}}, std::move(attributes), std::move(regions))[0];
}

Values Draft::applyAll(std::string_view op, const Values& operands, const std::vector<ir::TypeSketch>& resultTypes,
                       ir::Attributes attributes, ir::Regions regions) {
  ir::OpSketch sketch{std::string(op), {}, {}, std::move(attributes), std::move(regions)};
  Tensors inputs;
  for (const Value& operand : operands) inputs.push_back(operand.sample ? operand.sample : splat(operand, 1));
  const bool dynamic = std::ranges::any_of(operands, [](const Value& x) { return x.dynamic && x.rank() > 0; });
  Values results;
  for (const Tensor& result : runAlone(sketch, inputs, resultTypes, others_.origin))
    results.push_back({result.type(), result.shape(), dynamic && result.rank() > 0, -1, result});
  return write(std::move(sketch), operands, std::move(results));
}

void Draft::keep(const Value& value) {
  if (std::ranges::count(kept_, value.number, &Value::number) == 0) kept_.push_back(value);
  std::erase_if(unused_, [&](const Value& other) { return other.number == value.number; });
}

Values Draft::open(Values arguments) {
  blocks_.emplace_back();
  for (Value& argument : arguments) argument = numbered(argument);
  blocks_.back().region.arguments = sketchesOf(arguments);
  std::copy_if(arguments.rbegin(), arguments.rend(), std::back_inserter(blocks_.back().usable), suitsSteps);
  return arguments;
}

Values Draft::openIsolated(Values arguments) {
  arguments = open(std::move(arguments));
  blocks_.back().isIsolated = true;
  return arguments;
}

ir::RegionSketch Draft::closeRegion(std::string_view terminator, const Values& results, ir::Regions ofTerminator) {
  append({.name = std::string(terminator), .operands = numbersOf(results), .regions = std::move(ofTerminator)});
  ir::RegionSketch region = std::move(blocks_.back().region);
  blocks_.pop_back();
  return region;
}

ir::Symbol Draft::closeFunction(const Values& results) {
  ir::Symbol symbol;
  do symbol.name = concat("block", numbers_++);
  while (others_.origin && others_.origin.lookup(symbol.name));  // a generated program may be mutated
  others_.members.emplace_back(
      ir::FunctionSketch{symbol.name, true, std::move(blocks_.back().region), numbersOf(results)});
  blocks_.pop_back();
  return symbol;
}

ir::Module Draft::build() const {
  Values results = kept_;
  results.insert(results.end(), unused_.begin(), unused_.end());
  ir::ModuleSketch module = others_;
  module.members.emplace(
      module.members.begin(),
      ir::FunctionSketch{"main", false, blocks_[0].region,
                         numbersOf(results.empty() && !dialect_->isUpstream ? blocks_[0].usable : results), inputs_});
  return ir::buildModule(module);
}

Value Draft::numbered(Value value) {
  value.number = numbers_++;
  return value;
}

void Draft::append(ir::OpSketch op) {
  blocks_.back().region.ops.push_back(std::make_shared<ir::OpSketch>(std::move(op)));
}

Values Draft::write(ir::OpSketch op, const Values& operands, Values results) {
  for (Value& result : results) result = numbered(result);
  ++size_;
  op.operands = numbersOf(operands);
  op.results = sketchesOf(results);
  append(std::move(op));
  for (const Value& operand : operands)
    std::erase_if(unused_, [&](const Value& value) { return value.number == operand.number; });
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
  if (specials_ && !dialect_->wantsPlainValues && type.is(kReal) && random_->chance(0.1))
    return random_->pick<double>({NAN, INFINITY, -INFINITY, -0.0});
  const bool isSmall = random_->chance(0.3);
  // Sixteenths are exact in every float type of 16 bits or more.
  if (type.is(kInexact) && !isSmall) return static_cast<double>(random_->between(-64, 64)) / 16;
  const int64_t most = isSmall ? 2 : random_->pick({9, 9, 127});
  return static_cast<double>(random_->between(type.is(kUnsigned) ? 0 : -most, most));
}

}  // namespace assay::fuzz
