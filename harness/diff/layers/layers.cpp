#include "harness/diff/layers/layers.h"

#include <algorithm>
#include <chrono>

#include "harness/diff/input_space.h"
#include "harness/diff/layers/draws.h"
#include "harness/diff/layers/models.h"
#include "harness/diff/layers/verdict.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/explorer.h"
#include "interpreter/math/cpu.h"
#include "interpreter/math/quantize.h"

namespace assay {
namespace {

using namespace layers;
using reports::Conclusion;
using reports::LayerCause;
using reports::Status;

constexpr int64_t kLeastGenerated = 8;
constexpr int64_t kMostGenerated = 32;
constexpr int64_t kMostFurtherSpread = 56;
constexpr int64_t kWorkOfFurtherSpread = 50'000'000;  // in elements
constexpr int kInputsToTellSigns = 3;
constexpr size_t kSamplesToSearchAround = 8;
// Below -9, TFLite takes the logistic for the exponential. That is off by up to this part of it, and by its square.
constexpr double kTailError = 0x1p-12;

std::vector<Tensors> firstSamples(const CompareOptions& options) {
  const std::span<const Tensors> all = options.samples;
  const std::span first = all.first(std::min(all.size(), kSamplesToSearchAround));
  return {first.begin(), first.end()};
}

class LayerComparison : Examiner {
 public:
  LayerComparison(ir::Function before, ir::Function after, const Pairing& pairing, const CompareOptions& options,
                  const DatasetOptions& dataset)
      : pairing_(pairing),
        options_(options),
        dataset_(dataset),
        models_(before, after, pairing, budget(), dataset.isStream),
        ledger_(emptyLedger()),
        isShared_(options.copies && !options.inputs && !dataset.isStream),
        backlog_(options.run, isShared_),
        helpers_(isShared_ ? std::min(math::threadsAtHand() - 1, options.copies->most) : 0) {}

  Conclusion run() {
    if (!helpers_.empty()) ops_ = models_.ops();
    backlog_.attend([&] { tryAll(); }, std::ssize(helpers_), std::bind_front(&LayerComparison::help, this));
    checkCancelled(options_.run);

    Conclusion conclusion = conclude();
    conclusion.ops = models_.usage();
    for (const Helper& helper : helpers_) addUsage(helper.usage, conclusion.ops);
    return conclusion;
  }

  const Digests& tried() const { return tried_; }

  // Those on which the first wrong layer was worst. None if no layer is.
  Tensors telltaleInputs() const {
    const auto wrong = std::ranges::find_if(ledger_.rows(), [](const Row& row) { return !row.inputs.empty(); });
    return wrong == ledger_.rows().end() ? Tensors() : wrong->inputs;
  }

 private:
  struct Helper {
    Models* copies = nullptr;
    Originals originals;
    OpUsage usage;
  };

  Ledger emptyLedger() const { return {options_.leeway, !pairing_.roundsAlike}; }

  void help(Hand hand, const std::function<bool()>& isClosed, const std::function<void()>& serve) {
    RunOptions run = options_.run;
    run.isCancelled = isClosed;
    options_.copies->lend([&](ir::Function before, ir::Function after) {
      Models copies(before, after, pairing_, run, false);
      Helper& helper = helpers_[hand - 1];
      helper.copies = &copies;
      for (size_t i = 0; const ir::Op op : copies.ops()) helper.originals.emplace(op.impl(), ops_.at(i++));
      serve();
      helper.usage = copies.usage();
    });
  }

  void tryAll() {
    const std::vector<Tensors> alone{options_.inputs.value_or(Tensors())};
    const std::vector<Tensors>& samples = options_.inputs ? alone : options_.samples;
    for (size_t i = 0; i < samples.size() && !ending_; ++i) {
      offer(inReals(samples[i]), Source::given);
      if (dataset_.onSample && i + 1 < samples.size()) dataset_.onSample(i + 1 - backlog_.size(), samples.size());
    }
    backlog_.completeAll();
    if (dataset_.onSample && !samples.empty()) dataset_.onSample(samples.size(), samples.size());
    if (!options_.inputs && !dataset_.isStream) generate();
  }

