// All that one run of a function lets its caller see, as plain tensors under labels that two programs share.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "interpreter/value/tensor.h"

namespace assay {

// Then the name of an uninterpreted op. An outcome lacks the label if the op was never called.
inline constexpr std::string_view kCallCountLabel = "the number of calls of ";

struct Observed {
  std::string label;  // "result 0", "the final value of input 2"
  Tensor value;
  bool optional = false;  // the other program need not have it
};

struct Outcome {
  // Adds the value, or the tensors inside it if it is a tuple, variable, list, optional or table.
  void observe(const std::string& label, const Tensor& value, bool optional = false);
  // Absent if there is none.
  Tensor find(const std::string& label) const;

  std::optional<Error> error;
  Tensors arguments;  // as the run left them
  Tensors results;
  std::vector<Observed> values;
  std::vector<std::string> unseen;  // the labels of objects that cannot be looked into, such as datasets

  int64_t steps = 0;
  int64_t largestTensor = 0;  // in bytes
  int64_t work = 0;           // in elements made, with a share for each op
  bool madeNaN = false;       // from operands that had none
  bool leftRange = false;     // an op overflowed or underflowed
  bool quantizes = false;
  bool saturated = false;  // a quantized value lay at an end of its range

 private:
  std::unordered_map<std::string, size_t> positions_;
};

}  // namespace assay
