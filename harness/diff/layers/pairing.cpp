#include "harness/diff/layers/pairing.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "harness/diff/layers/estimate.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/flow.h"
#include "interpreter/exec/program.h"
#include "interpreter/ir/signature_names.h"
#include "interpreter/ops/builtin.h"

namespace assay::layers {
namespace {

struct Survey {
  explicit Survey(ir::Function entry) {
    for (const Type* type : entry.argumentTypes()) note(type->element, true);
    for (const Branch& branch : branchesOf(entry)) {
      for (const ir::Op op : branch.block.ops()) {
        const OpFacts facts = factsOf(op);
        isTflite = isTflite || op.dialect() == "tfl";
        hasWeights =
            hasWeights || facts.flow == Flow::contraction || (facts.flow == Flow::whole && facts.is(Fact::orderFree));
        isPlain = isPlain && !facts.is(Fact::random) && !facts.is(Fact::printsValues);
        for (const ir::Value result : op.results())
          note(result.type().element, !facts.is(Fact::constant) && !isMadeOfConstants(op));
      }
    }
  }

  // As a sparse constant that is made dense.
  static bool isMadeOfConstants(ir::Op op) {
    const std::vector<ir::Value> operands = op.operands();
    return operands.size() == 1 && operands[0].definingOp() && isConstant(operands[0].definingOp());
  }

  void note(ElementType type, bool isComputed) {
    if (type.is(kQuantized) || isNarrowFloat(type)) roundings.insert(type.name());
    isPlain = isPlain && (!type.is(kReal) || type == dtype::f32 || (!isComputed && isNarrowFloat(type)));
  }

  bool isTflite = false;
  bool hasWeights = false;
  bool isPlain = true;
  std::set<std::string_view> roundings;
};

ir::Names inputNames(ir::Function function) {
  const ir::Names all = ir::argumentNames(function);
  ir::Names names;
  for (const size_t position : inputPositions(builtinOps(), function)) names.push_back(all[position]);
  return names;
}

// A converter orders them as it likes. Positions count unless the names pair all of them.
std::vector<size_t> byName(const ir::Names& before, const ir::Names& after) {
  std::vector<size_t> order;
  for (const std::vector<std::string>& names : after) {
    for (const std::string& name : names) {
      const auto bears = [&](const std::vector<std::string>& others) { return std::ranges::count(others, name) > 0; };
      if (std::ranges::count_if(before, bears) != 1) continue;
      order.push_back(std::ranges::find_if(before, bears) - before.begin());
      break;
    }
  }
  if (std::set(order.begin(), order.end()).size() == after.size()) return order;
  order.resize(after.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

bool correspond(const std::vector<const Type*>& before, const std::vector<const Type*>& after,
                const std::vector<size_t>& order) {
  for (size_t i = 0; i < after.size(); ++i) {
    const Type& was = *before[order[i]];
    const Type& is = *after[i];
    if (was.form != Type::Form::tensor || is.form != Type::Form::tensor || !isNumeric(is.element)) return false;
    if (was.element != is.element && !(was.element.is(kReal | kQuantized) && is.element.is(kReal | kQuantized)))
      return false;
  }
  return true;
}

// Of the argument, or of an op that quantizes it.
std::optional<Interval> rangeAt(ir::Function function, size_t input) {
  const ir::Value argument =
      function.regions()[0].blocks()[0].arguments()[inputPositions(builtinOps(), function)[input]];
  if (stepOf(argument.type().element) > 0) return rangeOf(argument.type().element);
  for (const ir::Op user : argument.users()) {
    const std::vector<ir::Value> results = user.results();
    if (user.operands().size() == 1 && results.size() == 1 && stepOf(results[0].type().element) > 0)
      return rangeOf(results[0].type().element);
  }
  return std::nullopt;
}

}  // namespace

bool Pairing::keepsOrder() const { return std::ranges::is_sorted(inputs) && std::ranges::is_sorted(results); }

std::optional<Pairing> pairUp(ir::Function before, ir::Function after) {
  const std::vector<const Type*> inputs = inputTypes(before);
  if (inputs.empty() || inputs.size() != inputTypes(after).size() || before.resultTypes().empty() ||
      before.resultTypes().size() != after.resultTypes().size())
    return std::nullopt;
  const Survey was(before);
  const Survey is(after);
  const Pairing pairing{.inputs = byName(inputNames(before), inputNames(after)),
                        .results = byName(ir::resultNames(before), ir::resultNames(after)),
                        .isConversion = was.isTflite != is.isTflite || (is.isTflite && was.hasWeights),
                        .crossesDialects = was.isTflite != is.isTflite,
                        .roundsAlike = was.roundings == is.roundings,
                        .beforeRounds = !was.roundings.empty()};
  const bool fits = correspond(inputs, inputTypes(after), pairing.inputs) &&
                    correspond(before.resultTypes(), after.resultTypes(), pairing.results);
  return was.isPlain && is.isPlain && fits ? std::optional(pairing) : std::nullopt;
}

std::optional<Interval> quantizedRange(size_t input, ir::Function before, ir::Function after, const Pairing& pairing) {
  const std::optional<Interval> own = rangeAt(before, input);
  return own ? own : rangeAt(after, std::ranges::find(pairing.inputs, input) - pairing.inputs.begin());
}

}  // namespace assay::layers
