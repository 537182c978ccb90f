#include "harness/diff/diff.h"

#include <algorithm>

#include "harness/diff/backend.h"
#include "harness/diff/counterexample.h"
#include "harness/diff/docket.h"
#include "harness/diff/externals.h"
#include "harness/diff/layers/layers.h"
#include "harness/inputs/entry.h"
#include "interpreter/math/cpu.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

// The search keeps no more helpers than this busy, and their copies of the two programs stay within this size.
constexpr size_t kMostCopies = 3;
constexpr size_t kMostBytesOfCopies = 512 << 20;
constexpr size_t kBytesPerOp = 6 << 10;  // of BEFORE, with its counterpart and their plans

class ProgramDiff {
 public:
  ProgramDiff(const ir::Source& program, const DiffOptions& options)
      : options_(options),
        source_(program),
        before_(ir::load(program)),
        ops_(before_.root().nestedOps().size()),
        wantsRepro_(options.makesRepro) {
    const CompareOptions& compare = options.compare;
    const bool namesInputs =
        compare.inputs || !compare.samples.empty() ||
        std::ranges::any_of(compare.domains, [](const Domain& one) { return one.input.has_value(); });
    const bool hasOneEntry = !options.entry.empty() || namesInputs || before_.functions().empty();
    functions_ = hasOneEntry ? std::vector{findEntry(before_, options.entry)} : comparedFunctions(before_);
  }

  DiffResult against(const History& history) {
    ir::Source source = history.first;
    for (size_t i = 0; i < history.stages.size() && !result_.brokenBy; ++i) {
      const Stage& stage = history.stages[i];
      source = stage.source(source, options_.compare.run);
      source.file = stage.name;
      compareStage(source, history.stages.size() > 1);
      if (failed_) result_.brokenBy = i;
    }
    return std::move(result_);
  }

  DiffResult against(Engine& backend) {
    ModuleCache cache;
    for (const ir::Function function : functions_)
      add(function, function, "", compareWithBackend(backend, function, options_.compare, cache));
    return std::move(result_);
  }

 private:
  // Among several stages, one that cannot be read does not keep the others from being compared.
  void compareStage(const ir::Source& source, bool isAmongSeveral) {
    const std::string stage = isAmongSeveral ? source.file : "";
    std::optional<ir::Module> after;
    try {
      after = ir::load(source);
    } catch (const Error& error) {
      if (!isAmongSeveral) throw;
      return add({.line = error.location.line, .stage = stage, .conclusion = reports::stoppedBy(error)});
    }
    const Counterparts counterparts(before_, *after);
    ModuleCache cache;
    std::vector<ir::Function> compared;
    for (const ir::Function function : functions_) compared.push_back(counterparts.of(function));
    // A counterexample belongs to the modules that it was found in.
    Docket(functions_.size(), options_.compare.run)
        .hear(
            options_.makesRepro ? 1 : math::threadsAtHand(),
            [&](size_t i) { return compare(i, compared[i], source, cache); },
            [&](Docket& docket) { help(source, docket); },
            [&](size_t i, Comparison comparison) { add(functions_[i], compared[i], stage, std::move(comparison)); });
    if (options_.entry.empty()) addOtherFaults(*after, compared, stage, cache.verifier());
  }

  // With modules of its own, since one thread at a time may use a module.
  void help(const ir::Source& source, Docket& docket) const {
    DiffOptions options = options_;
    options.compare.run.isCancelled = [&] { return docket.isClosed(); };
    const ProgramDiff own(source_, options);
    const ir::Module after = ir::load(source);
    const Counterparts counterparts(own.before_, after);
    ModuleCache cache;
    while (const std::optional<size_t> i = docket.take())
      docket.give(*i, {own.compare(*i, counterparts.of(own.functions_[*i]), source, cache).conclusion});
  }

