#include "interpreter/exec/probes.h"

#include <cmath>

#include "interpreter/math/copy.h"
#include "interpreter/math/identical.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// One of two values of the type. Those of a quantized type are far apart, so that requantizing keeps them distinct.
Tensor level(ElementType type, bool isHigh) {
  if (type == dtype::string) return Tensor::scalar(std::string(isHigh ? "1" : ""));
  if (!type.is(kQuantized)) return isHigh ? fromScalar(type, 1) : Tensor(type);
  return fromScalar(type.storageType(), isHigh ? type.quantization().max : type.quantization().min).retyped(type);
}

Tensor filled(const Tensor& like, bool isHigh) { return math::broadcastTo(level(like.type(), isHigh), like.shape()); }

// `background` but where the mark is `least` or more.
Tensor standingOut(const Tensor& x, Mark least, bool background, Flow flow) {
  Tensor isMarked(dtype::i1, x.shape());
  for (int64_t at = 0; bool& flag : isMarked.mutableElements<bool>()) flag = x.markAt(at++) >= least;
  // A weight that meets only the zeros of a padding still makes a NaN of them if it is infinite.
  const bool isInfinite = flow == Flow::contraction && x.type().is(kInexact) && x.type().bits() >= 16;
  const Tensor other = isInfinite ? fromScalar(x.type(), INFINITY) : level(x.type(), !background);
  return math::select(isMarked, math::broadcastTo(other, x.shape()), filled(x, background));
}

// Whether a sum of ones in this type is never taken for zero.
bool counts(ElementType type) {
  return type == dtype::i1 || (type.is(kInteger) && type.bits() >= 32) ||
         (type.is(kInexact) && type.component().bits() >= 16);
}

class Probe {
 public:
  explicit Probe(const Flowing& run) : run_(run) {
    for (size_t i = 0; i < run.operands.size(); ++i) {
      const size_t count = run.operands.size();
      if (!run.operands[i]) continue;
      if (run.facts.data.contains(i, count)) factors_.push_back(i);
      if (run.facts.data.contains(i, count) || run.facts.addends.contains(i, count)) data_.push_back(i);
      if (followsIndices(run.facts) && run.facts.indices.contains(i, count)) indices_.push_back(i);
    }
  }

  // An element stays clear of a marked index only if it is seen to follow other indices, and not that one.
  void markByIndices() const {
    for (const size_t i : indices_) {
      const Tensor& indices = run_.operands[i];
      if (!indices.unspecified()) continue;
      if (data_.size() != 1 || indices_.size() != 1 || run_.results.size() != 1 || !canTellApart()) {
        markAll(loosened(indices.worstMark()));
        continue;
      }
      for (const Mark mark : {Mark::traced, Mark::free}) {
        if (indices.worstMark() >= mark) markGathered(mark);
      }
    }
  }

  void markByData() const {
    std::array<bool, static_cast<size_t>(Mark::shapeless) + 1> occurs{};
    Mark least = Mark::shapeless;
    Mark worst = Mark::defined;
    for (const size_t i : data_) {
      const Tensor& x = run_.operands[i];
      Mark leastHere = x.size() > 0 ? x.worstMark() : Mark::defined;
      for (int64_t at = 0; x.unspecified() && at < x.size(); ++at) {
        occurs[static_cast<size_t>(x.markAt(at))] = true;
        leastHere = std::min(leastHere, x.markAt(at));
      }
      least = std::min(least, leastHere);
      worst = std::max(worst, x.worstMark());
    }
    if (worst == Mark::defined) return;
    // Only a result that is larger has room for fillers that matter.
    if (least == worst && (run_.facts.flow != Flow::movement || !grows())) return markAll(exact(worst));
    if (!canTellApart()) return markAll(loosened(worst));
    try {
      for (size_t mark = 1; mark < occurs.size(); ++mark) {
        if (occurs[mark]) markDependents(static_cast<Mark>(mark));
      }
    } catch (const Error&) {
      markAll(loosened(worst));
    }
  }

 private:
  Mark exact(Mark mark) const { return run_.facts.flow == Flow::movement ? mark : loosened(mark); }

  void markAll(Mark mark) const {
    for (Tensor* result : run_.results) addMark(*result, mark);
  }

  bool grows() const {
    return std::ranges::any_of(run_.results,
                               [&](const Tensor* x) { return x->size() > run_.operands[data_[0]].size(); });
  }

  bool canTellApart() const {
    const OpFacts& facts = run_.facts;
    const auto holds = [&](TypeSet types) {
      return std::ranges::any_of(data_, [&](size_t i) { return run_.operands[i].type().is(types); });
    };
    if (holds(kAnyType & ~(kBoolean | kNumeric | kQuantized | kQint | kString))) return false;
    if (facts.flow == Flow::movement || facts.is(Fact::ordering)) return true;
    // A mean of integers rounds a single one away.
    const bool divides = facts.accuracy != Accuracy::exact && facts.accuracy != Accuracy::narrowSum;
    return !holds(kQuantized | kQint) && std::ranges::all_of(run_.results, [&](const Tensor* result) {
      return counts(result->type()) && !(divides && result->type().is(kInteger));
    });
  }

