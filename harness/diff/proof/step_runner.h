// Runs single ops of a function on operands of a proof's choosing, just as the executor does.
#pragma once

#include <map>

#include "interpreter/exec/code.h"
#include "interpreter/exec/program.h"

namespace assay::proof {

// The program raised it, or is undefined, whatever its open values are.
bool isSureFailure(const Error& error);

class StepRunner {
 public:
  explicit StepRunner(RunOptions options);

  // It lives as long as this does.
  FunctionCode& codeOf(ir::Function function);
  // Raises an error if the op or one of its attributes is not supported.
  void bind(Step& step);

  // Raises an error unless the results have their declared types. `captured` has the values of Step::captured.
  Tensors run(Step& step, const Tensors& operands, const Tensors& captured = {});
  // For operands of another shape than was declared.
  Tensors runLoosely(Step& step, const Tensors& operands);

 private:
  Program program_;
  bool isLoose_ = false;
  Context context_;
  std::map<void*, std::unique_ptr<FunctionCode>> functions_;
  Tensors frame_;     // serves every function, since one step runs at a time
  int64_t work_ = 0;  // in elements; past a limit, runs raise an error
};

}  // namespace assay::proof
