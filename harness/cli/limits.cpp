#include "harness/cli/limits.h"

#include "harness/engines/stack.h"
#include "interpreter/read/source.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

constexpr int64_t kMostVscale = 1024;

}  // namespace

ProcessLimits ProcessLimits::current() { return {tensorLimits(), fileSizeLimit(), ir::nestingLimit(), math::cpuUse()}; }

void ProcessLimits::apply() const {
  tensorLimits() = tensor;
  fileSizeLimit() = fileBytes;
  ir::nestingLimit() = nesting;
  math::cpuUse() = cpu;
}

void Limits::defineForLoading(Flags& flags) {
  flags.add("--timeout", run.maxSeconds, "Seconds for one run, case or load")
      .positive()
      .showsDefault()
      .listedUnder("Limits");
  flags.addLimit("--max-file-bytes", process.fileBytes, "Size of a file that is read");
  flags.addLimit("--max-nesting", process.nesting, "Depth of brackets in a program", kMostNesting);
}

void Limits::defineForRunning(Flags& flags) {
  flags.add("--threads", process.cpu.threads, "For large contractions and for trials; one for each core by default")
      .upTo(1024)
      .listedUnder("Limits");
  flags
      .addSwitch(
          "--no-avx2", [this](const std::string&) { process.cpu.widest = math::Vectors::portable; },
          "Use neither AVX2 nor AVX-512, which changes no result")
      .listedUnder("Limits");
  flags.add("--seed", run.seed, "For generated inputs and unseeded random ops").showsDefault();
  flags.add("--vscale", run.vscale, "The factor of a scalable vector's length").upTo(kMostVscale).showsDefault();
  flags.addLimit("--max-steps", run.maxSteps, "Ops in one run");
  flags.addLimit("--max-call-depth", run.maxCallDepth, "Depth of calls", kMostCallDepth);
  flags.addLimit("--max-tensor-bytes", process.tensor.bytes, "Size of one tensor");
  flags.addLimit("--max-rank", process.tensor.rank, "Rank of a tensor", kMostRank);
  defineForLoading(flags);
}

}  // namespace assay