  // A stream is one run to the interpreter.
  RunOptions budget() const {
    RunOptions run = options_.run;
    const auto runs = static_cast<int64_t>(dataset_.isStream ? std::max<size_t>(options_.samples.size(), 1) : 1);
    run.maxSeconds *= static_cast<double>(runs);
    run.maxSteps = run.maxSteps > INT64_MAX / 2 / runs ? INT64_MAX / 2 : run.maxSteps * runs;
    return run;
  }

  Tensors inReals(Tensors inputs) const {
    inputs = adoptInputs(models_.before(), std::move(inputs));
    std::ranges::transform(inputs, inputs.begin(), realValues);
    return inputs;
  }

  // How many tensors the next few inputs saturate. They are not booked.
  int64_t saturatedBy(Draws draws) {
    Ledger apart = emptyLedger();
    for (int i = 0; i < kInputsToTellSigns && !ending_; ++i) {
      if (const std::optional<Tensors> inputs = draws.draw(0)) models_.attempt(*inputs, Source::spread, apart);
    }
    int64_t count = 0;
    for (const Row& row : apart.rows())
      count += row.figures[static_cast<size_t>(Source::spread)].range.saturatedSamples;
    return count;
  }

  void generate() {
    start_ = std::chrono::steady_clock::now();
    Draws draws(models_.before(), models_.after(), pairing_, options_.domains, options_.run.seed);
    const std::optional<Draws> halves = draws.withoutSigns();
    if (halves && 2 * (saturatedBy(*halves) + kInputsToTellSigns) < saturatedBy(draws)) draws = *halves;
    Explorer::Options exploring{options_.run, draws.domains(), firstSamples(options_)};
    // It also refuses a domain that does not suit the inputs.
    Explorer explorer(models_.before(), pairing_.keepsOrder() ? models_.after() : models_.before(), builtinOps(),
                      std::move(exploring));
    const auto draw = [&](int turn) {
      const std::optional<Tensors> inputs = ending_ || isLate() ? std::nullopt : draws.draw(turn);
      if (inputs) offer(*inputs, turn < Draws::kSpread ? Source::spread : Source::generated);
    };
    for (int turn = 0; turn < Draws::kCount; ++turn) draw(turn);
    explorer_ = &explorer;
    if (!isSettled() && !explorer.explore(*this) && !refusal_) refusal_ = explorer.failure();
    explorer_ = nullptr;
    backlog_.completeAll();
    // The extremes of a small tensor vary much from one input to the next, so its range takes more to judge.
    const auto hasRange = [](const Row& row) { return stepOf(row.type) > 0; };
    if (samples_ > 0 || pairing_.roundsAlike || ledger_.hasBreach() || std::ranges::none_of(ledger_.rows(), hasRange))
      return;
    const int64_t more =
        std::clamp<int64_t>(kWorkOfFurtherSpread / (lastWork_ + 1), Draws::kSpread, kMostFurtherSpread);
    for (int64_t i = 0; i < more; ++i) draw(0);
  }

  bool isLate() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() >
           options_.run.maxSeconds / 2;
  }

  Hearing examine(const std::shared_ptr<const Tensors>& leaves, Origin /*origin*/) override {
    return [=, this](Hand /*hand*/) { return [=, this] { return attemptFound(*leaves); }; };
  }

  std::optional<int64_t> attemptFound(const Tensors& leaves) {
    const int64_t before = generated_;
    offer(inReals(explorer_->build(leaves)), Source::generated);
    if (lastWork_ == 0) backlog_.completeAll();
    return generated_ == before && backlog_.size() == 0 ? std::nullopt : std::optional(lastWork_);
  }

  bool isSettled() const override {
    return ending_ || generated_ + backlog_.size() >= (ledger_.hasBreach() ? Draws::kCount : kMostGenerated) ||
           isLate();
  }
  bool wantsSpecial() const override { return false; }

