#include "harness/diff/proof/lanes.h"

#include <algorithm>

#include "harness/diff/proof/leads.h"
#include "harness/diff/proof/space.h"
#include "interpreter/value/marks.h"

namespace assay::proof {
namespace {

constexpr int64_t kMostElements = 1 << 23;
constexpr int kMostSplits = 10'000;

// A term's value in each lane.
struct Column {
  Patterns patterns;
  std::vector<Mark> marks;
  std::vector<bool> fails;  // its op does
};

class Table {
 public:
  Table(const Terms& terms, StepRunner& runner, const Space& space) : terms_(terms), runner_(runner), space_(space) {}

  const Column& operator[](Term term) const { return columns_.at(term); }

  // After its operands. Inputs are the space's elements, in the order in which they are added.
  void add(Term term) {
    const Node& node = terms_[term];
    const size_t size = space_.size();
    Column column{Patterns(size, node.pattern), std::vector<Mark>(size, node.mark), std::vector<bool>(size)};
    if (node.kind == Node::Kind::input) {
      for (size_t lane = 0; lane < size; ++lane) column.patterns[lane] = space_.patternAt(lane, inputs_);
      ++inputs_;
    } else if (node.kind == Node::Kind::application) {
      apply(node, 0, size, column);
    } else if (node.kind == Node::Kind::combination) {
      combine(node, column);
    } else if (node.kind != Node::Kind::constant) {
      steer(node, column);
    }
    columns_.emplace(term, std::move(column));
  }

  // Sets the lanes in which a run meets the hazard.
  void meet(const Hazard& hazard, std::vector<bool>& met) const {
    const Column& guard = (*this)[hazard.guard];
    const Column& column = (*this)[hazard.term];
    for (size_t lane = 0; lane < met.size(); ++lane) {
      if (guard.patterns[lane] == 0 || met[lane]) continue;
      if (hazard.kind == Hazard::Kind::steering && column.marks[lane] == Mark::free)
        unsupported("a free value steers the run");
      met[lane] = hazard.kind == Hazard::Kind::application ? column.fails[lane]
                  : hazard.kind == Hazard::Kind::steering  ? column.marks[lane] == Mark::poison
                                                           : column.patterns[lane] != 0;
    }
  }

  std::vector<double> reals(Term term) const {
    return toVector<double>(fromPatterns(terms_[term].type, {space_.size()}, (*this)[term].patterns));
  }

 private:
  void combine(const Node& node, Column& column) const {
    const Column& x = (*this)[node.operands[0]];
    const Column& y = (*this)[node.operands[1]];
    for (size_t lane = 0; lane < column.patterns.size(); ++lane) {
      if (isOpen(x.marks[lane]) || isOpen(y.marks[lane])) unsupported("an open value is folded");
      column.patterns[lane] = combined(node.operation, node.type, x.patterns[lane], y.patterns[lane]);
    }
  }

  void steer(const Node& node, Column& column) const {
    const Column& first = (*this)[node.operands[0]];
    const Column& second = (*this)[node.operands[1]];
    const Column& last = (*this)[node.operands.back()];
    const ElementType type = terms_[node.operands[0]].type;
    for (size_t lane = 0; lane < column.patterns.size(); ++lane) {
      const Column& chosen = first.patterns[lane] != 0 ? second : last;
      column.marks[lane] = std::max(first.marks[lane], chosen.marks[lane]);
      column.patterns[lane] = node.kind == Node::Kind::choice
                                  ? chosen.patterns[lane]
                                  : static_cast<uint64_t>(combined(Operation::maximum, type, first.patterns[lane],
                                                                   last.patterns[lane]) == last.patterns[lane]);
    }
  }

  // With `spare`, a last lane holds ones. Nothing if the kernel fails.
  Tensor run(const Node& node, size_t first, size_t count, bool spare) {
    Tensors operands;
    for (const Term operand : node.operands) {
      const Column& column = (*this)[operand];
      const ElementType type = terms_[operand].type;
      Patterns patterns(column.patterns.data() + first, column.patterns.data() + first + count);
      std::vector<Mark> marks(column.marks.data() + first, column.marks.data() + first + count);
      if (spare) patterns.push_back(patternsOf(ones(type, {}))[0]);
      marks.resize(patterns.size());
      operands.push_back(fromPatterns(type, {std::ssize(patterns)}, patterns));
      operands.back().setMarks(marks);
    }
    try {
      Tensor result = runner_.runLoosely(*node.step, operands).at(node.result);
      if (result.type() != node.type || result.shape() != operands[0].shape() || result.worstMark() > Mark::poison)
        unsupported("the op does not work lane by lane");
      return result;
    } catch (const Error& error) {
      if (!isSureFailure(error)) throw;
      return {};
    }
  }

  // An error belongs to some lanes only, and so may a mark that reaches even the spare lane. Halving finds them.
  void apply(const Node& node, size_t first, size_t count, Column& column) {
    const Tensor result = run(node, first, count, count > 1);
    if (count > 1 && (!result || result.markAt(static_cast<int64_t>(count)) != Mark::defined)) {
      if (++splits_ > kMostSplits) unsupported("too many lanes fail");
      apply(node, first, count / 2, column);
      return apply(node, first + count / 2, count - count / 2, column);
    }
    if (!result) {
      if (!run(node, 0, 0, true)) unsupported("the op fails on any vector");
      column.fails[first] = true;
      return;
    }
    std::copy_n(patternsOf(result).begin(), count, column.patterns.data() + first);
    for (size_t lane = 0; lane < count; ++lane) column.marks[first + lane] = result.markAt(static_cast<int64_t>(lane));
  }

