#include "harness/inputs/probe.h"

#include <algorithm>

#include "harness/engines/engine.h"

namespace assay {
namespace {

constexpr int64_t kWorkPerOp = 100;
// A run may take this many times what the model run took, and these amounts in any case.
constexpr int64_t kHeadroom = 8;
constexpr int64_t kLeastWork = 3'000'000;
constexpr int64_t kLeastTensorBytes = 16 << 20;
constexpr int64_t kDeepestCall = 1'000;

}  // namespace

Probe::Probe(ir::Function entry, const Registry& registry, RunOptions options, std::vector<size_t> inputOfLeaf,
             Builder build)
    : entry_(entry),
      options_(std::move(options)),
      limits_{.steps = options_.maxSteps, .tensorBytes = options_.maxTensorBytes},
      build_(std::move(build)),
      program_(registry),
      flow_(entry, registry, std::move(inputOfLeaf)) {
  options_.print = nullptr;
  options_.onContradiction = nullptr;
  options_.maxCallDepth = std::min(options_.maxCallDepth, kDeepestCall);
}

std::optional<Error> Probe::run(const Tensors& leaves, Listener& listener) {
  checkCancelled(options_);
  listener_ = &listener;
  callers_ = {{entry_.impl(), Dataflow::kNoCaller}};
  workAtStart_ = work_;
  work_ += kWorkPerOp;
  largestTensor_ = 0;
  RunOptions options = options_;
  options.observer = this;
  options.maxSteps = limits_.steps;
  options.maxTensorBytes = limits_.tensorBytes;
  try {
    program_.run(entry_, build_(leaves), std::move(options));
    return std::nullopt;
  } catch (...) {
    return currentError();
  }
}

void Probe::limitToLastRun() {
  limits_.work = kLeastWork + kHeadroom * lastWork();
  // A kernel's own loop makes steps that no observer sees.
  limits_.steps = std::min(limits_.steps, limits_.work / kHeadroom);
  limits_.tensorBytes = std::min(limits_.tensorBytes, kLeastTensorBytes + kHeadroom * largestTensor_);
}

std::optional<size_t> Probe::instanceOf(ir::Op op, const Dataflow::Place* place) {
  const auto caller = place == nullptr ? callers_.end() : callers_.find(place->function.impl());
  return caller == callers_.end() ? std::nullopt : flow_.instanceOf(op, caller->second);
}

void Probe::onOp(ir::Op op, Operands operands) {
  work_ += kWorkPerOp;
  if (lastWork() > limits_.work) throwError(ErrorKind::limit, {"a trial makes more than ", limits_.work, " elements"});
  const Dataflow::Place* place = flow_.placeOf(op);
  lastOp_ = op;
  lastInstance_ = instanceOf(op, place);
  if (!lastInstance_) return;
  for (const ir::Function callee : place->callees) {
    if (callee != place->function) callers_[callee.impl()] = *lastInstance_;
  }
  listener_->onOperands(*lastInstance_, operands);
}

void Probe::onValue(ir::Value value, const Tensor& tensor) {
  work_ += tensor.size();
  largestTensor_ = std::max(largestTensor_, static_cast<int64_t>(tensor.byteSize()));
  const ir::Op op = value.definingOp();
  if (!op || value.position() != 0) return;
  const std::optional<size_t> instance = op == lastOp_ ? lastInstance_ : instanceOf(op, flow_.placeOf(op));
  if (instance) listener_->onResult(*instance, tensor);
}

}  // namespace assay
