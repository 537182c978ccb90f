#include "harness/inputs/given.h"

#include <algorithm>
#include <map>

#include <llvm/Support/FileSystem.h>

#include "harness/inputs/tokens.h"
#include "interpreter/exec/program.h"
#include "interpreter/ir/signature_names.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "interpreter/value/archive.h"

namespace assay {
namespace {

NamedTensors readValue(const std::string& value) {
  if (hasArraySuffix(value) || llvm::sys::fs::exists(value)) {
    NamedTensors arrays = readArrays(value);
    if (arrays.empty()) throw Error(ErrorKind::invalid, "the file holds no array", {value});
    return arrays;
  }
  try {
    return {{"", ir::parseLiteral(value)}};
  } catch (Error& error) {
    error.message =
        concat("the input ", quoted(value.substr(0, 80)), " is neither a file nor an MLIR literal: ", error.message);
    throw;
  }
}

// Where two values have one name, it belongs to the one that has it earlier in its list, and else to neither.
std::map<std::string, size_t> positionsByName(const ir::Names& names) {
  std::map<std::string, std::multimap<size_t, size_t>> claims;
  for (size_t position = 0; position < names.size(); ++position) {
    for (size_t rank = 0; const std::string& name : names[position]) claims[name].emplace(rank++, position);
  }
  std::map<std::string, size_t> positions;
  for (const auto& [name, byRank] : claims) {
    if (byRank.count(byRank.begin()->first) == 1) positions[name] = byRank.begin()->second;
  }
  return positions;
}

Tensors readInOrderOf(const ir::Names& names, std::string_view noun, const std::vector<std::string>& values) {
  const std::map<std::string, size_t> byName = positionsByName(names);
  Tensors placed(names.size());
  Tensors others;
  for (const std::string& value : values) {
    for (auto& [name, tensor] : readValue(value)) {
      const auto named = byName.find(name);
      if (named == byName.end()) {
        others.push_back(std::move(tensor));
      } else if (std::exchange(placed[named->second], std::move(tensor))) {
        throw Error(ErrorKind::invalid, concat(noun, " ", named->second, ", ", quoted(name), ", is given twice"),
                    {value});
      }
    }
  }
  auto open = placed.begin();
  for (Tensor& tensor : others) {
    open = std::find_if(open, placed.end(), std::logical_not());
    if (open == placed.end()) open = placed.emplace(open);
    *open = std::move(tensor);
  }
  // Too many or too few are for the caller to refuse.
  std::erase_if(placed, std::logical_not());
  return placed;
}

}  // namespace

Tensors readInputs(const std::vector<std::string>& values, ir::Function entry) {
  if (values.empty()) return {};
  const ir::Names all = ir::argumentNames(entry);
  ir::Names names;
  const std::vector<const Type*> types = entry.argumentTypes();
  for (const size_t position : inputPositions(builtinOps(), entry)) {
    if (!isTokenType(types[position])) names.push_back(all[position]);
  }
  return readInOrderOf(names, "input", values);
}

Tensors readResults(const std::vector<std::string>& values, ir::Function entry) {
  const ir::Names all = ir::resultNames(entry);
  ir::Names names;
  for (size_t position = 0; const Type* type : entry.resultTypes()) {
    if (!isTokenType(type)) names.push_back(all[position]);
    ++position;
  }
  return readInOrderOf(names, "result", values);
}

}  // namespace assay