  Copies copiesOf(size_t function, const ir::Source& source) const {
    const auto lend = [=, this](const std::function<void(ir::Function, ir::Function)>& use) {
      const ProgramDiff own(source_, options_);
      const ir::Module after = ir::load(source);
      use(own.functions_[function], Counterparts(own.before_, after).of(own.functions_[function]));
    };
    const size_t bytes = source_.text.size() + source.text.size() + kBytesPerOp * ops_;
    return {lend, static_cast<int64_t>(std::min(kMostCopies, kMostBytesOfCopies / (bytes + 1)))};
  }

  // Nothing is known of a function without a body, so only a difference can be told.
  Comparison compare(size_t function, ir::Function after, const ir::Source& source, ModuleCache& cache) const {
    if (!after) return {reports::inconclusive(reports::Doubt::noCounterpart)};
    const ir::Function before = functions_[function];
    CompareOptions options = options_.compare;
    options.copies = copiesOf(function, source);
    Comparison plain = compareModels(before, after, options, options_.dataset, wantsRepro_, cache);
    if (plain.conclusion.status != reports::Status::unsupported || options_.compare.uninterpreted ||
        !callTheSameExternals(before, after))
      return plain;
    options.uninterpreted = true;
    Comparison other = compareFunctions(before, after, options, cache);
    if (other.conclusion.status == reports::Status::pass)
      plain.conclusion.error->message += "; the two agree if its calls may be reordered, as --uninterpreted takes it";
    return other.conclusion.status == reports::Status::fail ? std::move(other) : std::move(plain);
  }

  // Those of functions that no comparison has reached, each once.
  void addOtherFaults(const ir::Module& after, const std::vector<ir::Function>& compared, const std::string& stage,
                      Verifier& verifier) {
    std::set<std::string> told;
    for (const ir::Function function : compared) {
      if (const std::optional<Error> fault = function ? verifier.faultOf(function) : std::nullopt)
        told.insert(fault->diagnostic());
    }
    for (const auto& [function, fault] : verifier.introducedFaults(before_, after)) {
      if (told.insert(fault.diagnostic()).second)
        add({std::string(function.symbol()), 0, stage, reports::illFormed(fault)});
    }
  }

  void add(ir::Function before, ir::Function after, const std::string& stage, Comparison comparison) {
    FunctionDiff diff{std::string(before.symbol()), before.location().line, stage, std::move(comparison.conclusion)};
    if (comparison.counterexample && wantsRepro_) {
      try {
        diff.repro = reproText(*comparison.counterexample, before, after);
        wantsRepro_ = false;
      } catch (const Error& error) {
        if (error.kind != ErrorKind::unsupported) throw;
        diff.whyNoRepro = error;
      }
    } else if (wantsRepro_ && diff.conclusion.status == reports::Status::fail && diff.conclusion.conversion) {
      diff.whyNoRepro = Error(ErrorKind::unsupported, "the layer's fault does not stand out in the model's results");
    }
    add(std::move(diff));
  }

  void add(FunctionDiff diff) {
    failed_ = failed_ || diff.conclusion.status == reports::Status::fail;
    if (options_.onProgress) options_.onProgress(diff);
    result_.functions.push_back(std::move(diff));
  }

  const DiffOptions& options_;
  const ir::Source& source_;
  ir::Module before_;
  size_t ops_;
  std::vector<ir::Function> functions_;
  bool wantsRepro_;
  bool failed_ = false;
  DiffResult result_;
};

}  // namespace

std::string nameOf(const FunctionDiff& diff) {
  if (diff.function.empty()) return diff.stage;
  return concat("@", diff.function, diff.stage.empty() ? "" : " after ", diff.stage);
}

DiffResult diff(const History& history, const DiffOptions& options) {
  return ProgramDiff(history.first, options).against(history);
}

DiffResult diff(const ir::Source& program, Engine& backend, const DiffOptions& options) {
  return ProgramDiff(program, options).against(backend);
}

}  // namespace assay
