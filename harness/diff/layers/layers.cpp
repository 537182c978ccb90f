#include "harness/diff/layers/layers.h"

#include <algorithm>
#include <chrono>

#include "harness/diff/layers/arithmetic.h"
#include "harness/diff/layers/draws.h"
#include "harness/diff/layers/verdict.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/explorer.h"
#include "interpreter/math/quantize.h"
#include "interpreter/value/cause.h"
#include "reports/errors.h"
#include "harness/diff/input_space.h"

namespace assay {
namespace {

using namespace layers;
using reports::Conclusion;
using reports::LayerCause;
using reports::Status;

constexpr int64_t kLeastGenerated = 8;
constexpr int64_t kMostGenerated = 32;
constexpr size_t kSamplesToSearchAround = 8;
// Below -9, TFLite takes the logistic for the exponential. That is off by up to this part of it, and by its square.
constexpr double kTailError = 0x1p-12;

std::vector<Tensors> firstSamples(const CompareOptions& options) {
  const std::span<const Tensors> all = options.samples;
  const std::span first = all.first(std::min(all.size(), kSamplesToSearchAround));
  return {first.begin(), first.end()};
}

// With quantized weights, and alone at that place.
ir::Op contractionAt(const Location& place, ir::Function entry) {
  std::vector<ir::Op> ops = entry.parent().nestedOps();
  std::erase_if(ops, [&](ir::Op op) {
    return factsOf(op).flow != Flow::contraction || concat(op.location()) != concat(place) ||
           op.operands().size() < 2 || !op.operands()[1].type().element.is(kQuantized);
  });
  return ops.size() == 1 ? ops[0] : ir::Op();
}

// TFLite's kernels take no other parameters for their weights, so a model that states others is wrong.
std::optional<Conclusion> refusedWeights(const Error& error, ir::Function entry) {
  if (error.cause != Cause::weightsZeroPoint && error.cause != Cause::weightsAxis) return std::nullopt;
  const ir::Op op = contractionAt(error.location, entry);
  if (!op) return std::nullopt;
  const Quantization& levels = op.operands()[1].type().element.quantization();
  reports::LayerFault fault{
      .cause = LayerCause::channelAxis, .layer = 0, .got = static_cast<double>(levels.axis.value_or(0))};
  if (error.cause == Cause::weightsZeroPoint) {
    const int64_t furthest = std::ranges::max(levels.zeroPoints, {}, [](int64_t zero) { return std::abs(zero); });
    fault = {.cause = LayerCause::zeroPoint, .layer = 0, .got = static_cast<double>(furthest), .due = 0};
  }
  for (const ir::Value operand : op.operands()) fault.types.push_back(operand.type().text);
  fault.types.push_back(op.results()[0].type().text);
  reports::Layer layer = layerOf(op);
  layer.status = reports::LayerStatus::wrong;
  return Conclusion{.status = Status::fail, .conversion = reports::Conversion{.layers = {layer}, .fault = fault}};
}

class LayerComparison : Examiner {
 public:
  LayerComparison(ir::Function before, ir::Function after, const Pairing& pairing, const CompareOptions& options,
                  const DatasetOptions& dataset)
      : pairing_(pairing),
        options_(options),
        dataset_(dataset),
        before_(before, budget(), dataset.isStream),
        after_(after, budget(), dataset.isStream),
        ledger_(options.leeway, !pairing.roundsAlike) {}

  Conclusion run() {
    const std::vector<Tensors> alone{options_.inputs.value_or(Tensors())};
    const std::vector<Tensors>& samples = options_.inputs ? alone : options_.samples;
    for (size_t i = 0; i < samples.size() && !ending_; ++i) {
      attempt(inReals(samples[i]), Source::given);
      if (dataset_.onSample) dataset_.onSample(ending_ ? samples.size() : i + 1, samples.size());
    }
    if (!options_.inputs && !dataset_.isStream) generate();
    checkCancelled(options_.run);

    Conclusion conclusion = conclude();
    for (const Model* model : {&before_, &after_}) addUsage(model->recorder().usage(), conclusion.ops);
    return conclusion;
  }

  const Digests& tried() const { return tried_; }

  // Those on which the first wrong layer was worst. None if no layer is.
  Tensors telltaleInputs() const {
    const auto wrong = std::ranges::find_if(ledger_.rows(), [](const Row& row) { return !row.inputs.empty(); });
    return wrong == ledger_.rows().end() ? Tensors() : wrong->inputs;
  }

 private:
  // A stream is one run to the interpreter.
  RunOptions budget() const {
    RunOptions run = options_.run;
    const auto runs = static_cast<int64_t>(dataset_.isStream ? std::max<size_t>(options_.samples.size(), 1) : 1);
    run.maxSeconds *= static_cast<double>(runs);
    run.maxSteps = run.maxSteps > INT64_MAX / 2 / runs ? INT64_MAX / 2 : run.maxSteps * runs;
    return run;
  }

