#include "harness/diff/proof/movement.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/diff/proof/patterns.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay::proof {
namespace {

constexpr int64_t kFiller = -1;
constexpr int64_t kMostProbedElements = 1 << 21;
constexpr int64_t kMostCases = 2100;

// Where one result's elements come from.
struct Placement {
  Tensor fillers;
  Ints sources;  // positions among the elements of all data operands together
};

// Gives the data two values only, so that the kernel sees its own element type. Run k spells bit k of each element's
// position. They are the type's two ends, which a kernel that also clamps or scales would not leave as they are.
class Probe {
 public:
  Probe(Step& step, const Symbolics& operands, const std::vector<size_t>& data, StepRunner& runner)
      : step_(step), data_(data), runner_(runner), type_(operands[data.at(0)].type) {
    if (!hasPatterns(type_)) unsupported("the data has no terms");
    ends_ = type_.is(kBoolean) ? Patterns{0, 1} : patternsOf(fromVector(type_, std::vector{-HUGE_VAL, HUGE_VAL}));
    int64_t count = 0;
    for (const size_t i : data) {
      if (operands[i].type != type_) unsupported("the data has several types");
      count += elementCount(operands[i].shape);
    }
    const int bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(std::max<int64_t>(count - 1, 0))));
    if (ends_[0] == ends_[1] || count * bits > kMostProbedElements) unsupported("the data cannot be probed");
    // The first two runs, with one value each, tell copies from fillers.
    for (int run = -2; run < bits; ++run) {
      Tensors& tensors = runs_.emplace_back();
      for (int64_t position = 0; const size_t i : data) {
        Patterns patterns(elementCount(operands[i].shape));
        for (uint64_t& pattern : patterns) pattern = ends_[run < 0 ? run + 2 : position++ >> run & 1];
        tensors.push_back(fromPatterns(type_, operands[i].shape, patterns));
      }
    }
  }

  // Nothing if the op fails.
  std::optional<std::vector<Placement>> place(Tensors operands) {
    std::vector<Placement> placements;
    try {
      for (Tensor& low : results(operands, 0)) placements.push_back({low, Ints(low.size())});
    } catch (const Error& error) {
      if (!isSureFailure(error)) throw;
      return std::nullopt;
    }
    for (size_t run = 1; run < runs_.size(); ++run) {
      const Tensors probed = results(operands, run);
      for (size_t i = 0; i < probed.size(); ++i) read(probed[i], run, placements[i]);
    }
    return placements;
  }

 private:
  Tensors results(Tensors& operands, size_t run) {
    for (size_t i = 0; i < data_.size(); ++i) operands[data_[i]] = runs_[run][i];
    Tensors probed = runner_.run(step_, operands);
    for (const Tensor& result : probed) {
      if (result.type() != type_ || result.unspecified()) unsupported("the op does more than move elements");
    }
    return probed;
  }

  void read(const Tensor& probed, size_t run, Placement& placement) const {
    math::requireSameShape(probed, placement.fillers);
    const Patterns low = patternsOf(placement.fillers);
    const Patterns now = patternsOf(probed);
    for (size_t i = 0; i < now.size(); ++i) {
      int64_t& source = placement.sources[i];
      if (run == 1 && now[i] == low[i]) source = kFiller;
      if (now[i] == low[i]) continue;
      if (source == kFiller || low[i] != ends_[0] || now[i] != ends_[1]) unsupported("the op changes elements");
      if (run > 1) source |= int64_t{1} << (run - 2);
    }
  }

  Step& step_;
  const std::vector<size_t>& data_;
  StepRunner& runner_;
  ElementType type_;
  Patterns ends_;
  std::vector<Tensors> runs_;  // the data of each
};

// Lanes stay lanes only where the op broadcasts.
Term laneOf(const Placement& placement, const Symbolic& data) {
  const Shape& shape = placement.fillers.shape();
  const int64_t count = elementCount(data.shape);
  const Tensor positions = fromVector(dtype::i64, count == 1 ? Shape() : data.shape, math::sequence(count));
  if (placement.sources.empty() || placement.sources != toVector<int64_t>(math::broadcastTo(positions, shape)))
    unsupported("the op mixes lanes");
  return data.elements.at(0);
}

class Mover {
 public:
  Mover(Step& step, const OpFacts& facts, const Symbolics& operands, Terms& terms, StepRunner& runner)
      : step_(step), operands_(operands), terms_(terms), runner_(runner) {
    for (size_t i = 0; i < operands.size(); ++i) {
      const bool isIndex = facts.indices.contains(i, operands.size());
      if (!isIndex && facts.data.contains(i, operands.size())) {
        data_.push_back(i);
      } else if (!operands[i].isKnown) {
        if (!isIndex || !operands[i].type.is(kInteger) || terms.grain() == Grain::lanes)
          unsupported("an operand that steers the op depends on the inputs");
        indices_.push_back(i);
      }
      standIns_.push_back(operands[i].standIn());
    }
    if (data_.empty()) unsupported("the op has no data");
    // A value has one slot in the frame, which cannot hold a probe and an index at once.
    for (size_t i = 0; i < operands.size(); ++i) {
      const auto sharesSlot = [&](size_t other) { return step.operands[other].slot == step.operands[i].slot; };
      if (std::ranges::count(data_, i) == 0 && std::ranges::any_of(data_, sharesSlot))
        unsupported("a value steers its own movement");
    }
  }

