#include "harness/diff/proof/folds.h"

#include "harness/diff/proof/patterns.h"
#include "harness/inputs/random.h"
#include "interpreter/math/scalar.h"

namespace assay::proof {
namespace {

constexpr int kChecks = 4;

// The position of an element in each factor. A reduction has one factor.
using Member = std::array<size_t, 2>;

// Each result element is its start, combined with each of its members' products.
class Fold {
 public:
  Fold(Step& step, Operation operation, size_t factors, const Symbolics& operands, Terms& terms, StepRunner& runner)
      : step_(step), operation_(operation), terms_(terms), runner_(runner), type_(operands.at(0).type) {
    if (terms.grain() == Grain::lanes) unsupported("the op mixes lanes");
    if (!type_.is(kBoolean | kInteger) || step.results.types.size() != 1) unsupported("the op folds no integers");
    for (size_t i = 0; i < operands.size(); ++i) {
      if (i < factors ? operands[i].type != type_ : !operands[i].isKnown) unsupported("an operand cannot be followed");
      if (i < factors) factors_.push_back(operands[i].termsIn(terms));
      standIns_.push_back(operands[i].standIn());
      // A value has one slot in the frame, which cannot hold two probes.
      for (size_t other = 0; other < std::min(i, factors); ++other) {
        if (step.operands[other].slot == step.operands[i].slot) unsupported("a factor is another operand too");
      }
    }
    starts_ = run(filled(identityOf(operation, type_)));
    members_.resize(starts_.size());
  }

  // Among identities, an element that leaves no start as it is shows where it goes.
  void findMembers() {
    const uint64_t identity = identityOf(operation_, type_);
    const uint64_t standing = operation_ == Operation::product ? 0 : math::zeroExtended(~identity, type_.bits());
    for (size_t i = 0; i < factors_[0].size(); ++i) {
      std::vector<Patterns> probe = filled(identity);
      probe[0][i] = standing;
      const Patterns results = run(probe);
      for (size_t at = 0; at < results.size(); ++at) {
        if (results[at] != starts_[at]) members_[at].push_back({i});
      }
    }
  }

  // A lone 1 in the first factor picks out its partners in the second, whose elements count their positions from 1.
  void findProducts() {
    std::vector<Patterns> probe = filled(0);
    for (uint64_t next = 1; uint64_t& pattern : probe[1]) pattern = next++;
    if (math::zeroExtended(probe[1].size(), type_.bits()) != probe[1].size()) unsupported("the type is too narrow");
    for (size_t i = 0; i < factors_[0].size(); ++i) {
      probe[0][i] = 1;
      const Patterns results = run(probe);
      probe[0][i] = 0;
      for (size_t at = 0; at < results.size(); ++at) {
        if (results[at] > probe[1].size()) unsupported("an element has several partners");
        if (results[at] != 0) members_[at].push_back({i, results[at] - 1});
      }
    }
  }

  Symbolic result() {
    check();
    std::vector<Term> elements;
    for (size_t at = 0; at < starts_.size(); ++at) {
      Term all = terms_.constant(type_, starts_[at]);
      for (const auto [i, j] : members_[at]) {
        const Term first = factors_[0][i];
        const Term member =
            factors_.size() == 1 ? first : terms_.combination(Operation::product, first, factors_[1][j]);
        all = terms_.combination(operation_, all, member);
      }
      elements.push_back(all);
    }
    return {type_, shape_, std::move(elements)};
  }

 private:
  std::vector<Patterns> filled(uint64_t pattern) const {
    std::vector<Patterns> probe;
    for (const std::vector<Term>& factor : factors_) probe.emplace_back(factor.size(), pattern);
    return probe;
  }

  Patterns run(const std::vector<Patterns>& probe) {
    for (size_t i = 0; i < probe.size(); ++i) standIns_[i] = fromPatterns(type_, standIns_[i].shape(), probe[i]);
    const Tensor result = runner_.run(step_, standIns_)[0];
    if (result.type() != type_ || result.unspecified()) unsupported("the op does more than fold");
    shape_ = result.shape();
    return patternsOf(result);
  }

  // The probes do not show an element that counts twice, or a sum that saturates. Odd numbers keep a product alive.
  void check() {
    Random random(0);
    for (int round = 0; round < kChecks; ++round) {
      std::vector<Patterns> probe = filled(0);
      for (Patterns& factor : probe) {
        for (uint64_t& pattern : factor) pattern = math::zeroExtended(random.bits() | round % 2, type_.bits());
      }
      Patterns due = starts_;
      for (size_t at = 0; at < due.size(); ++at) {
        for (const auto [i, j] : members_[at])
          due[at] = combined(operation_, type_, due[at],
                             combined(Operation::product, type_, probe[0][i], probe.size() == 1 ? 1 : probe[1][j]));
      }
      if (run(probe) != due) unsupported("the op does more than fold");
    }
  }

  Step& step_;
  Operation operation_;
  Terms& terms_;
  StepRunner& runner_;
  ElementType type_;
  std::vector<std::vector<Term>> factors_;
  Tensors standIns_;
  Shape shape_;
  Patterns starts_;
  std::vector<std::vector<Member>> members_;
};

}  // namespace

Symbolic foldElements(Step& step, Operation operation, const Symbolics& operands, Terms& terms, StepRunner& runner) {
  Fold fold(step, operation, 1, operands, terms, runner);
  fold.findMembers();
  return fold.result();
}

Symbolic contractElements(Step& step, const Symbolics& operands, Terms& terms, StepRunner& runner) {
  Fold fold(step, Operation::sum, 2, operands, terms, runner);
  fold.findProducts();
  return fold.result();
}

}  // namespace assay::proof
