#include "harness/inputs/health.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "harness/inputs/boundary.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

using Support = Prior::Support;

constexpr int kMostScalings = 3;
constexpr int kMostRemedies = 8;
// Of the leaves behind an op that gives NaN, the nearest few may be to blame.
constexpr size_t kSuspects = 4;
constexpr size_t kMostPatients = 512;

double rootMeanSquare(const Tensor& tensor) {
  double sum = 0;
  for (const double x : toVector<double>(tensor)) sum += x * x;
  return std::sqrt(sum / static_cast<double>(tensor.size()));
}

double powerOfTwoNear(double x) { return std::ldexp(1, std::ilogb(x * 1.4)); }

struct NonFinite {
  void add(const Tensor& tensor) {
    if (!tensor.type().is(kInexact)) return;
    for (const double x : toVector<double>(tensor)) {
      nans += std::isnan(x) ? 1 : 0;
      infinities += std::isinf(x) ? 1 : 0;
    }
  }

  int64_t nans = 0;
  int64_t infinities = 0;
};

// A contraction that is the first to multiply by a leaf of weights.
struct Layer {
  size_t leaf;
  size_t input;  // the operand that is the other factor
};
using Layers = std::map<size_t, Layer>;

// What one run shows.
class Checkup : public Listener {
 public:
  Checkup(const Dataflow& flow, const Layers& layers) : flow_(flow), layers_(layers) {}

  std::optional<Error> error;
  std::map<Dataflow::Node, Interval> ranges;  // of indices, and of what is compared with a list of labels
  std::map<size_t, double> gains;             // of the layers
  std::set<size_t> patients;                  // the instances that made NaN or an infinity
  int64_t sickness = 0;                       // how many elements they made

 private:
  void onOperands(size_t index, Operands operands) override {
    const Dataflow::Instance& instance = flow_.instances()[index];
    if (instance.isFolded) return;
    NonFinite& taken = taken_[index] = {};
    for (size_t i = 0; i < operands.size(); ++i) {
      taken.add(*operands[i]);
      if (operands[i]->type().is(kInteger) && flow_.varies(instance.operands[i])) noteRange(instance, i, operands);
    }
    if (const auto layer = layers_.find(index);
        layer != layers_.end() && operands[layer->second.input]->type().is(kReal))
      inputs_.try_emplace(index, rootMeanSquare(*operands[layer->second.input]));
  }

  void onResult(size_t index, const Tensor& result) override {
    const Dataflow::Instance& instance = flow_.instances()[index];
    if (instance.isFolded || instance.facts.flow == Flow::forwarding || !flow_.varies(instance.result)) return;
    NonFinite given;
    given.add(result);
    const NonFinite& taken = taken_[index];
    const int64_t made = taken.nans > 0 ? 0 : given.nans + (taken.infinities > 0 ? 0 : given.infinities);
    if (made > 0 && patients.size() < kMostPatients) patients.insert(index);
    sickness += std::max(made, given.nans);
    if (inputs_.contains(index) && result.type().is(kReal))
      gains.try_emplace(index, rootMeanSquare(result) / inputs_[index]);
  }

  void noteRange(const Dataflow::Instance& instance, size_t i, Operands operands) {
    if (instance.facts.indices.contains(i, operands.size())) {
      if (const std::optional<int64_t> extent = indexedExtent(instance, i, operands))
        ranges.try_emplace(instance.operands[i], 0, static_cast<double>(*extent - 1));
    } else if (instance.facts.is(Fact::comparison) && i < 2 && !flow_.varies(instance.operands[1 - i]) &&
               operands[1 - i]->size() > 1) {
      const auto [low, high] = std::ranges::minmax(toVector<double>(*operands[1 - i]));
      if (low < high) ranges.try_emplace(instance.operands[i], low, high);
    }
  }

  const Dataflow& flow_;
  const Layers& layers_;
  std::unordered_map<size_t, NonFinite> taken_;
  std::map<size_t, double> inputs_;
};

class Doctor {
 public:
  Doctor(Probe& probe, const Tensors& model, const LeafRanges& ranges, const Constants& constants, uint64_t seed)
      : probe_(probe), flow_(probe.flow()), model_(model), ranges_(ranges), constants_(constants), seed_(seed) {}