  // An input's figures are booked apart, on any thread, and then added. The search for a cause needs all inputs at
  // once.
  void offer(const Tensors& inputs, Source source) {
    checkCancelled(options_.run);
    auto attemptHere = [=, this] {
      return ending_ ? 0 : take(models_.attempt(inputs, source, ledger_), inputs, source);
    };
    if (!isShared_ || ledger_.hasBreach()) return backlog_.runNow([&](Hand /*hand*/) { return attemptHere; });
    backlog_.offer([=, this](Hand hand) -> Backlog::Completion {
      const auto apart = std::make_shared<Ledger>(emptyLedger());
      const Models::Outcome outcome =
          (hand == kOwnHand ? models_ : *helpers_[hand - 1].copies).attempt(inputs, source, *apart);
      if (apart->hasBreach()) return attemptHere;
      return [=, this]() -> int64_t {
        if (ending_) return 0;
        ledger_.add(*apart, source, hand == kOwnHand ? nullptr : &helpers_[hand - 1].originals);
        return take(outcome, inputs, source);
      };
    });
  }

  int64_t take(const Models::Outcome& outcome, const Tensors& inputs, Source source) {
    ending_ = outcome.ending;
    if (outcome.refusal) refusal_ = outcome.refusal;
    if (!beforeFault_) beforeFault_ = outcome.beforeFault;
    if (!outcome.isBooked) return 0;
    ++(source == Source::given ? samples_ : generated_);
    tried_.insert(digestOf(inputs));
    return lastWork_ = outcome.work;
  }

  Conclusion conclude() const {
    if (ending_ && (!ledger_.hasBreach() || ending_->status == Status::limit)) return *ending_;
    if (samples_ + generated_ == 0 && refusal_) {
      Conclusion none = reports::inconclusive(reports::Doubt::noInput);
      none.error = refusal_;
      return none;
    }
    Conclusion conclusion =
        layers::conclude({ledger_, samples_, generated_, !pairing_.roundsAlike, options_.domains.empty()}, dataset_);
    for (size_t i = 0; const reports::ResultFigures figures : std::vector(conclusion.conversion->results))
      conclusion.conversion->results[pairing_.results[i++]] = figures;
    std::optional<reports::LayerFault>& fault = conclusion.conversion->fault;
    if (fault && fault->result) fault->result = pairing_.results[*fault->result];
    if (conclusion.status != Status::pass || (!beforeFault_ && (samples_ > 0 || generated_ >= kLeastGenerated)))
      return conclusion;
    conclusion.status = Status::inconclusive;
    conclusion.doubt = beforeFault_ ? reports::Doubt::layer : reports::Doubt::tooFewInputs;
    fault = beforeFault_;
    return conclusion;
  }

