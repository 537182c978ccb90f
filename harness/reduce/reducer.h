// Makes a program smaller while its failure stays the same. docs/guide/reduce.md describes it.
#pragma once

#include "harness/reduce/failure.h"

namespace assay {

struct Reduction {
  Failure failure;   // on the smallest program
  std::string text;  // that program as a single-file case, under a comment on how it fails
  size_t ops = 0;    // without functions and terminators
  int64_t trials = 0;
  bool isFinished = false;  // no reduction was left to try
};

struct ReduceOptions {
  int64_t maxTrials = 1000;
  std::string command;  // that found the failure, for the comment
  // Called at the start and after each step, with the step's name and the best so far.
  std::function<void(std::string_view, const Reduction&)> onProgress;
};

// The comment at the top of a reduced file.
std::string headingOf(const Failure& failure, const ReduceOptions& options, const Engine* backend = nullptr);

// `failure` is what failureOf gave for this function and suspect.
Reduction reduce(ir::Function entry, Failure failure, const Suspect& suspect, const ReduceOptions& options = {});

}  // namespace assay
