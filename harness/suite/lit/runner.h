// Tests in the style of MLIR's integration tests: `mlir-opt ... | mlir-runner ... | FileCheck`.
#pragma once

#include "harness/suite/lit/test.h"

namespace assay::lit {

// The values of %mlir_runner_utils and its like: the libraries beside the mlir-runner that is given, or just their
// names.
std::vector<std::pair<std::string, std::string>> runnerLibraries(const CaseOptions& options);

// As Test::run, for any test. Where mlir-runner is not given, the interpreter stands in for it. Where it is, the
// interpreter still runs, to find a test that passes only by the luck of what its program leaves open.
bool runWithRunner(const Test& test, const ir::Source& source, const CaseOptions& options, CaseResult& result);

}  // namespace assay::lit
