#include "interpreter/exec/verify.h"

namespace assay {

std::optional<Error> Verifier::faultOf(ir::Function function) {
  try {
    program_.verifyFunction(function);
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind == ErrorKind::internal) throw;
    return error.kind == ErrorKind::invalid ? std::optional(error) : std::nullopt;
  }
}

std::vector<IllFormed> Verifier::faultsIn(const ir::Module& module) {
  std::vector<IllFormed> found;
  for (const ir::Function function : module.functions()) {
    if (std::optional<Error> fault = faultOf(function)) found.push_back({function, std::move(*fault)});
  }
  return found;
}

std::vector<IllFormed> Verifier::introducedFaults(const ir::Module& before, const ir::Module& after) {
  std::vector<IllFormed> faults = faultsIn(after);
  if (faults.empty()) return faults;
  const std::vector<IllFormed> earlier = faultsIn(before);
  if (earlier.empty()) return faults;
  std::set<std::string_view> wellFormed;
  for (const ir::Function function : before.functions()) wellFormed.insert(function.symbol());
  for (const IllFormed& one : earlier) wellFormed.erase(one.function.symbol());
  std::erase_if(faults, [&](const IllFormed& one) { return !wellFormed.contains(one.function.symbol()); });
  return faults;
}

}  // namespace assay
