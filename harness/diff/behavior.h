// All that one run of a function lets its caller see, as plain tensors under names that two programs share.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "checkers/finding.h"
#include "interpreter/exec/caller_memory.h"
#include "interpreter/exec/printout.h"
#include "interpreter/value/tensor.h"

namespace assay {

struct Observed {
  Observable name;
  Tensor value;
  bool optional = false;  // the other program need not have it
};

struct Behavior {
  // Adds the value, or the tensors inside it if it is a tuple, variable, list, optional or table.
  void observe(const Observable& name, const Tensor& value, bool optional = false);
  // Absent if there is none.
  Tensor find(const Observable& name) const;

  std::optional<Error> error;
  Tensors arguments;  // as the run left them
  Tensors results;
  CallerMemory memory;
  std::vector<Observed> values;
  std::vector<Observable> unseen;     // objects that cannot be looked into, such as datasets
  std::vector<PrintedPiece> printed;  // from an engine, one piece of text, if it tells what was printed

  int64_t steps = 0;
  int64_t largestTensor = 0;  // in bytes
  int64_t work = 0;           // in elements made, with a share for each op
  int leastPrecision = 64;    // of its floats, in bits
  bool isOfEngine = false;
  bool quantizes = false;
  bool leavesOpen = false;  // some element, on the way or among the values

 private:
  std::map<Observable, size_t> positions_;
};

}  // namespace assay
