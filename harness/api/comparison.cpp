// The API's diff and reduce, and the host's callables as engines.
#include <algorithm>

#include "harness/api/instances.h"
#include "harness/diff/diff.h"
#include "harness/engines/backend.h"
#include "harness/inputs/entry.h"
#include "harness/reduce/modules.h"
#include "interpreter/read/formats.h"
#include "interpreter/read/load.h"

namespace assay::v1 {
namespace {

// An Error of the host's is a refusal, or else one of this kind.
template <class Call>
auto callEngine(assay::ErrorKind kind, const std::string& prefix, const Call& call) {
  try {
    return call();
  } catch (const Error& error) {
    if (error.kind == ErrorKind::unsupported) unsupported("refuses the program: ", error.message);
    throw assay::Error(kind, prefix + error.message);
  } catch (...) {
    throw HostException{std::current_exception()};
  }
}

class HostPass : public assay::Pass {
 public:
  explicit HostPass(const v1::Pass& pass) : pass_(pass) {}

  std::string name() const override { return pass_.name; }
  std::string rewrite(std::string_view program, const RunOptions& /*options*/) override {
    const ir::Source source{pass_.name, program};
    const std::string text =
        ir::isBinary(source) || !ir::isMlir(source) ? ir::load(source).print() : std::string(program);
    return callEngine(assay::ErrorKind::invalid, pass_.name + " failed: ", [&] { return pass_.rewrite(text); });
  }

 private:
  const v1::Pass& pass_;
};

class HostBackend : public Engine {
 public:
  explicit HostBackend(const v1::Backend& backend) : backend_(backend) {}

  std::string name() const override { return backend_.name; }
  Tensors run(ir::Function entry, const Tensors& inputs, const RunOptions& /*options*/) override {
    return runOutside(name(), entry, inputs, [&](const std::string& text) {
      const std::vector<Tensor> given = wrapAll(inputs);
      return valuesOf(
          callEngine(assay::ErrorKind::runtime, "raised an error: ", [&] { return backend_.run(text, given); }));
    });
  }