  std::vector<Prior> run() {
    for (size_t i = 0; i < model_.size(); ++i) priors_.push_back(firstGuess(i));
    findLayers();
    if (std::ranges::any_of(model_, [](const Tensor& leaf) { return leaf.type().is(kInteger); })) narrowIndices();
    if (!check()) {
      Tensors trial = model_;
      pin(trial, drawn(), 0, trial.size());
      check();
    }
    scaleWeights();
    if (remedy()) scaleWeights();
    return priors_;
  }

 private:
  Prior firstGuess(size_t leaf) const {
    const Tensor& model = model_[leaf];
    Prior prior;
    // A lone float is likely to be a rate or a temperature, and a lone integer a count.
    if (model.size() == 1) prior.support = Support::fractions;
    // Bytes are likely to be pixels or weights, and wide unsigned integers the keys of random numbers.
    const bool takesAll = model.size() > 1 && (model.type().bits() <= 8 || model.type().is(kUnsigned));
    if (model.type().is(kInteger) && !takesAll) prior.range = {model.size() == 1 ? 1.0 : 0.0, 8};
    if (const std::optional<Interval> stated = ranges_[leaf]) {
      const Interval whole = everydayRange(model.type());
      if (stated->low > whole.low && stated->high < whole.high) prior.range = stated;
    }
    return prior;
  }

  // The largest leaf of floats that a factor is made of, if it comes straight from the inputs.
  std::optional<size_t> leafBehind(Dataflow::Node factor) const {
    std::optional<size_t> largest;
    for (const auto [leaf, isDirect] : flow_.sourcesOf({factor})) {
      if (!model_[leaf].type().is(kReal)) continue;
      if (!isDirect && model_[leaf].size() > 1) return std::nullopt;
      if (!largest || model_[leaf].size() > model_[*largest].size()) largest = leaf;
    }
    return largest;
  }

  void findLayers() {
    std::set<size_t> used;
    for (size_t index = 0; index < flow_.instances().size(); ++index) {
      const auto& [op, facts, operands, result, isFolded] = flow_.instances()[index];
      std::vector<size_t> factors;
      for (size_t i = 0; facts.weights && i < operands.size(); ++i) {
        if (facts.weights.contains(i, operands.size()))
          factors.insert(factors.begin(), i);
        else if (facts.data.contains(i, operands.size()))
          factors.push_back(i);
      }
      for (size_t i = 0; i < 2 && factors.size() >= 2; ++i) {
        const std::optional<size_t> leaf = leafBehind(operands[factors[i]]);
        if (!leaf || !used.insert(*leaf).second || !flow_.varies(operands[factors[1 - i]])) continue;
        const Tensor& weights = model_[*leaf];
        if (weights.size() == 0 || !layers_.try_emplace(index, *leaf, factors[1 - i]).second) continue;
        if (weights.rank() >= 2)
          priors_[*leaf].scale = powerOfTwoNear(std::sqrt(static_cast<double>(weights.dim(-1)) / weights.size()));
      }
    }
  }

  void narrowIndices() {
    Checkup checkup(flow_, layers_);
    probe_.run(model_, checkup);
    std::set<size_t> narrowed;
    for (const auto& [node, range] : checkup.ranges) {
      for (const auto [leaf, isDirect] : flow_.sourcesOf({node})) {
        if (!isDirect || !model_[leaf].type().is(kInteger) || ranges_[leaf]) continue;
        if (narrowed.insert(leaf).second || range.high < priors_[leaf].range->high) priors_[leaf].range = range;
      }
    }
  }

  // From the same random numbers each time, so that two checkups differ by their priors alone.
  Tensors drawn() const {
    Random random(seed_);
    Stylist stylist(constants_, random);
    Tensors trial;
    for (size_t i = 0; i < model_.size(); ++i) trial.push_back(stylist.draw(model_[i], priors_[i], Style::healthy));
    return trial;
  }

  bool check() {
    last_.emplace(flow_, layers_);
    last_->error = probe_.run(drawn(), *last_);
    return !last_->error;
  }

