// Compares a model with its conversion, layer by layer. docs/guide/conversions.md describes it.
#pragma once

#include "harness/diff/compare.h"
#include "harness/diff/layers/dataset.h"

namespace assay {

// As compareFunctions does, which it leaves any other pair to. Ill-formed if `dataset` asks for what they cannot give.
Comparison compareModels(ir::Function before, ir::Function after, const CompareOptions& options,
                         const DatasetOptions& dataset, bool wantsCounterexample, ModuleCache& cache);

}  // namespace assay
