// What a command line asks for.
#pragma once

#include <optional>

#include "checkers/diagnostics.h"
#include "harness/cli/cli.h"
#include "interpreter/exec/context.h"
#include "interpreter/math/cpu.h"

namespace assay {

inline constexpr const char* kVersion = ASSAY_VERSION;

// The limits that hold for the whole process.
struct ProcessLimits {
  static ProcessLimits current();
  void apply() const;

  TensorLimits tensor;
  int64_t fileBytes;
  int64_t nesting;
  math::CpuUse cpu;
};

struct Arguments {
  std::string command;
  RunOptions run;
  ProcessLimits limits = ProcessLimits::current();

  // run and print
  std::string program;
  std::string entry;
  std::vector<std::string> inputs;
  std::string outputDir;
  bool traceShapes = false;
  std::string trace;
  std::string shapes = "error";
  int64_t repeat = 1;
  std::string splitMarker;  // empty unless the file is split
  Verification verification = Verification::none;

  // check, survey and merge
  std::vector<std::string> paths;
  std::vector<std::string> tools;
  std::vector<std::string> features;
  std::string report;
  std::string junit;
  std::string html;
  std::string baseline;
  bool updateBaseline = false;
  std::string filter;
  std::string shard;
  int jobs = 0;
  int64_t maxMemoryBytes = int64_t{8} << 30;

  // diff, which also takes `program`, `entry`, `inputs` and `report`; check takes some of these too
  std::string after;
  std::vector<std::string> passes;
  std::string backend;
  std::string floats = "finite";
  std::string repro;
  bool uninterpreted = false;
  bool diff = false;

  // reduce, which also takes most of those of diff
  std::string test;
  std::string output;
  int64_t maxTrials = 1000;

  // fuzz, which also takes `outputDir`, `paths` to mutate and some of those of reduce
  std::string dialect;
  std::vector<std::string> types;
  int64_t count = 100;

  // ops
  bool json = false;
};

// Nothing if the line asked only for help or the version, which is printed. Wrong usage is an ill-formed input.
std::optional<Arguments> parseArguments(std::vector<std::string> words, const Console& console);

}  // namespace assay