  // Puts these leaves of `fresh` into the trial, but for those that make it fail.
  void pin(Tensors& trial, const Tensors& fresh, size_t begin, size_t end) {
    Tensors changed = trial;
    for (size_t i = begin; i < end; ++i) changed[i] = fresh[i];
    Listener deaf;
    if (!probe_.run(changed, deaf)) {
      trial = std::move(changed);
    } else if (end - begin == 1) {
      priors_[begin].isPinned = true;
    } else if (end > begin) {
      pin(trial, fresh, begin, (begin + end) / 2);
      pin(trial, fresh, (begin + end) / 2, end);
    }
  }

  // A layer's gain is the root of its fan-in, whatever its layout. One that overflows hides those after it.
  void scaleWeights() {
    for (int round = 0; round < kMostScalings; ++round) {
      bool wasFarOff = false;
      for (const auto& [index, gain] : last_->gains) {
        if (!std::isnormal(gain) || (gain > 0.5 && gain < 2)) continue;
        priors_[layers_.at(index).leaf].scale /= powerOfTwoNear(gain);
        wasFarOff = true;
      }
      if (!wasFarOff) return;
      check();
    }
  }

  // Of the nearest leaves behind the op, the one for which the fewest supports have been tried.
  std::optional<size_t> suspectOf(const Dataflow::Instance& patient, const std::vector<int>& tried) const {
    std::vector<Dataflow::Node> operands;
    for (size_t i = 0; i < patient.operands.size(); ++i) {
      if (patient.facts.nonNegative.contains(i, patient.operands.size())) operands.push_back(patient.operands[i]);
    }
    std::vector<size_t> suspects;
    for (const auto [leaf, isDirect] : flow_.sourcesOf(operands.empty() ? patient.operands : operands)) {
      if (model_[leaf].type().is(kInexact) && !priors_[leaf].range && suspects.size() < kSuspects)
        suspects.push_back(leaf);
    }
    std::erase_if(suspects, [&](size_t leaf) { return tried[leaf] == static_cast<int>(Support::definite); });
    if (suspects.empty()) return std::nullopt;
    return std::ranges::min(suspects, {}, [&](size_t leaf) { return tried[leaf]; });
  }

  // Returns whether anything helped.
  bool remedy() {
    const int64_t atFirst = last_->sickness;
    int64_t sickness = atFirst;
    std::set<size_t> patients = last_->patients;
    std::vector<int> tried(model_.size());
    for (int round = 0; round < kMostRemedies && sickness > 0; ++round) {
      const std::vector<Prior> kept = priors_;
      std::set<size_t> suspects;
      for (const size_t patient : patients) {
        if (const std::optional<size_t> leaf = suspectOf(flow_.instances()[patient], tried)) suspects.insert(*leaf);
      }
      if (suspects.empty()) break;
      for (const size_t leaf : suspects) priors_[leaf].support = static_cast<Support>(++tried[leaf]);
      if (check() && last_->sickness < sickness) {
        sickness = last_->sickness;
        patients = last_->patients;
      } else {
        priors_ = kept;
        last_->gains.clear();
      }
    }
    return sickness < atFirst;
  }

  Probe& probe_;
  const Dataflow& flow_;
  const Tensors& model_;
  const LeafRanges& ranges_;
  const Constants& constants_;
  uint64_t seed_;
  std::vector<Prior> priors_;
  Layers layers_;
  std::optional<Checkup> last_;
};

}  // namespace

std::vector<Prior> healthyPriors(Probe& probe, const Tensors& model, const LeafRanges& ranges,
                                 const Constants& constants, uint64_t seed) {
  return Doctor(probe, model, ranges, constants, seed).run();
}

std::vector<Prior> sampledPriors(const Tensors& sample) {
  std::vector<Prior> priors;
  for (const Tensor& leaf : sample) {
    Prior& prior = priors.emplace_back(Prior{.isSampled = true});
    if (leaf.size() == 0 || !leaf.type().is(kReal | kInteger)) continue;
    const auto [low, high] = std::ranges::minmax(toVector<double>(leaf));
    if (leaf.type().is(kInteger)) prior.range = {low, high};
    if (leaf.type().is(kReal) && low >= 0) prior.support = Support::fractions;
    if (const double size = rootMeanSquare(leaf); leaf.type().is(kReal) && std::isnormal(size))
      prior.scale = powerOfTwoNear(size);
  }
  return priors;
}

}  // namespace assay