 private:
  const v1::Backend& backend_;
};

Passes passesOf(const std::vector<Pass>& passes) {
  verify(!passes.empty(), "there is no pass to compare the program with");
  Passes all;
  for (const Pass& pass : passes) {
    if (pass.rewrite) all.push_back(std::make_shared<HostPass>(pass));
    if (!pass.rewrite) all.push_back(std::make_shared<CommandPass>(pass.name));
  }
  return all;
}

std::unique_ptr<Engine> engineOf(const Backend& backend, const RunOptions& options) {
  if (backend.run) return std::make_unique<HostBackend>(backend);
  return std::make_unique<assay::Backend>(backend.name, options);
}

const ir::Source& sourceOf(const Program& program) { return Access::unwrap(program).source(); }

// Calls `work` with the library's form of the options.
template <class Work>
auto comparing(const DiffOptions& options, const Work& work) {
  return guardedDeep([&] {
    verify(options.floats == "ieee" || options.floats == "finite", "floats are ieee or finite, not ",
           assay::quoted(options.floats));
    verify(options.timeout.value_or(1) > 0, "a timeout must be positive");
    verify(!options.inputs || (options.samples.empty() && options.domains.empty()),
           "inputs exclude samples and domains");
    Polling polling(options.poll);
    CompareOptions compare{
        .run = {.seed = options.seed,
                .maxSeconds = options.timeout.value_or(RunOptions().maxSeconds),
                .isCancelled = polling.cancellation()},
        .leeway = leewayOf(options.floats == "ieee", options.rtol, options.atol, options.matmulPrecision),
        .domains = parseDomains(options.domains)};
    if (options.inputs) compare.inputs = valuesOf(*options.inputs);
    std::ranges::transform(options.samples, std::back_inserter(compare.samples), valuesOf);
    return polling.around([&] { return work(compare); });
  });
}

Verdict verdictOf(const FunctionDiff& compared, const std::string& file) {
  const reports::Conclusion& conclusion = compared.conclusion;
  reports::CaseResult result{nameOf(compared), file, compared.line};
  recordConclusion(conclusion, result);
  Verdict verdict = wrap(result);
  const bool blamesOp = conclusion.divergence && conclusion.divergence->fault;
  if (blamesOp || result.finding)
    verdict.origin = originAmong(blamesOp ? conclusion.divergence->fault->notes : result.finding->notes, file);
  if (conclusion.example && conclusion.status != reports::Status::pass) {
    verdict.inputs = wrapAll(conclusion.example->inputs);
    verdict.before = Access::wrap(conclusion.example->before);
    verdict.after = Access::wrap(conclusion.example->after);
  }
  return verdict;
}

Diff diffOf(const DiffResult& result, const Program& program) {
  Diff diff;
  for (const FunctionDiff& each : result.functions) diff.functions.push_back(verdictOf(each, sourceOf(program).file));
  diff.equivalent = !diff.functions.empty() && std::ranges::none_of(diff.functions, &Verdict::isRed);
  return diff;
}

Reduction wrap(const assay::Reduction& reduction) {
  return {reduction.text,
          reduction.failure.signature(),
          reduction.failure.finding.op,
          static_cast<int64_t>(reduction.ops),
          reduction.trials,
          reduction.isFinished};
}

template <class Work>
std::optional<Reduction> reducing(const Program& program, const ReduceOptions& options, const Work& work) {
  return comparing(options.diff, [&](const CompareOptions& compare) {
    verify(compare.samples.empty() && compare.domains.empty(), "a reduction takes no samples or domains");
    verify(options.maxTrials > 0, "the number of trials must be positive, got ", options.maxTrials);
    return work(ir::load(sourceOf(program)), compare, assay::ReduceOptions{options.maxTrials, "assay.reduce"});
  });
}

std::optional<Reduction> reduceSuspect(ir::Function entry, Suspect suspect, const CompareOptions& compare,
                                       const assay::ReduceOptions& options) {
  suspect.run = compare.run;
  suspect.leeway = compare.leeway;
  std::optional<Failure> failure = failureOf(entry, compare.inputs, suspect);
  if (!failure) return std::nullopt;
  return wrap(assay::reduce(entry, std::move(*failure), suspect, options));
}

}  // namespace

Diff diff(const Program& before, const Program& after, const DiffOptions& options) {
  return comparing(options, [&](const CompareOptions& compare) {
    const Stage stage{sourceOf(after).file, [&](const ir::Source&, const RunOptions&) { return sourceOf(after); }};
    return diffOf(assay::diff({sourceOf(before), {stage}}, {.compare = compare, .entry = options.entry}), before);
  });
}

Diff diff(const Program& program, const std::vector<Pass>& passes, const DiffOptions& options) {
  return comparing(options, [&](const CompareOptions& compare) {
    const History history{sourceOf(program), stagesOf(passesOf(passes))};
    return diffOf(assay::diff(history, {.compare = compare, .entry = options.entry}), program);
  });
}

Diff diff(const Program& program, const Backend& backend, const DiffOptions& options) {
  return comparing(options, [&](const CompareOptions& compare) {
    const std::unique_ptr<Engine> engine = engineOf(backend, compare.run);
    return diffOf(assay::diff(sourceOf(program), *engine, {.compare = compare, .entry = options.entry}), program);
  });
}

std::optional<Reduction> reduce(const Program& before, const Program& after, const ReduceOptions& options) {
  return reducing(before, options, [&](const ir::Module& module, const auto& compare, const auto& reduce) {
    const Reduced reduced = reduceModules(module, ir::load(sourceOf(after)), options.diff.entry, compare, reduce);
    const auto* const reduction = std::get_if<assay::Reduction>(&reduced);
    return reduction == nullptr ? std::nullopt : std::optional(wrap(*reduction));
  });
}

std::optional<Reduction> reduce(const Program& program, const std::vector<Pass>& passes, const ReduceOptions& options) {
  return reducing(program, options, [&](const ir::Module& module, const auto& compare, const auto& reduce) {
    return reduceSuspect(findEntry(module, options.diff.entry), {.passes = passesOf(passes)}, compare, reduce);
  });
}

std::optional<Reduction> reduce(const Program& program, const Backend& backend, const ReduceOptions& options) {
  return reducing(program, options, [&](const ir::Module& module, const auto& compare, const auto& reduce) {
    const std::unique_ptr<Engine> engine = engineOf(backend, compare.run);
    return reduceSuspect(findEntry(module, options.diff.entry), {.backend = engine.get()}, compare, reduce);
  });
}

}  // namespace assay::v1
