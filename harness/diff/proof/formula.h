// Terms as a script for the solver.
#pragma once

#include "harness/diff/proof/claim.h"
#include "harness/diff/proof/smt.h"

namespace assay::proof {

class Formula {
 public:
  struct Element {
    Word value;
    Truth isPoison;
    // Of an op. They part only where a dividend is poison, and so may or may not be the lowest integer.
    Truth mustFail;
    Truth mayFail;
  };

  Formula(const Terms& terms, std::span<const Term> roots);

  // Null if it is made of an op or a value that has no encoding.
  const Element* find(Term term) const;
  // In the order of their values in an answer.
  const std::vector<Term>& inputs() const { return inputs_; }
  // That one of the `goals` holds and none of the `excuses`.
  std::string assertion(std::span<const Truth> goals, std::span<const Truth> excuses) const;
  // Asks for inputs under which it is true.
  std::string script(const std::string& assertion) const;

 private:
  std::optional<Element> encode(const Node& node) const;
  std::optional<Element> apply(const Node& node) const;

  const Terms& terms_;
  std::map<Term, Element> elements_;
  std::vector<Term> inputs_;
  std::string declarations_;
  std::vector<std::string> bindings_;
};

// Nothing if the claim has no encoding, or the solver gives no answer within its limits.
std::optional<Assignments> solve(const Claim& claim, const Terms& terms, const RunOptions& options);

}  // namespace assay::proof
