#include "harness/diff/proof/claim.h"

#include "harness/diff/proof/execution.h"
#include "interpreter/value/marks.h"

namespace assay::proof {
namespace {

Symbolics argumentsOf(ir::Function function, Terms& terms) {
  Symbolics arguments;
  for (const Type* type : function.argumentTypes()) {
    const int64_t count = elementCount(*type->shape);
    // An op on an empty tensor cannot fail, as it could on a lane.
    if (count == 0 && terms.grain() == Grain::lanes) unsupported("the tensor has no lanes");
    std::vector<Term> elements;
    for (int64_t i = 0; i < (terms.grain() == Grain::lanes ? 1 : count); ++i)
      elements.push_back(terms.input(type->element, {arguments.size(), i}));
    arguments.emplace_back(type->element, *type->shape, std::move(elements));
  }
  return arguments;
}

// As an element of tensor.empty is, by any number.
bool isFilledIn(const Node& was, const Node& is) {
  const bool isNumber = is.kind == Node::Kind::input || (is.kind == Node::Kind::constant && is.mark != Mark::poison);
  return was.kind == Node::Kind::constant && was.mark == Mark::free && isNumber;
}

}  // namespace

std::vector<Term> Claim::roots() const {
  std::vector<Term> all;
  for (const auto& [was, is] : results) all.insert(all.end(), {was, is});
  for (const Hazard& hazard : due) all.insert(all.end(), {hazard.term, hazard.guard});
  return all;
}

Claim claimOf(ir::Function before, ir::Function after, Terms& terms, StepRunner& runner) {
  const Symbolics arguments = argumentsOf(before, terms);
  const Execution was = execute(before, arguments, terms, runner);
  const Execution is = execute(after, arguments, terms, runner);
  if (was.results.size() != is.results.size()) unsupported("the results differ in number");
  std::set<std::pair<Term, Term>> results;
  for (size_t i = 0; i < was.results.size(); ++i) {
    if (was.results[i].type != is.results[i].type || was.results[i].shape != is.results[i].shape)
      unsupported("the results differ in type");
    const std::vector<Term> first = was.results[i].termsIn(terms);
    const std::vector<Term> second = is.results[i].termsIn(terms);
    for (size_t at = 0; at < first.size(); ++at) {
      if (first[at] != second[at] && !isFilledIn(terms[first[at]], terms[second[at]]))
        results.emplace(first[at], second[at]);
    }
  }
  Claim claim{{results.begin(), results.end()}, {was.hazards.begin(), was.hazards.end()}};
  claim.isGuess = was.isGuess || is.isGuess;
  for (const Hazard& hazard : is.hazards) {
    if (!was.hazards.contains(hazard) && !was.hazards.contains({hazard.kind, hazard.term, terms.truth(true)}))
      claim.due.push_back(hazard);
  }
  return claim;
}

}  // namespace assay::proof