  Tensors uniform(bool isHigh) const {
    Tensors operands = run_.operands;
    for (Tensor& operand : operands) operand.setMarks(Mark::defined);
    for (const size_t i : data_) operands[i] = filled(operands[i], isHigh);
    return operands;
  }

  // One high everywhere, and one in stripes along each axis: a step of any index changes what one of them gives.
  Tensors tables() const {
    const Tensor& data = run_.operands[data_[0]];
    Tensors tables{filled(data, true)};
    for (int64_t axis = 0; axis < data.rank(); ++axis) {
      Shape shape(data.rank(), 1);
      shape[axis] = data.dim(axis);
      Tensor isEven(dtype::i1, shape);
      for (int64_t at = 0; bool& flag : isEven.mutableElements<bool>()) flag = at++ % 2 == 0;
      tables.push_back(math::select(math::broadcastTo(isEven, data.shape()), tables[0], filled(data, false)));
    }
    return tables;
  }

  void markGathered(Mark mark) const try {
    const Tensor& indices = run_.operands[indices_[0]];
    Tensor& result = *run_.results[0];
    std::vector<bool> followsMarked(result.size());
    std::vector<bool> followsOthers(result.size());
    Tensors operands = uniform(false);
    const auto gathered = [&](Tensor stepped) {
      operands[indices_[0]] = std::move(stepped);
      const Tensor values = run_.rerun(operands).at(0);
      require(values.size() == result.size(), "a shape follows the indices");
      return values;
    };
    for (Tensor& table : tables()) {
      operands[data_[0]] = std::move(table);
      const Tensor first = gathered(filled(indices, false));
      const Tensor byMarked = gathered(standingOut(indices, mark, false, Flow::movement));
      const Tensor byOthers = gathered(standingOut(indices, mark, true, Flow::movement));
      for (int64_t at = 0; at < result.size(); ++at) {
        followsMarked[at] = followsMarked[at] || !math::areIdentical(first, at, byMarked, at);
        followsOthers[at] = followsOthers[at] || !math::areIdentical(first, at, byOthers, at);
      }
    }
    markWhere(result, mark, [&](int64_t at) { return followsMarked[at] || !followsOthers[at]; });
  } catch (const Error&) {
    markAll(mark);
  }

  void markDependents(Mark mark) const {
    const Flow flow = run_.facts.flow;
    // Ones stand out in a sum or a maximum, and zeros in a product or a minimum.
    for (const bool background : {false, true}) {
      if (background && flow != Flow::accumulation) break;
      const Tensors plain = uniform(background);
      const Tensors baseline = flow == Flow::contraction ? zeroResults() : run_.rerun(plain);
      Tensors together = plain;
      for (const size_t i : data_) {
        if (run_.operands[i].worstMark() < mark) continue;
        together[i] = standingOut(run_.operands[i], mark, background, flow);
        if (flow != Flow::movement) markChanges(baseline, alone(plain, i, together[i]), loosened(mark));
      }
      if (flow == Flow::movement) markChanges(baseline, std::move(together), mark);
    }
  }

  // The masks of two operands could cancel in a difference, and a factor shows only beside ones.
  Tensors alone(Tensors operands, size_t position, const Tensor& mask) const {
    if (run_.facts.flow == Flow::contraction && std::ranges::count(factors_, position) > 0) {
      for (const size_t i : factors_) operands[i] = filled(operands[i], true);
    }
    operands[position] = mask;
    return operands;
  }

  Tensors zeroResults() const {
    Tensors zeros;
    for (const Tensor* result : run_.results) zeros.emplace_back(result->type(), result->shape());
    return zeros;
  }

  void markChanges(const Tensors& baseline, Tensors operands, Mark mark) const {
    const Tensors changed = run_.rerun(std::move(operands));
    for (size_t i = 0; i < changed.size(); ++i) {
      Tensor& result = *run_.results[i];
      require(changed[i].size() == result.size() && baseline[i].size() == result.size(), "a shape follows the data");
      markWhere(result, mark, [&](int64_t at) { return !math::areIdentical(changed[i], at, baseline[i], at); });
    }
  }

  const Flowing& run_;
  std::vector<size_t> indices_;
  std::vector<size_t> factors_;
  std::vector<size_t> data_;  // the factors and the addends
};

}  // namespace

void probeMarks(const Flowing& run) {
  const Probe probe(run);
  probe.markByIndices();
  probe.markByData();
}

}  // namespace assay