  Moved inLanes() {
    if (data_.size() != 1) unsupported("the op mixes lanes");
    const auto placements = Probe(step_, operands_, data_, runner_).place(standIns_);
    if (!placements) unsupported("the op always fails");
    Moved moved{.fails = terms_.truth(false)};
    for (const Placement& placement : *placements) {
      moved.results.emplace_back(placement.fillers.type(), placement.fillers.shape(),
                                 std::vector{laneOf(placement, operands_[data_[0]])});
    }
    return moved;
  }

  Moved inElements() {
    for (const size_t i : data_) std::ranges::copy(operands_[i].termsIn(terms_), std::back_inserter(sources_));
    for (const size_t i : indices_) std::ranges::copy(operands_[i].elements, std::back_inserter(moved_.indices));
    if (!indices_.empty()) measureReach();
    probe_.emplace(step_, operands_, data_, runner_);
    Ints chosen;
    const Case all = split(chosen);
    if (all.elements.empty() && all.fails != terms_.truth(false)) unsupported("the op gives nothing");
    moved_.fails = all.fails;
    for (auto next = all.elements.begin(); Symbolic& result : moved_.results) {
      result.elements.assign(next, next + elementCount(result.shape));
      next += elementCount(result.shape);
    }
    return moved_;
  }

 private:
  // What the op does for some values of its indices.
  struct Case {
    bool operator==(const Case&) const = default;

    Term fails;
    std::vector<Term> elements;  // of all results; none if it always fails
  };

  // An index beyond every extent is out of range like any other there, whether that clamps, fills or fails.
  void measureReach() {
    std::vector<Shape> shapes;
    for (const Symbolic& operand : operands_) shapes.push_back(operand.shape);
    for (const Type* type : step_.results.types) {
      if (!isStatic(type->shape)) unsupported("an index may set a shape");
      shapes.push_back(*type->shape);
    }
    for (const Shape& shape : shapes) {
      for (const int64_t extent : shape) reach_ = std::max(reach_, extent + 1);
    }
    if (std::pow(2 * reach_ + 1, moved_.indices.size()) > kMostCases) unsupported("the indices have too many cases");
  }

  // `chosen` has the values of the first indices.
  Case split(Ints& chosen) {
    if (chosen.size() == moved_.indices.size()) return caseAt(chosen);
    const Term index = moved_.indices[chosen.size()];
    const ElementType type = terms_[index].type;
    const auto highest = static_cast<int64_t>(std::min<uint64_t>(type.highestInteger(), INT64_MAX));
    const auto caseFor = [&](int64_t value) {
      chosen.push_back(value);
      Case found = split(chosen);
      chosen.pop_back();
      return found;
    };
    const int64_t first = std::max(-reach_, type.lowestInteger());
    const int64_t last = std::min(reach_, highest);
    Case above = caseFor(last);
    Case all = above;
    if (caseFor(highest) != above) unsupported("the op tells far indices apart");
    for (int64_t value = last - 1; value >= first; --value) {
      Case here = caseFor(value);
      if (here != above) all = either(terms_.atMost(index, value), here, all);
      above = std::move(here);
    }
    if (caseFor(type.lowestInteger()) != above) unsupported("the op tells far indices apart");
    return all;
  }

  Case either(Term condition, const Case& onTrue, const Case& onFalse) {
    const auto choose = [&](Term a, Term b) { return a == b ? a : terms_.choice(condition, a, b); };
    Case chosen{choose(onTrue.fails, onFalse.fails), onTrue.elements.empty() ? onFalse.elements : onTrue.elements};
    for (size_t i = 0; i < onFalse.elements.size(); ++i)
      chosen.elements[i] = choose(chosen.elements[i], onFalse.elements[i]);
    return chosen;
  }

  Case caseAt(const Ints& chosen) {
    for (auto next = chosen.begin(); const size_t i : indices_) {
      const int64_t count = std::ssize(operands_[i].elements);
      standIns_[i] = fromVector(operands_[i].type, operands_[i].shape, Ints(next, next + count));
      next += count;
    }
    const auto placements = probe_->place(standIns_);
    Case found{terms_.truth(!placements)};
    if (!placements) return found;
    moved_.results.clear();
    for (const auto& [fillers, sources] : *placements) {
      moved_.results.emplace_back(fillers.type(), fillers.shape(), std::vector<Term>());
      const Patterns patterns = patternsOf(fillers);
      for (size_t i = 0; i < sources.size(); ++i) {
        if (sources[i] >= std::ssize(sources_)) unsupported("the op changes elements");
        found.elements.push_back(sources[i] == kFiller ? terms_.constant(fillers.type(), patterns[i])
                                                       : sources_[sources[i]]);
      }
    }
    return found;
  }

  Step& step_;
  const Symbolics& operands_;
  Terms& terms_;
  StepRunner& runner_;
  // Positions among the operands.
  std::vector<size_t> data_;
  std::vector<size_t> indices_;
  Tensors standIns_;
  std::vector<Term> sources_;
  std::optional<Probe> probe_;
  int64_t reach_ = 1;
  Moved moved_;
};

}  // namespace

Moved moveElements(Step& step, const OpFacts& facts, const Symbolics& operands, Terms& terms, StepRunner& runner) {
  Mover mover(step, facts, operands, terms, runner);
  return terms.grain() == Grain::lanes ? mover.inLanes() : mover.inElements();
}

}  // namespace assay::proof