  const Pairing& pairing_;
  const CompareOptions& options_;
  const DatasetOptions& dataset_;
  Models models_;
  Ledger ledger_;
  bool isShared_;
  Backlog backlog_;
  std::vector<Helper> helpers_;
  std::vector<ir::Op> ops_;  // for them
  Explorer* explorer_ = nullptr;
  std::chrono::steady_clock::time_point start_;
  int64_t samples_ = 0;
  int64_t generated_ = 0;
  int64_t lastWork_ = 0;
  Digests tried_;
  std::optional<Conclusion> ending_;  // after which no input is tried
  std::optional<Error> refusal_;      // of a generated input, by BEFORE
  std::optional<reports::LayerFault> beforeFault_;
};

// Whether each layer is right on the input that shows a wrong value. Two engines' kernels then differ, and no more.
bool layersExplain(const Conclusion& whole, ir::Function before, ir::Function after, const Pairing& pairing,
                   CompareOptions options) {
  if (whole.status != Status::fail || !whole.example) return false;
  const Finding& finding = whole.example->finding;
  if (finding.kind != FindingKind::wrongValue || finding.needsSpecial) return false;
  options.inputs = whole.example->inputs;
  const DatasetOptions none;
  const Conclusion layered = LayerComparison(before, after, pairing, options, none).run();
  return layered.status == Status::pass || layered.doubt == reports::Doubt::layer;
}

// Models that round alike are held to each other's results too, on the inputs that a search finds.
Comparison alsoAsWholes(Conclusion layered, const Digests& tried, ir::Function before, ir::Function after,
                        const Pairing& pairing, const CompareOptions& options, ModuleCache& cache) {
  const std::optional<reports::LayerFault>& fault = layered.conversion ? layered.conversion->fault : std::nullopt;
  CompareOptions whole = options;
  whole.samples = firstSamples(options);
  whole.leeway.frozenVariables = pairing.crossesDialects;
  Comparison comparison = compareFunctions(before, after, whole, cache);
  Conclusion& conclusion = comparison.conclusion;
  if (pairing.crossesDialects && layered.status == Status::pass &&
      layersExplain(conclusion, before, after, pairing, options)) {
    whole.leeway.rtol = std::max(whole.leeway.rtol, kTailError);
    whole.leeway.atol = std::max(whole.leeway.atol, kTailError * kTailError);
    comparison = compareFunctions(before, after, whole, cache);
  }
  // Rounding that grows with depth does not matter once each layer is known to be right.
  const bool isLifted = conclusion.doubt == reports::Doubt::unstable && layered.status == Status::pass;
  const bool isLowered = conclusion.status == Status::pass && fault && fault->cause == LayerCause::unmatchedState &&
                         whole.leeway.frozenVariables;
  if (isLifted || isLowered) return {std::move(layered)};
  if (layered.status == Status::pass && conclusion.status == Status::pass) {
    conclusion.conversion = std::move(layered.conversion);
    conclusion.conversion->isAside = true;
    const auto more = std::ranges::count_if(tried, [&](uint64_t digest) { return !comparison.tried.contains(digest); });
    conclusion.coverage.compared += static_cast<int>(more);
    conclusion.coverage.withinRounding += static_cast<int>(more);
  }
  return comparison;
}

}  // namespace

Comparison compareModels(ir::Function before, ir::Function after, const CompareOptions& options,
                         const DatasetOptions& dataset, bool wantsCounterexample, ModuleCache& cache) {
  const bool areSound = !cache.verifier().faultOf(before) && !cache.verifier().faultOf(after);
  const std::optional<Pairing> pairing = areSound && !options.uninterpreted ? pairUp(before, after) : std::nullopt;
  verify(pairing || !areSound || !dataset.isAsked(),
         "streams and limits on samples need two models that take and give the same tensors of numbers");
  if (!pairing || !(pairing->isConversion || dataset.isAsked()) ||
      (pairing->roundsAlike && options.leeway.matmulBits > 0 && !dataset.isAsked()))
    return compareFunctions(before, after, options, cache);

  LayerComparison layers(before, after, *pairing, options, dataset);
  Conclusion layered = layers.run();
  const bool blamesLayer = layered.status == Status::fail && layered.conversion;
  const bool isTolerant = options.leeway.atol > 0 || options.leeway.rtol > 0;
  if (pairing->roundsAlike && pairing->keepsOrder() && !dataset.isAsked() && (!blamesLayer || isTolerant))
    return alsoAsWholes(std::move(layered), layers.tried(), before, after, *pairing, options, cache);

  // A case can show the fault only where it reaches the results.
  CompareOptions once = options;
  once.inputs = layered.example ? layered.example->inputs : layers.telltaleInputs();
  once.leeway.frozenVariables = pairing->crossesDialects;
  if (!wantsCounterexample || layered.status != Status::fail || once.inputs->empty() || !pairing->keepsOrder())
    return {std::move(layered)};
  for (size_t i = 0; const Type* type : inputTypes(before)) {
    Tensor& input = (*once.inputs)[i++];
    if (type->element.is(kQuantized)) input = math::quantize(input, type->element, {});
  }
  return {std::move(layered), compareFunctions(before, after, once, cache).counterexample};
}

}  // namespace assay
