#include "harness/reduce/structure.h"

#include <algorithm>
#include <bit>

#include "harness/inputs/flow.h"
#include "harness/reduce/runs.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/slice.h"

namespace assay {
namespace {

std::vector<ir::Value> usedResults(ir::Op op) {
  std::vector<ir::Value> results = op.results();
  std::erase_if(results, [](ir::Value result) { return result.users().empty(); });
  return results;
}

bool isTraced(const Specimen& specimen, ir::Op op) {
  return std::ranges::all_of(usedResults(op), [&](ir::Value value) { return bool{specimen.traced(value)}; });
}

// The traced results of the ops before `cut` that something from there on uses.
std::vector<ir::Value> crossing(const Specimen& specimen, size_t cut) {
  const std::vector<ir::Op> line = specimen.line();
  std::unordered_set<void*> earlier;
  for (size_t i = 0; i < cut; ++i) earlier.insert(line[i].impl());
  const auto isLater = [&](ir::Op user) {
    while (user.parent() != specimen.entry()) user = user.parent();
    return !earlier.contains(user.impl());
  };
  std::vector<ir::Value> values;
  for (size_t i = 0; i < cut; ++i) {
    if (isConstant(line[i])) continue;
    for (const ir::Value result : line[i].results()) {
      if (specimen.traced(result) && std::ranges::any_of(result.users(), isLater)) values.push_back(result);
    }
  }
  return values;
}

void keepWrongResult(ReductionSearch& search) {
  const std::vector<ir::Value> returned = search.best().returned();
  const std::optional<size_t> wrong = search.reduction().failure.result();
  if (!wrong || returned.size() < 2 || *wrong >= returned.size()) return;
  search.attempt("keep the wrong result", Blame::stays,
                 [&](Candidate& candidate) { candidate.draft.returnOnly({&returned[*wrong], 1}); });
}

// Every step drops unused ops, so a failure that lies in one can be reduced only once it is returned.
void returnUnused(ReductionSearch& search) {
  std::vector<ir::Value> values = search.best().returned();
  const size_t count = values.size();
  for (const ir::Op op : search.best().line()) {
    if (op.results().empty() || !usedResults(op).empty()) continue;
    if (search.best().traced(op.results()[0])) values.push_back(op.results()[0]);
  }
  if (values.size() == count || search.best().entry().regions()[0].blocks().size() > 1) return;
  search.attempt("return what is unused", Blame::stays,
                 [&](Candidate& candidate) { candidate.draft.returnOnly(values); });
}

// Ops such as a reduction or a map apply their regions to elements, which cannot stand for the op.
std::vector<ir::Block> standIns(const Specimen& specimen, ir::Op op) {
  const OpFacts facts = factsOf(op);
  if (!facts.is(Fact::call) && !facts.is(Fact::branch) && !facts.is(Fact::loop)) return {};
  const auto element = [](ir::Value value) { return value.type().element; };
  std::vector<ir::Block> blocks = blocksOf(op);
  std::erase_if(blocks, [&](ir::Block block) {
    return specimen.visits(block) == 0 ||
           !std::ranges::equal(block.ops().back().operands(), op.results(), {}, element, element);
  });
  return blocks;
}

// TensorFlow's ops take an unranked tensor wherever they take a ranked one.
bool canStandFor(const Type& operand, const Type& result, ir::Op op) {
  const bool isLoose = op.dialect() == "tf" && (!operand.shape || !result.shape);
  return operand.text == result.text || (isLoose && operand.element == result.element);
}

}  // namespace

void dropResults(ReductionSearch& search) {
  keepWrongResult(search);
  if (!search.attempt("drop what is unused", Blame::stays, [](Candidate&) {})) returnUnused(search);
  removeRuns([&] { return search.hasBudget(); }, [&] { return search.best().returned().size(); },
             [&](size_t begin, size_t end) {
               std::vector<ir::Value> kept = search.best().returned();
               kept.erase(kept.begin() + static_cast<ptrdiff_t>(begin), kept.begin() + static_cast<ptrdiff_t>(end));
               if (kept.empty()) return;
               search.attempt("drop results", Blame::stays,
                              [&](Candidate& candidate) { candidate.draft.returnOnly(kept); });
             });
}

void returnEarly(ReductionSearch& search) {
  const auto cutOff = [&](size_t length) {
    const std::vector<ir::Op> line = search.best().line();
    if (length >= line.size() || search.best().returned().empty()) return false;
    const std::vector<ir::Value> values = crossing(search.best(), line.size() - length);
    return !values.empty() && search.attempt("return early", Blame::mayMove, [&](Candidate& candidate) {
      candidate.draft.returnOnly(values);
      for (const ir::Op op : std::span(line).last(length)) candidate.draft.erase(op);
    });
  };
  for (size_t length = std::bit_floor(search.best().line().size()); length > 0; length /= 2) {
    while (cutOff(length)) keepWrongResult(search);
  }
}

void returnOneOp(ReductionSearch& search) {
  const Specimen& best = search.best();
  if (best.returned().empty()) return;
  for (const ir::Op op : best.line()) {
    const std::vector<ir::Value> results = usedResults(op);
    if (isConstant(op) || results.empty() || !isTraced(best, op)) continue;
    const auto change = [&](Candidate& candidate) { candidate.draft.returnOnly(results); };
    if (search.attempt("return early", Blame::mayMove, change)) return;
  }
}

void makeArguments(ReductionSearch& search) {
  removeRuns([&] { return search.hasBudget(); }, [&] { return search.best().line().size(); },
             [&](size_t begin, size_t end) {
               const Specimen& best = search.best();
               const std::vector<ir::Op> line = best.line();
               // The op that gives a wrong result has to stay.
               const bool keepsLast = search.reduction().failure.result() && end == line.size();
               search.attempt("turn values into arguments", Blame::stays, [&](Candidate& candidate) {
                 for (size_t i = begin; i < end - (keepsLast ? 1 : 0); ++i) {
                   // Engines need many an operand to be constant, so constants go one at a time.
                   if (!isTraced(best, line[i]) || (isConstant(line[i]) && end - begin > 1)) continue;
                   for (const ir::Value result : usedResults(line[i]))
                     candidate.replaceByInput(result, best.traced(result));
                   candidate.draft.erase(line[i]);
                 }
               });
             });
}

void makeConstants(ReductionSearch& search) {
  forEachOp(search, [&](ir::Op op) {
    const Specimen& best = search.best();
    if (isConstant(op) || op.dialect() == "tf_executor" || !isTraced(best, op)) return;
    search.attempt("turn values into constants", Blame::stays, [&](Candidate& candidate) {
      for (const ir::Value result : usedResults(op)) candidate.draft.replaceByConstant(result, best.traced(result));
      candidate.draft.erase(op);
    });
  });
}

void inlineBlocks(ReductionSearch& search) {
  forEachOp(search, [&](ir::Op op) {
    // An island wraps one op.
    if (op.parent().dialect() == "tf_executor") return;
    for (const ir::Block block : standIns(search.best(), op)) {
      const auto change = [&](Candidate& candidate) { candidate.draft.inlineBlock(op, block); };
      if (search.attempt("inline", Blame::mayMove, change)) return;
    }
  });
}

void bypassOps(ReductionSearch& search) {
  forEachOp(search, [&](ir::Op op) {
    const std::vector<ir::Value> operands = op.operands();
    const std::vector<ir::Value> results = usedResults(op);
    if (op.dialect() == "tf_executor") return;
    // Each result takes the operand `shift` places on from its own, so that a loop first hands on what it was given.
    for (size_t shift = 0; shift < operands.size(); ++shift) {
      const auto source = [&](ir::Value result) { return operands[(result.position() + shift) % operands.size()]; };
      const auto fits = [&](ir::Value result) { return canStandFor(source(result).type(), result.type(), op); };
      if (!std::ranges::all_of(results, fits)) continue;
      const auto change = [&](Candidate& candidate) {
        for (const ir::Value result : results) candidate.draft.replace(result, source(result));
        candidate.draft.erase(op);
      };
      if (search.attempt("bypass an op", Blame::stays, change)) return;
    }
  });
}

}  // namespace assay
