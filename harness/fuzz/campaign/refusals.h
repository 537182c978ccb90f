// The ops that a pass or a backend has been seen to refuse, so that the rest of a program can still be tested.
#pragma once

#include <map>

#include "harness/fuzz/campaign/traced.h"

namespace assay::fuzz {

// An op is known by its name, its element types and its attributes that are strings.
struct Refusals {
  // Gives the reason for which the suspect refuses a program, if it does.
  using Ask = std::function<std::optional<std::string>(const std::string& program)>;

  bool isRefused(ir::Op op) const;
  void noteAccepted(const Traced& program);
  // Asks about each op of a refused program alone, first those that the reason names. Returns one that is refused.
  ir::Op findRefused(const Traced& program, const std::string& reason, const Ask& ask);

  // Of the ops that were accepted with any type.
  size_t acceptedNames() const;

  Marks accepted;
  std::map<std::string, std::string> refused;  // with the reason for each
};

}  // namespace assay::fuzz
