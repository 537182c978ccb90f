// The attribute by which a gather or scatter op chooses what an index out of range does.
#pragma once

#include "interpreter/exec/op_view.h"
#include "interpreter/math/gather.h"

namespace assay::tf {

inline math::BadIndex badIndexPolicy(OpView& op) {
  const std::string policy = op.attr("bad_indices_policy", "");
  verify(policy.empty() || policy == "DEFAULT" || policy == "ERROR" || policy == "IGNORE",
         "unknown bad_indices_policy ", quoted(policy));
  return policy == "IGNORE" ? math::BadIndex::skip : math::BadIndex::fail;
}

}  // namespace assay::tf
