#include "harness/reduce/pair_reducer.h"

#include <algorithm>

#include "harness/inputs/shrink.h"
#include "harness/reduce/dimensions.h"
#include "harness/reduce/runs.h"
#include "harness/reduce/twins.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/math/rearrange.h"
#include "interpreter/ops/builtin.h"

namespace assay {
namespace {

using Candidates = Both<Candidate*>;

constexpr std::array<size_t, 2> kSides{0, 1};
// Of values that may stand for each other.
constexpr int kMostGuesses = 48;

void keepWrongResult(PairSearch& search) {
  const Both<std::vector<ir::Value>> returned{search.best()[0]->returned(), search.best()[1]->returned()};
  if (returned[0].size() < 2 || returned[0].size() != returned[1].size()) return;
  // An error names no result, so any may lead to it.
  const std::optional<size_t> wrong = search.reduction().failure.result();
  for (size_t i = 0; i < returned[0].size(); ++i) {
    const auto change = [&](const Candidates& pair) {
      for (const size_t side : kSides) pair[side]->draft.returnOnly({&returned[side][i], 1});
    };
    if (i == wrong.value_or(i) && search.attempt("keep the wrong result", change)) return;
  }
}

// Each program means what it did, and its values come into the entry, where they can be matched.
void inlineCalls(PairSearch& search) {
  for (const size_t side : kSides) {
    std::vector<std::pair<ir::Op, ir::Block>> calls;
    for (const ir::Op op : search.best()[side]->line()) {
      const ir::Function callee = calleeOf(builtinOps(), op);
      if (callee && callee.hasBody() && callee.regions()[0].blocks().size() == 1)
        calls.emplace_back(op, callee.regions()[0].blocks()[0]);
    }
    if (calls.empty()) continue;
    search.attempt("inline", [&](const Candidates& pair) {
      for (const auto& [op, body] : calls) pair[side]->draft.inlineBlock(op, body);
    });
  }
}

void makeInput(const Twins& twins, const Tensor& value, const Candidates& pair) {
  for (const size_t side : kSides) {
    for (const ir::Value other : std::span(twins[side]).subspan(1)) pair[side]->draft.replace(other, twins[side][0]);
    if (twins[side][0].definingOp()) pair[side]->replaceByInput(twins[side][0], value);
  }
}

// What both compute alike is not where they part.
void cutTwins(PairSearch& search) {
  std::vector<Twins> all = kinshipOf(search.best()).twins;
  const auto cut = [&](size_t begin, size_t end) {
    const bool isCut = search.attempt("turn what agrees into inputs", [&](const Candidates& pair) {
      for (const Twins& twins : std::span(all).subspan(begin, end - begin))
        makeInput(twins, search.best()[0]->traced(twins[0][0]), pair);
    });
    if (isCut) all = kinshipOf(search.best()).twins;
  };
  removeRuns([&] { return search.hasBudget(); }, [&] { return all.size(); }, cut);
}

// Any two values differ. These stand for each other only if the programs agree once both go on from the same one.
bool returnIfToBlame(PairSearch& search, const Both<ir::Value>& values) {
  const Tensor was = search.best()[0]->traced(values[0]);
  const Twins twins{std::vector{values[0]}, std::vector{values[1]}};
  return search.wouldAgree([&](const Candidates& pair) { makeInput(twins, was, pair); }) &&
         search.attempt("return early", [&](const Candidates& pair) {
           for (const size_t side : kSides) pair[side]->draft.returnOnly({&values[side], 1});
         });
}

// Tries the earliest values that have no twin first.
void returnEarly(PairSearch& search) {
  const Both<const Specimen*> best = search.best();
  if (best[0]->returned().empty() || best[1]->returned().empty()) return;
  const auto [first, second] = kinshipOf(best).loners;
  int guesses = 0;
  for (size_t sum = 0; sum < first.size() + second.size(); ++sum) {
    for (size_t i = sum < second.size() ? 0 : sum - second.size() + 1; i <= sum && i < first.size(); ++i) {
      const Both<ir::Value> values{first[i], second[sum - i]};
      const Tensor was = best[0]->traced(values[0]);
      const Tensor is = best[1]->traced(values[1]);
      const bool areReturned =
          best[0]->returned() == std::vector{values[0]} && best[1]->returned() == std::vector{values[1]};
      if (areReturned || was.type() != is.type() || was.shape() != is.shape()) continue;
      if (++guesses > kMostGuesses || returnIfToBlame(search, values)) return;
    }
  }
}

bool shrinkAxis(PairSearch& search, Ties ties, size_t input, size_t axis, int64_t extent) {
  return search.attempt("shrink a dimension", [&](const Candidates& pair) {
    const Both<const Specimen*> best = search.best();
    const Both<std::vector<ir::Value>> inputs{inputsOf(*best[0]), inputsOf(*best[1])};
    Both<Extents> plans{Extents(*best[0], ties), Extents(*best[1], ties)};
    Shape shape = plans[0].original(inputs[0][input]);
    shape.at(axis) = extent;
    plans[0].limit(inputs[0][input], shape);
    // Each program's plan limits the other's inputs.
    for (int64_t changes = -1; changes != plans[0].changes() + plans[1].changes();) {
      changes = plans[0].changes() + plans[1].changes();
      for (const size_t side : kSides) {
        settlePlan(plans[side], *best[side], best[side]->options());
        for (size_t i = 0; i < inputs[side].size(); ++i)
          plans[1 - side].limit(inputs[1 - side][i], plans[side].planned(inputs[side][i]));
      }
    }
    for (const size_t side : kSides) applyPlan(plans[side], *best[side], *pair[side]);
  });
}

Tensor tracedInput(const PairSearch& search, size_t input) {
  const std::vector<ir::Value> inputs = inputsOf(*search.best()[0]);
  return input < inputs.size() ? search.best()[0]->traced(inputs[input]) : Tensor();
}

// Shrinking keeps the first elements. Where the wrong one lies under its own inputs, this brings it there.
void rollToFront(PairSearch& search) {
  const std::optional<Difference> difference = search.reduction().failure.finding.difference;
  if (!difference || std::ranges::count(difference->index, 0) == std::ssize(difference->index)) return;
  search.attempt("move the wrong element first", [&](const Candidates& pair) {
    for (size_t input = 0; input < search.best()[0]->inputs().size(); ++input) {
      Tensor value = tracedInput(search, input);
      if (!value) continue;
      for (int64_t back = 1; back <= std::min(value.rank(), std::ssize(difference->index)); ++back)
        value = math::roll(value, value.rank() - back, -difference->index.end()[-back]);
      for (const size_t side : kSides) pair[side]->setValue(inputsOf(*search.best()[side]).at(input), value);
    }
  });
}

void shrinkInputs(PairSearch& search) {
  for (const Ties ties : {Ties::withinOps, Ties::byPosition}) {
    for (size_t input = 0; input < search.best()[0]->inputs().size(); ++input) {
      for (int64_t axis = 0; axis < tracedInput(search, input).rank(); ++axis) {
        const int64_t present = tracedInput(search, input).dim(axis);
        for (int64_t extent = 1; extent < present && !shrinkAxis(search, ties, input, axis, extent);) extent *= 2;
      }
    }
  }
}

void simplifyInputs(PairSearch& search) {
  for (size_t input = 0; input < search.best()[0]->inputs().size(); ++input) {
    const Tensor value = tracedInput(search, input);
    if (!value) continue;
    simplify(value, {Plain::zeros, Plain::ones, Plain::whole}, [&](const Tensor& plainer) {
      return search.attempt("simplify a value", [&](const Candidates& pair) {
        for (const size_t side : kSides) pair[side]->setValue(inputsOf(*search.best()[side]).at(input), plainer);
      });
    });
  }
}

}  // namespace

Reduction reducePair(ir::Function before, ir::Function after, const Trial& trial, const CompareOptions& compare,
                     const ReduceOptions& options) {
  PairSearch search(before, after, trial, compare, options);
  search.attempt("drop what is unused", [](const Candidates&) {});
  for (int64_t steps = -1; steps != search.steps() && search.hasBudget();) {
    steps = search.steps();
    for (const auto reduction : {keepWrongResult, inlineCalls, returnEarly, cutTwins}) reduction(search);
  }
  // Small and plain values are alike by chance, so no twins are sought among them.
  rollToFront(search);
  shrinkInputs(search);
  simplifyInputs(search);
  Reduction reduction = search.reduction();
  reduction.isFinished = search.hasBudget();
  return reduction;
}

}  // namespace assay
