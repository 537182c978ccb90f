#include "harness/diff/watcher.h"

#include <algorithm>
#include <cmath>

#include "harness/diff/accuracy.h"
#include "harness/diff/uninterpreted.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

constexpr int64_t kWorkPerOp = 100;
constexpr unsigned kNaN = 1;
constexpr unsigned kOutOfRange = 2;
// TensorFlow's shared name for a resource that is new each time.
constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

unsigned specialKinds(const Tensor& tensor) {
  // Floats with less range than f32 are subnormal in everyday use.
  const double smallest = tensor.type().smallestNormal();
  const double tiny = smallest <= dtype::f32.smallestNormal() ? smallest : 0;
  unsigned kinds = 0;
  const auto note = [&](double x) {
    kinds |= std::isnan(x) ? kNaN : std::isinf(x) || (x != 0 && std::abs(x) < tiny) ? kOutOfRange : 0;
  };
  if (tensor.type().is(kReal)) {
    std::ranges::for_each(toVector<double>(tensor), note);
  } else {
    for (const Complex128 x : toVector<Complex128>(tensor)) std::ranges::for_each(std::array{x.real(), x.imag()}, note);
  }
  return kinds;
}

// The end that stands for zero is where a Relu leaves its results.
bool touchesEnd(const Tensor& tensor) {
  const Quantization& range = tensor.type().quantization();
  return std::ranges::any_of(toVector<int64_t>(tensor), [&](int64_t level) {
    return (level <= range.min || level >= range.max) && level != range.zeroPoints[0];
  });
}

// Floats that meet quantized weights may be quantized inside the op.
bool isHybrid(std::span<const Tensor* const> operands) {
  return !operands.empty() && operands[0]->type().is(kReal) && std::ranges::any_of(operands, [](const Tensor* operand) {
    return operand->type().is(kQuantized | kQint) && operand->rank() >= 2;
  });
}

// Of operands that broadcast by NumPy's rules.
bool isRealSum(ir::Op op, std::span<const Tensor* const> operands) {
  if (operands.size() != 2 || !operands[0]->type().is(kReal)) return false;
  const OpFacts facts = factsOf(op);
  return facts.is(Fact::sum) && facts.flow == Flow::elementwise && facts.vectorAxis < 0;
}

void replace(Tensor& slot, Tensor moved) {
  if (!moved) return;
  if (slot.unspecified()) moved.markUnspecified();
  slot = std::move(moved);
}

std::string stringAttribute(ir::Op op, std::string_view name) {
  const ir::Attribute attribute = op.attribute(name);
  return attribute && attribute.kind() == ir::Attribute::Kind::string ? attribute.as<std::string>() : "";
}

}  // namespace

void Watcher::onValue(ir::Value value, const Tensor& tensor) {
  behavior_.work += tensor.size();
  behavior_.largestTensor = std::max(behavior_.largestTensor, static_cast<int64_t>(tensor.byteSize()));
  if (tensor.type() == dtype::resource || tensor.type() == dtype::reference) {
    noteResource(value, tensor);
  } else if (tensor.type().is(kInexact)) {
    if (jitter_.seed == 0) noteFloats(value, tensor);
  } else if (tensor.type().is(kQuantized) && isQuantizedAnew(value, tensor)) {
    const bool isConstant = value.definingOp() && value.definingOp().operands().empty();
    behavior_.quantizes = true;
    behavior_.saturated = behavior_.saturated || (!isConstant && touchesEnd(tensor));
  }
}

void Watcher::perturbValue(ir::Value value, Tensor& tensor) {
  if (tensor.type().is(kInexact)) {
    const bool isSum = summing_ && value.definingOp() == summing_;
    Tensor moved = isSum ? jitterSum(tensor, terms_[0], terms_[1], jitter_.seed) : jitterFloats(tensor, jitter_.seed);
    if (jitter_.approximates && value.definingOp()) moved = approximated(value.definingOp(), moved, random_);
    replace(tensor, std::move(moved));
  } else if (tensor.type().is(kQuantized) && isQuantizedAnew(value, tensor)) {
    replace(tensor, jitterQuantized(tensor, random_));
  }
}

void Watcher::perturbOperands(ir::Op op, std::span<Tensor* const> operands) {
  if (isHybrid(operands)) replace(*operands[0], jitterActivations(*operands[0], random_));
  if (isRealSum(op, operands)) {
    summing_ = op;
    terms_ = {*operands[0], *operands[1]};
  }
  if (jitter_.approximates && !operands.empty()) replace(*operands[0], approximatedOperand(op, operands, random_));
}

bool Watcher::isQuantizedAnew(ir::Value value, const Tensor& tensor) const {
  if (!value.definingOp()) return value.block().parent() == entry_;
  const std::vector<ir::Value> operands = value.definingOp().operands();
  return std::ranges::count(operands, tensor.type(), [](ir::Value operand) { return operand.type().element; }) != 1;
}

void Watcher::noteFloats(ir::Value value, const Tensor& tensor) {
  unsigned kinds = specialKinds(tensor);
  if (kinds == 0) return;
  specials_[value.impl()] |= kinds;
  if (!value.definingOp() || value.definingOp().operands().empty()) return;
  for (const ir::Value operand : value.definingOp().operands()) kinds &= ~specials_[operand.impl()];
  behavior_.madeNaN = behavior_.madeNaN || (kinds & kNaN) != 0;
  behavior_.leftRange = behavior_.leftRange || (kinds & kOutOfRange) != 0;
}

void Watcher::noteResource(ir::Value value, const Tensor& handle) {
  if (const ir::Op op = value.definingOp()) {
    const std::string name = stringAttribute(op, "shared_name");
    if (name.empty() || name == kAnonymous) return;
    const std::string container = stringAttribute(op, "container");
    const bool isVariable = factsOf(op).is(Fact::variable);
    resources_[quoted(container.empty() ? name : container + "/" + name)] = {handle, !isVariable};
  } else if (value.block() == entry_.regions()[0].blocks()[0]) {
    // A pass may freeze such a variable into a constant.
    if (const ir::Attribute bound = entry_.argumentAttribute(value.position(), "tf_saved_model.bound_input"))
      resources_[bound.text()] = {handle, true};
  }
}

void Watcher::onOp(ir::Op op, std::span<const Tensor* const> operands) {
  reached_.insert(op.impl());
  ++behavior_.steps;
  behavior_.work += kWorkPerOp;
  behavior_.quantizes = behavior_.quantizes || isHybrid(operands);
  if (!isUninterpreted(op)) return;
  Behavior contents;
  for (size_t i = 0; i < operands.size(); ++i)
    contents.observe({Observable::Kind::operand, i, std::string(op.name())}, *operands[i]);
  calls_[std::string(op.name())].push_back({callDigest(op, operands), std::move(contents.values)});
}

void Watcher::finish() {
  for (const auto& [name, resource] : resources_)
    behavior_.observe({.kind = Observable::Kind::resource, .name = name}, resource.first, resource.second);
  // Independent ops may run in any order.
  for (auto& [name, calls] : calls_) {
    std::ranges::stable_sort(calls, {}, &UninterpretedCall::digest);
    behavior_.observe({.kind = Observable::Kind::callCount, .name = name}, Tensor::scalar<int64_t>(std::ssize(calls)));
    for (size_t i = 0; i < calls.size(); ++i) {
      for (Observed& operand : calls[i].operands) {
        if (calls.size() > 1) operand.name.call = i;
        behavior_.observe(operand.name, operand.value);
      }
    }
  }
}

}  // namespace assay
