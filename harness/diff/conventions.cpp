#include "harness/diff/conventions.h"

#include <algorithm>
#include <set>

#include "interpreter/exec/verify.h"
#include "interpreter/exec/writers.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

using Kind = ir::Output::Kind;

constexpr int kDeepestCall = 16;

bool isBuffer(const Type& type) { return type.form == Type::Form::buffer; }
bool isShaped(const Type& type) { return isBuffer(type) || type.form == Type::Form::tensor; }

bool fits(const Type& a, const Type& b) {
  return a.element == b.element && isShaped(a) == isShaped(b) && compatible(a.shape, b.shape);
}

std::vector<ir::Value> argumentsOf(ir::Function function) { return function.regions()[0].blocks()[0].arguments(); }

ir::Value returnedBy(ir::Function function, size_t result) {
  const ir::Op last = function.regions()[0].blocks().back().ops().back();
  return last.successors().empty() && result < last.operands().size() ? last.operands()[result] : ir::Value();
}

// The argument that a result is an update of. An op's destinations are its last operands.
std::optional<size_t> destinationOf(ir::Function function, size_t result, int depth = 0) {
  ir::Value value = returnedBy(function, result);
  while (value && value.definingOp()) {
    const ir::Op op = value.definingOp();
    std::vector<ir::Value> operands = op.operands();
    if (const ir::Function callee = calleeOf(op); callee && callee.hasBody()) {
      const auto inner = depth < kDeepestCall ? destinationOf(callee, value.position(), depth + 1) : std::nullopt;
      value = inner ? operands.at(*inner) : ir::Value();
      continue;
    }
    operands.resize(operands.size() - std::min(operands.size(), op.results().size() - value.position() - 1));
    std::erase_if(operands, [&](ir::Value operand) { return !fits(operand.type(), value.type()); });
    value = operands.empty() ? ir::Value() : operands.back();
  }
  if (!value || value.block() != function.regions()[0].blocks()[0]) return std::nullopt;
  return value.position();
}

class Alignment {
 public:
  Alignment(ir::Function before, ir::Function after)
      : before_(before), after_(after), arguments_(argumentsOf(after)), inputs_(before.argumentTypes().size()) {}

  // Where AFTER leaves each of BEFORE's results. Nothing if that cannot be told.
  std::optional<std::vector<ir::Output>> outputs() const {
    const std::vector<const Type*> wanted = before_.resultTypes();
    const std::vector<const Type*> results = after_.resultTypes();
    if (arguments_.size() < inputs_ || wanted.size() < results.size() + arguments_.size() - inputs_)
      return std::nullopt;
    size_t dropped = wanted.size() - results.size() - (arguments_.size() - inputs_);
    size_t result = 0;
    size_t parameter = inputs_;
    std::vector<ir::Output> outputs;
    for (const Type* type : wanted) {
      const bool isParameter = parameter < arguments_.size() && holds(parameter, *type) && typeAt(parameter).shape;
      const bool isResult = result < results.size() && fits(*type, *results[result]);
      const std::optional<size_t> argument =
          dropped > 0 ? argumentHolding(outputs.size(), !isParameter && !isResult) : std::nullopt;
      if (!argument && !isParameter && !isResult) return std::nullopt;
      dropped -= argument ? 1 : 0;
      outputs.push_back(argument      ? ir::Output{Kind::argument, *argument}
                        : isParameter ? ir::Output{Kind::outParameter, parameter++}
                                      : ir::Output{Kind::result, result++});
    }
    return outputs;
  }

 private:
  const Type& typeAt(size_t position) const { return arguments_[position].type(); }
  bool holds(size_t position, const Type& type) const {
    return isBuffer(typeAt(position)) && fits(type, typeAt(position));
  }
  bool isWritten(size_t position) const { return mayWrite(builtinOps(), after_, arguments_[position]); }

  // Where the result can be nowhere else, the one argument that could hold it will do.
  std::optional<size_t> argumentHolding(size_t result, bool isNowhereElse) const {
    const Type& type = *before_.resultTypes()[result];
    const std::optional<size_t> destination = destinationOf(before_, result);
    const bool isHeld = destination && holds(*destination, type);
    if (isHeld && (isWritten(*destination) || !returnedBy(before_, result).definingOp())) return destination;
    if (!isNowhereElse) return std::nullopt;
    std::vector<size_t> candidates;
    for (size_t position = 0; position < inputs_; ++position) {
      if (holds(position, type) && isWritten(position)) candidates.push_back(position);
    }
    if (candidates.size() == 1) return candidates[0];
    return isHeld && candidates.empty() ? destination : std::nullopt;
  }

  ir::Function before_;
  ir::Function after_;
  std::vector<ir::Value> arguments_;  // AFTER's
  size_t inputs_;
};

bool takesBuffers(ir::Function function) {
  return std::ranges::any_of(function.argumentTypes(), [](const Type* type) { return isBuffer(*type); });
}

}  // namespace

ir::Function Conventions::aligned(ir::Function before, ir::Function after) {
  if (after.resultTypes().size() >= before.resultTypes().size() || !takesBuffers(after)) return after;
  const auto [known, isNew] = aligned_.try_emplace({before.impl(), after.impl()}, after);
  if (!isNew) return known->second;
  Verifier verifier(builtinOps());
  if (verifier.faultOf(before) || verifier.faultOf(after)) return after;
  if (const std::optional<std::vector<ir::Output>> outputs = Alignment(before, after).outputs())
    known->second = copies_.emplace_back(ir::withOutputs(after, *outputs)).function;
  return known->second;
}

const Conventions::Exposure& Conventions::exposed(ir::Function function) {
  const auto [known, isNew] = exposed_.try_emplace(function.impl(), Exposure{function});
  Exposure& exposure = known->second;
  if (!isNew) return exposure;
  for (const ir::Value argument : argumentsOf(function)) {
    if (isBuffer(argument.type()) && mayWrite(builtinOps(), function, argument))
      exposure.added.push_back({Kind::argument, argument.position()});
  }
  std::set<std::string> globals;
  for (const ir::Op namer : namersOfWritten(builtinOps(), function)) {
    if (factsOf(namer).is(Fact::buffer)) globals.insert(namer.attribute("name").as<std::string>());
  }
  for (const std::string& name : globals) exposure.added.push_back({.kind = Kind::global, .name = name});
  if (!exposure.added.empty())
    exposure.function = copies_.emplace_back(ir::withOutputs(function, resultsAnd(function, exposure.added))).function;
  return exposure;
}

std::vector<std::pair<ir::Op, Tensor>> sizesOfOutParameters(ir::Function aligned, const Tensors& results) {
  std::vector<std::pair<ir::Op, Tensor>> presets;
  const std::vector<const Type*> types = aligned.resultTypes();
  for (size_t i = 0; i < std::min(results.size(), types.size()); ++i) {
    if (const ir::Op sizes = isBuffer(*types[i]) ? ir::sizesOfOutput(aligned, i) : ir::Op()) {
      Shape shape = results[i].shape();
      shape.resize(types[i]->shape->size());
      presets.emplace_back(sizes, fromVector(dtype::index, shape));
    }
  }
  return presets;
}

}  // namespace assay