  Tensors inReals(Tensors inputs) const {
    inputs = adoptInputs(before_.entry(), std::move(inputs));
    std::ranges::transform(inputs, inputs.begin(), realValues);
    return inputs;
  }

  void generate() {
    start_ = std::chrono::steady_clock::now();
    Draws draws(before_.entry(), after_.entry(), pairing_, options_.domains, options_.run.seed);
    Explorer::Options exploring{options_.run, draws.domains(), firstSamples(options_)};
    // It also refuses a domain that does not suit the inputs.
    Explorer explorer(before_.entry(), pairing_.keepsOrder() ? after_.entry() : before_.entry(), builtinOps(),
                      std::move(exploring));
    for (int turn = 0; turn < Draws::kCount && !ending_ && !isLate(); ++turn) {
      if (const std::optional<Tensors> inputs = draws.draw(turn))
        attempt(*inputs, turn < Draws::kSpread ? Source::spread : Source::generated);
    }
    explorer_ = &explorer;
    if (!isSettled() && !explorer.explore(*this) && !refusal_) refusal_ = explorer.failure();
    explorer_ = nullptr;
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
    attempt(inReals(explorer_->build(leaves)), Source::generated);
    if (generated_ == before) return std::nullopt;
    int64_t work = 0;
    for (const Node& node : after_.trace().nodes) work += node.value.size();
    return work;
  }

  bool isSettled() const override {
    return ending_ || generated_ >= (ledger_.hasBreach() ? Draws::kCount : kMostGenerated) || isLate();
  }
  bool wantsSpecial() const override { return false; }

  static bool suits(const Tensors& inputs, ir::Function entry) {
    return std::ranges::equal(inputs, inputTypes(entry), [](const Tensor& input, const Type* type) {
      return compatible(input.shape(), type->shape);
    });
  }

  bool runBefore(const Tensors& inputs, Source source) {
    try {
      before_.run(inputs);
      return true;
    } catch (const Error& error) {
      if (error.kind != ErrorKind::runtime && error.kind != ErrorKind::contradiction) {
        ending_ = reports::stoppedBy(error);
      } else if (source == Source::given) {
        (ending_ = reports::inconclusive(reports::Doubt::givenInputRaises))->error = error;
      }
      refusal_ = error;
      return false;
    }
  }

  bool runAfter(const Tensors& inputs, const Tensors& ordered) {
    try {
      after_.run(ordered);
      return true;
    } catch (const Error& error) {
      if (!pairing_.roundsAlike) ending_ = refusedWeights(error, after_.entry());
      const bool isFinding = reports::statusOf(error.kind) == Status::fail || error.kind == ErrorKind::invalid;
      if (!ending_) ending_ = isFinding ? failure({*findingOf(error), inputs}) : reports::stoppedBy(error);
      return false;
    }
  }

  static Conclusion failure(reports::Example example) {
    return {.status = Status::fail, .example = std::move(example)};
  }

  void attempt(const Tensors& inputs, Source source) {
    checkCancelled(options_.run);
    Tensors ordered;
    for (const size_t input : pairing_.inputs) ordered.push_back(inputs[input]);
    // A converter may fix an extent that was dynamic.
    if (source != Source::given && !(suits(inputs, before_.entry()) && suits(ordered, after_.entry()))) return;
    if (!runBefore(inputs, source) || !runAfter(inputs, ordered)) return;

    std::vector<NodeId> due;
    for (size_t i = 0; i < pairing_.results.size(); ++i) {
      const Tensor& want = before_.trace()[due.emplace_back(before_.trace().results[pairing_.results[i]])].value;
      const Tensor& got = after_.trace()[after_.trace().results[i]].value;
      if (got.shape() == want.shape()) continue;
      ending_ = failure({{.kind = FindingKind::wrongShape,
                          .value = Observable{.position = pairing_.results[i]},
                          .difference = Difference{concat(got), concat(want)}},
                         inputs});
      return;
    }
    if (pairing_.beforeRounds && !pairing_.roundsAlike && !beforeFault_) checkBefore();
    const Reference reference(before_.trace(), pairing_.beforeRounds ? before_.idealRun() : before_.plainRun());
    ledger_.add(after_, reference, due, inputs, source);
    ++(source == Source::given ? samples_ : generated_);
    tried_.insert(digestOf(inputs));
  }

  // AFTER is held against what BEFORE means, which shows nothing if BEFORE does not do that.
  void checkBefore() {
    for (NodeId id = 0; id < before_.trace().nodes.size() && !beforeFault_; ++id) {
      beforeFault_ = checkArithmetic(before_, id).fault;
      if (beforeFault_) beforeFault_->beforeOp = before_.trace()[id].op.name();
    }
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
  Model before_;
  Model after_;
  Ledger ledger_;
  Explorer* explorer_ = nullptr;
  std::chrono::steady_clock::time_point start_;
  int64_t samples_ = 0;
  int64_t generated_ = 0;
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
Comparison alsoAsWholes(Conclusion layered, const Digests& tried, ir::Function before, ir::Function after, const Pairing& pairing,
                        const CompareOptions& options, ModuleCache& cache) {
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
