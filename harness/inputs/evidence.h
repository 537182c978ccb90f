// Tells a declared type that is wrong whatever the input from one that only rules some inputs out.
#pragma once

#include <map>
#include <set>

#include "harness/inputs/attempt.h"

namespace assay {

class Evidence {
 public:
  explicit Evidence(ir::Function entry) : entry_(entry) {}

  void add(const Attempt& attempt);

  // A contradiction whose value never had its type, and was wrong in the same respect each time, however the operands
  // that the inputs steer were varied.
  std::optional<Error> wrongDeclaration() const;

 private:
  struct Suspicion {
    Error error;
    ir::Op site;
    ir::Value value;    // none if the declaration is an attribute or a function's result type
    size_t digest = 0;  // of the first error
    bool isSameError = true;
    ElementType element;
    PartialShape common;  // what all the shapes seen agree on
    std::vector<std::set<std::string>> operandsSeen;
  };

  bool wasVaried(const Suspicion& suspicion) const;

  ir::Function entry_;
  std::map<std::tuple<int, int, std::string>, Suspicion> suspicions_;
  std::unordered_set<void*> agreed_;  // the values that have had their types
  bool ran_ = false;
};

}  // namespace assay
