#include "interpreter/exec/verify.h"

#include "interpreter/exec/program.h"

namespace assay {
namespace {

std::optional<Error> faultIn(Program& program, ir::Function function) {
  try {
    program.verifyFunction(function);
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind == ErrorKind::internal) throw;
    return error.kind == ErrorKind::invalid ? std::optional(error) : std::nullopt;
  }
}

std::vector<IllFormed> faultsIn(const Registry& registry, const ir::Module& module) {
  Program program(registry);
  std::vector<IllFormed> found;
  for (const ir::Function function : module.functions()) {
    if (std::optional<Error> fault = faultIn(program, function)) found.push_back({function, std::move(*fault)});
  }
  return found;
}

}  // namespace

std::optional<Error> faultOf(const Registry& registry, ir::Function entry) {
  Program program(registry);
  return faultIn(program, entry);
}

std::vector<IllFormed> introducedFaults(const Registry& registry, const ir::Module& before, const ir::Module& after) {
  std::vector<IllFormed> faults = faultsIn(registry, after);
  if (faults.empty()) return faults;
  const std::vector<IllFormed> earlier = faultsIn(registry, before);
  if (earlier.empty()) return faults;
  std::set<std::string_view> wellFormed;
  for (const ir::Function function : before.functions()) wellFormed.insert(function.symbol());
  for (const IllFormed& one : earlier) wellFormed.erase(one.function.symbol());
  std::erase_if(faults, [&](const IllFormed& one) { return !wellFormed.contains(one.function.symbol()); });
  return faults;
}

}  // namespace assay
