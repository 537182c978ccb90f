#include "harness/fuzz/probe.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/literal.h"

namespace assay::fuzz {
namespace {

constexpr int64_t kMostSteps = 100'000;

// Moving the operands' elements, to another shape too, must move the result's in the same way.
bool isElementwise(const std::string& op, int arity, ElementType type) {
  const Ints order{4, 2, 5, 0, 3, 1};
  const auto moved = [&](const Tensor& x) {
    std::vector<Complex128> elements;
    for (const int64_t position : order) elements.push_back(elementAt<Complex128>(x, position));
    return fromVector(x.type(), {3, 2}, elements);
  };
  Tensors operands;
  Tensors movedOperands;
  for (int i = 0; i < arity; ++i) {
    std::vector<double> elements;
    for (const int64_t position : order) {
      const auto number = static_cast<double>((position + i) % (type.is(kBoolean) ? 2 : 6));
      elements.push_back(type.is(kBoolean) ? number : (number + 1) / (type.is(kInexact) ? 8 : 1));
    }
    operands.push_back(fromVector(type, {2, 3}, elements));
    movedOperands.push_back(moved(operands.back()));
  }
  const std::vector declared{ir::TypeSketch{type}};
  try {
    const Tensor result = runAlone({op}, operands, declared)[0];
    if (result.unspecified() || !result.type().is(kNumeric | kBoolean) || result.shape() != Shape{2, 3}) return false;
    const Tensor other = runAlone({op}, movedOperands, declared)[0];
    return other.shape() == Shape{3, 2} && literalText(other) == literalText(moved(result));
  } catch (const Error& error) {
    if (error.kind != ErrorKind::unsupported) throw;
    return false;
  }
}

}  // namespace

Tensors runAlone(ir::OpSketch op, const Tensors& operands, const std::vector<ir::TypeSketch>& resultTypes,
                 ir::Op origin) {
  ir::FunctionSketch entry{"main"};
  int number = 0;
  for (const Tensor& operand : operands) {
    op.operands.push_back(number);
    entry.body.arguments.push_back({number++, {operand.type(), operand.shape()}});
  }
  for (const ir::TypeSketch& type : resultTypes) {
    entry.results.push_back(number);
    op.results.push_back({number++, type});
  }
  entry.body.ops.push_back(std::make_shared<ir::OpSketch>(std::move(op)));
  try {
    const ir::Module module = ir::buildModule({{std::move(entry)}, origin});
    return Program(builtinOps())
        .run(module.functions().front(), operands, {.maxSteps = kMostSteps, .onContradiction = [](const Error&) {}});
  } catch (const Error& error) {
    if (error.kind == ErrorKind::internal) throw;
    unsupported(error.summary());
  }
}

const std::vector<std::string>& elementwiseOps(std::string_view prefix, int arity, ElementType type) {
  static std::mutex mutex;
  static std::map<std::string, std::vector<std::string>> known;
  const std::lock_guard lock(mutex);
  const auto [entry, isNew] = known.try_emplace(concat(prefix, arity, type));
  if (!isNew) return entry->second;
  for (const OpRow& row : builtinOps().rows()) {
    if (row.name.starts_with(prefix) && row.bind && type.is(row.traits.types) && isElementwise(row.name, arity, type))
      entry->second.push_back(row.name);
  }
  std::ranges::sort(entry->second);
  return entry->second;
}

}  // namespace assay::fuzz
