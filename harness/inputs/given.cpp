#include "harness/inputs/given.h"

#include <algorithm>
#include <map>
#include <set>

#include <llvm/Support/FileSystem.h>

#include "interpreter/exec/program.h"
#include "interpreter/ir/argument_names.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "interpreter/value/archive.h"
#include "interpreter/value/npy.h"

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

// Where two inputs have one name, it belongs to the one that has it earlier in its list, and else to neither.
std::map<std::string, size_t> inputsByName(ir::Function entry, const std::vector<size_t>& positions) {
  const std::vector<std::vector<std::string>> names = ir::argumentNames(entry);
  std::map<std::string, std::multimap<size_t, size_t>> claims;
  for (size_t input = 0; input < positions.size(); ++input) {
    for (size_t rank = 0; const std::string& name : names[positions[input]]) claims[name].emplace(rank++, input);
  }
  std::map<std::string, size_t> inputs;
  for (const auto& [name, byRank] : claims) {
    if (byRank.count(byRank.begin()->first) == 1) inputs[name] = byRank.begin()->second;
  }
  return inputs;
}

}  // namespace

Tensors readInputs(const std::vector<std::string>& values, ir::Function entry) {
  const std::vector<size_t> positions = inputPositions(builtinOps(), entry);
  const std::map<std::string, size_t> byName = inputsByName(entry, positions);
  Tensors inputs(positions.size());
  Tensors others;
  for (const std::string& value : values) {
    for (auto& [name, tensor] : readValue(value)) {
      const auto named = byName.find(name);
      if (named == byName.end()) {
        others.push_back(std::move(tensor));
      } else if (std::exchange(inputs[named->second], std::move(tensor))) {
        throw Error(ErrorKind::invalid, concat("input ", named->second, ", ", quoted(name), ", is given twice"),
                    {value});
      }
    }
  }
  auto open = inputs.begin();
  for (Tensor& tensor : others) {
    open = std::find_if(open, inputs.end(), std::logical_not());
    if (open == inputs.end()) open = inputs.emplace(open);
    *open = std::move(tensor);
  }
  // Too many or too few are for the caller to refuse.
  std::erase_if(inputs, std::logical_not());
  return inputs;
}

std::vector<Tensors> readSamples(const std::vector<std::string>& folders) {
  std::vector<Tensors> samples;
  for (const std::string& folder : folders) {
    std::set<std::string> places{folder};
    std::error_code error;
    for (llvm::sys::fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error))
      places.insert(at->path());
    if (error) throw Error(ErrorKind::invalid, "cannot read the samples: " + error.message(), {folder});
    const size_t before = samples.size();
    for (const std::string& place : places) {
      Tensors sample;
      const auto next = [&] { return concat(place, "/input_", sample.size(), ".npy"); };
      while (llvm::sys::fs::exists(next())) sample.push_back(readNpy(next()));
      if (!sample.empty()) samples.push_back(std::move(sample));
    }
    if (samples.size() == before)
      throw Error(ErrorKind::invalid, "neither it nor a folder in it has input_0.npy", {folder});
  }
  return samples;
}

}  // namespace assay
