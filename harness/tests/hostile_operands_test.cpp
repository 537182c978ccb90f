// Every op gives a result or a clean error when something about it is wrong or extreme. Each trial spoils one op of a
// corpus case, or the case's inputs. Contradictions are let through, as by --shapes warn, so that kernels see them.
#include <algorithm>

#include <gtest/gtest.h>

#include "harness/inputs/entry.h"
#include "harness/suite/cases/discovery.h"
#include "harness/suite/workers/pool.h"
#include "harness/tests/spoiled_op.h"
#include "interpreter/ir/composite.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/source.h"

namespace assay {
namespace {

// Shared out among the modules that have the op.
constexpr int kTrialsPerOp = 48;

// An op that a case runs.
struct Site {
  ir::Function function;
  Tensors inputs;
  ir::Op op;
};

void run(ir::Function function, Tensors inputs, Observer* observer = nullptr) try {
  Program(builtinOps())
      .run(function, std::move(inputs),
           {.maxSteps = 2000, .maxCallDepth = 50, .observer = observer, .onContradiction = [](const Error&) {}});
} catch (const Error& error) {
  if (error.kind == ErrorKind::internal) throw;
}

// Keeps each site once, under the name of its op's row in the registry.
struct SiteFinder : Observer {
  void onOp(ir::Op op, std::span<const Tensor* const> /*operands*/) override {
    note(op);
    if (op.name() == "tf_executor.graph" || op.name() == "scf.forall")
      std::ranges::for_each(op.nestedOps(), [&](ir::Op inner) { note(inner); });
  }
  void onBlock(ir::Block block) override {
    for (const ir::Op op : block.ops()) note(op);
  }
  void note(ir::Op op) {
    if (unseen.erase(op.impl()) == 0) return;
    sites[std::string(ir::definitionOf(op) ? "tfr.func" : op.name())].push_back({function, inputs, op});
  }

  ir::Function function;
  Tensors inputs;
  std::set<void*> unseen;  // of the module's ops, which outlive a run
  std::map<std::string, std::vector<Site>> sites;
};

void findSites(const ir::Module& module, SiteFinder& finder) {
  for (const ir::Op op : module.root().nestedOps()) finder.unseen.insert(op.impl());
  for (const ir::Function function : module.functions()) {
    if (!function.isPublic()) continue;
    finder.function = function;
    finder.inputs.clear();
    for (const size_t position : inputPositions(builtinOps(), function)) {
      if (const ir::Attribute input = function.argumentAttribute(position, "assay.input"))
        finder.inputs.push_back(ir::literalValue(input));
    }
    if (finder.inputs.size() == inputTypes(function).size())
      run(function, adoptInputs(function, finder.inputs), &finder);
  }
}

void trial(const Site& site, Random& random) {
  Tensors inputs = adoptInputs(site.function, site.inputs);
  if (!inputs.empty() && random.chance(0.3)) {
    do {
      Tensor& input = inputs[random.bits() % inputs.size()];
      input = spoiled(input, random);
    } while (random.chance(0.3));
    return run(site.function, std::move(inputs));
  }
  const SpoiledOp spoilt(site.op, random);
  try {
    run(site.function, std::move(inputs));
  } catch (Error& error) {
    error.message += " in " + spoilt.op().text();
    throw;
  }
}

using Counts = std::map<std::string, int>;

Counts modulesWithEachOp(const std::vector<std::string>& paths) {
  Counts counts;
  const CaseOptions options;
  for (const std::string& path : paths) {
    CaseFile(path, options)
        .forEachModule([](const Case&) {},
                       [&](const ir::Source&, const ir::Module& module) {
                         std::set<std::string_view> names;
                         for (const ir::Op op : module.root().nestedOps()) names.insert(op.name());
                         for (const std::string_view name : names) ++counts[std::string(name)];
                       });
  }
  return counts;
}

void findTrials(const Counts& modules, const std::string& path, const CaseOptions& options, const CaseSink& sink) {
  tensorLimits().bytes = 1 << 18;
  CaseFile file(path, options);
  const CaseSink dropped = [](const Case&) {};
  file.forEachModule(dropped, [&](const ir::Source& source, const ir::Module& module) {
    SiteFinder finder;
    findSites(module, finder);
    for (const auto& [op, sites] : finder.sites) {
      const std::string id = concat(path, ":", source.firstLine, "::", op);
      sink({id, path, 0, [&](CaseResult& result) {
              Random random(hashOfId(id) + options.run.seed);
              for (int i = 0; i <= kTrialsPerOp / modules.at(op); ++i) trial(random.pick(sites), random);
              result.op = op;
            }});
    }
  });
}

TEST(HostileOperands, GiveAResultOrACleanError) {
  reports::Report report;
  // --gtest_random_seed tries others.
  const RunOptions options{.seed = static_cast<uint64_t>(GTEST_FLAG_GET(random_seed)), .maxSeconds = 20};
  runJob({.paths = findTests({"corpus"}),
          .find = std::bind_front(findTrials, modulesWithEachOp(discover({"corpus"}))),
          .options = {options},
          .workers = 2,
          .maxMemoryBytes = int64_t{512} << 20},
         report, [](size_t) {});
  std::set<std::string> untried;
  for (const OpRow& row : builtinOps().rows()) untried.insert(row.name);
  for (const CaseResult& result : report.cases) {
    EXPECT_EQ(result.status, Status::pass) << result.id << ": " << result.reason;
    untried.erase(result.op);
  }
  for (const std::string& op : untried) ADD_FAILURE() << "no trial spoils " << op;
}

}  // namespace
}  // namespace assay
