#include "harness/diff/choices.h"

#include <algorithm>
#include <cmath>

#include "checkers/equivalence.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// Leaves in `closed` the elements that `chosen` promises, and gives about the same value.
void keepAgreeing(const Tensor& usual, const Tensor& chosen, std::vector<bool>& closed) {
  if (!chosen || chosen.shape() != usual.shape()) return closed.clear();
  // Another basis rounds otherwise. What this lets through still counts as noise when the element is judged.
  const double near = usual.type().is(kInexact) ? std::ldexp(1.0, -usual.type().precision() / 2) : 0;
  const ResultJudge judge(withoutMarks(usual), chosen,
                          {.rtol = near, .atol = near * typicalSize(usual), .signedZeros = false});
  for (size_t at = 0; at < judge.agreements().size(); ++at)
    closed[at] = closed[at] && judge.agreements()[at] <= Agreement::quantization;
  if (std::ranges::find(closed, true) == closed.end()) closed.clear();
}

}  // namespace

std::vector<Behavior> closeWhatChoicesAgreeOn(Behavior& usual, const std::function<Behavior(uint64_t)>& runChoice,
                                              size_t count) {
  std::vector<std::vector<bool>> closed(usual.values.size());
  for (size_t i = 0; i < closed.size(); ++i) {
    const Tensor& value = usual.values[i].value;
    for (int64_t at = 0; isOpen(value) && at < value.size(); ++at) closed[i].push_back(isOpen(value.markAt(at)));
  }
  const auto closesAny = [&] { return !std::ranges::all_of(closed, std::ranges::empty); };
  std::vector<Behavior> runs;
  while (runs.size() < count && closesAny()) {
    runs.push_back(runChoice(runs.size() + 1));
    for (size_t i = 0; i < closed.size(); ++i) {
      if (!closed[i].empty()) keepAgreeing(usual.values[i].value, runs.back().find(usual.values[i].name), closed[i]);
    }
  }
  if (!closesAny()) return {};
  for (size_t i = 0; i < closed.size(); ++i) {
    if (closed[i].empty()) continue;
    std::vector<Mark> marks = marksOf(usual.values[i].value);
    for (size_t at = 0; at < marks.size(); ++at) marks[at] = closed[i][at] ? Mark::defined : marks[at];
    usual.values[i].value.setMarks(marks);
  }
  return runs;
}

}  // namespace assay
