#include "harness/diff/externals.h"

#include <algorithm>
#include <map>

#include <llvm/Support/xxhash.h>

#include "harness/diff/uninterpreted.h"
#include "harness/inputs/flow.h"
#include "harness/inputs/values.h"
#include "interpreter/ops/builtin.h"

namespace assay {
namespace {

std::vector<ir::Op> opsReachedBy(ir::Function function) {
  std::vector<ir::Op> ops;
  for (const Branch& branch : branchesOf(function)) std::ranges::copy(branch.block.ops(), std::back_inserter(ops));
  return ops;
}

// By the callee's name. An attribute such as llvm.readnone might let a rewrite drop a call.
std::optional<std::map<std::string, int>> externalCallsOf(ir::Function function) {
  constexpr size_t kOfAnyDeclaration = 3;  // a name, a type and a visibility
  std::map<std::string, int> sites;
  for (const ir::Op op : opsReachedBy(function)) {
    if (!isUninterpreted(op)) continue;
    const ir::Function callee = calleeOf(op);
    if (!callee || callee.attributes().size() > kOfAnyDeclaration) return std::nullopt;
    ++sites[uninterpretedName(op)];
  }
  return sites;
}

}  // namespace

std::vector<ir::Op> externalGlobalsOf(ir::Function function) {
  std::vector<ir::Op> globals;
  for (const ir::Op op : opsReachedBy(function)) {
    const OpFacts facts = factsOf(op);
    if (!facts.is(Fact::buffer) || facts.is(Fact::allocates) || !op.operands().empty()) continue;
    const ir::Attribute name = op.attribute("name");
    const ir::Op global =
        name && op.results().at(0).type().element.is(kBoolean | kNumeric) ? op.lookup(name) : ir::Op();
    if (global && !global.attribute("initial_value") && std::ranges::count(globals, global) == 0)
      globals.push_back(global);
  }
  return globals;
}

std::vector<std::pair<ir::Op, Tensor>> drawContents(const std::vector<ir::Op>& globals, uint64_t seed) {
  std::vector<std::pair<ir::Op, Tensor>> contents;
  for (const ir::Op global : globals) {
    const auto type = global.attribute("type").as<Type>();
    Random random(llvm::xxh3_64bits(global.attribute("sym_name").as<std::string>()) + seed);
    contents.emplace_back(global, drawTensor(type.element, *type.shape, Flavor::ordinary, random));
  }
  return contents;
}

bool callTheSameExternals(ir::Function before, ir::Function after) {
  const auto was = externalCallsOf(before);
  const auto is = externalCallsOf(after);
  // A further call may be what an op was lowered to.
  const auto isAmongThose = [&](const auto& sites) {
    return was->contains(sites.first) && sites.second <= was->at(sites.first);
  };
  return was && is && !was->empty() && std::ranges::all_of(*is, isAmongThose);
}

}  // namespace assay