  const Terms& terms_;
  StepRunner& runner_;
  const Space& space_;
  std::map<Term, Column> columns_;
  size_t inputs_ = 0;
  int splits_ = 0;
};

// Marks can call more free than is, so AFTER must give the same bits even there.
void compare(Term before, Term after, bool isReal, const Table& table, const std::vector<bool>& excused, Leads& leads) {
  const Column& was = table[before];
  const Column& is = table[after];
  const std::vector<double> wasReal = isReal ? table.reals(before) : std::vector<double>();
  const std::vector<double> isNowReal = isReal ? table.reals(after) : std::vector<double>();
  for (size_t lane = 0; lane < excused.size(); ++lane) {
    if (excused[lane] || was.marks[lane] == Mark::poison) continue;
    if (is.marks[lane] > was.marks[lane] || (!isReal && was.patterns[lane] != is.patterns[lane])) {
      leads.addOutright(static_cast<int64_t>(lane));
    } else if (isReal) {
      leads.addFloats(static_cast<int64_t>(lane), wasReal[lane], isNowReal[lane]);
    }
  }
}

// Those of BEFORE's hazards that depend on no further inputs. To leave one out only makes the claim stronger.
std::vector<Hazard> assumptionsWithin(const Claim& claim, const Terms& terms, const std::vector<Term>& inputs) {
  std::vector<Term> roots;
  for (const Hazard& hazard : claim.assumed) roots.insert(roots.end(), {hazard.term, hazard.guard});
  std::map<Term, bool> isWithin;
  for (const Term term : terms.reachedFrom(roots)) {
    isWithin[term] = terms[term].kind == Node::Kind::input
                         ? std::ranges::count(inputs, term) > 0
                         : std::ranges::all_of(terms[term].operands, [&](Term operand) { return isWithin[operand]; });
  }
  std::vector<Hazard> assumed = claim.assumed;
  std::erase_if(assumed, [&](const Hazard& hazard) { return !isWithin[hazard.term] || !isWithin[hazard.guard]; });
  return assumed;
}

// What the lanes must hold to test a claim under some of its assumptions.
struct Plan {
  Plan(const Claim& claim, const Terms& terms, std::vector<Hazard> assumptions) : assumed(std::move(assumptions)) {
    std::vector<Term> roots = claim.roots();
    for (const Hazard& hazard : assumed) roots.insert(roots.end(), {hazard.term, hazard.guard});
    needed = terms.reachedFrom(roots);
    for (const Term term : needed) {
      if (terms[term].kind != Node::Kind::input) continue;
      inputs.push_back(term);
      bits += types.emplace_back(terms[term].type).bits();
    }
  }

  bool isAffordable() const { return bits <= Space::kMostBits && std::ssize(needed) << bits <= kMostElements; }

  std::vector<Hazard> assumed;
  std::vector<Term> needed;
  std::vector<Term> inputs;
  std::vector<ElementType> types;  // of the inputs
  int64_t bits = 0;
};

std::optional<Assignments> enumerate(const Claim& claim, const Terms& terms, StepRunner& runner, bool finiteOnly) {
  Plan plan(claim, terms, claim.assumed);
  if (!plan.isAffordable()) plan = Plan(claim, terms, assumptionsWithin(claim, terms, Plan(claim, terms, {}).inputs));
  if (!plan.isAffordable()) return std::nullopt;
  const auto& [assumed, needed, inputs, types, bits] = plan;

  const Space space(types, finiteOnly);
  Table table(terms, runner, space);
  for (const Term term : needed) table.add(term);
  std::vector<bool> excused(space.size());
  for (const Hazard& hazard : assumed) table.meet(hazard, excused);
  std::vector<bool> failing = excused;
  for (const Hazard& hazard : claim.due) table.meet(hazard, failing);
  Leads leads([&](int64_t lane) { return space.magnitudeAt(lane); });
  for (int64_t lane = 0; lane < space.size(); ++lane) {
    if (failing[lane] && !excused[lane]) leads.addOutright(lane);
  }
  for (const auto& [was, is] : claim.results) compare(was, is, terms[was].type.is(kReal), table, failing, leads);

  Assignments assignments;
  for (const int64_t lane : leads.best()) {
    Assignment& assignment = assignments.emplace_back();
    for (size_t i = 0; i < inputs.size(); ++i)
      assignment.emplace_back(terms[inputs[i]].input, space.patternAt(lane, i));
  }
  return assignments;
}

}  // namespace

std::optional<Assignments> enumerateLanes(const Claim& claim, const Terms& terms, StepRunner& runner, bool finiteOnly) {
  try {
    return enumerate(claim, terms, runner, finiteOnly);
  } catch (const Error& error) {
    if (error.kind == ErrorKind::limit) throw;
    return std::nullopt;
  }
}

}  // namespace assay::proof
