// A module being executed. Each function is verified, laid out and bound once, before the first run that can reach it.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "interpreter/exec/registry.h"
#include "interpreter/ir/structure.h"

namespace assay {

struct Binding;
struct CallerMemory;

// For each op, the element types that it was declared with.
using OpUsage = std::map<std::string, std::set<std::string>, std::less<>>;
void addUsage(const OpUsage& more, OpUsage& usage);

// The arguments that a run takes inputs for. The module supplies the others, as a saved model does its variables.
std::vector<size_t> inputPositions(const Registry& registry, ir::Function entry);

// The registry and the module must outlive it.
class Program {
 public:
  explicit Program(const Registry& registry, ir::Strictness strictness = ir::Strictness::toRun);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // One run from fresh state. References and memrefs among the results are read.
  Tensors run(ir::Function entry, Tensors inputs, RunOptions options, CallerMemory* memory = nullptr);

  // Raises the first fault in the function or in those that it can call (verify.h).
  void verifyFunction(ir::Function function);

  Routine routine(ir::Function function);
  // Readies a step for its first run.
  void bind(Step& step);

  const Registry& registry() const { return registry_; }
  // The ops that have been reached so far.
  const OpUsage& usage() const { return usage_; }
  void noteUsage(const Step& step);

  // Of constants whose elements are all alike, and of any tensor that shares those.
  void noteSplat(const Tensor& constant) { splats_.emplace(constant.data(), constant); }
  bool isSplat(const Tensor& value) const { return splats_.contains(value.data()); }

 private:
  FunctionCode& codeOf(ir::Function function);
  void verifyReachable(FunctionCode& entry);
  void prepare(FunctionCode& code);
  void prepare(RegionCode& region);
  void prepare(Step& step, bool isLast);
  Binding runBinder(Step& step);

  const Registry& registry_;
  ir::Strictness strictness_;
  std::unordered_map<void*, std::unique_ptr<FunctionCode>> functions_;
  FunctionCode* preparing_ = nullptr;
  OpUsage usage_;
  std::unordered_map<const void*, Tensor> splats_;
};

}  // namespace assay
