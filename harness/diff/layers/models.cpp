#include "harness/diff/layers/models.h"

#include <algorithm>

#include "harness/diff/layers/arithmetic.h"
#include "harness/diff/layers/verdict.h"
#include "harness/inputs/entry.h"
#include "interpreter/ir/module.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/cause.h"
#include "reports/errors.h"

namespace assay::layers {
namespace {

using reports::Conclusion;
using reports::LayerCause;
using reports::Status;

// With quantized weights, and alone at that place.
ir::Op contractionAt(const Location& place, ir::Function entry) {
  std::vector<ir::Op> ops = entry.parent().nestedOps();
  std::erase_if(ops, [&](ir::Op op) {
    return factsOf(op).flow != Flow::contraction || concat(op.location()) != concat(place) ||
           op.operands().size() < 2 || !op.operands()[1].type().element.is(kQuantized);
  });
  return ops.size() == 1 ? ops[0] : ir::Op();
}

// TFLite's kernels take no other parameters for their weights, so a model that states others is wrong.
std::optional<Conclusion> refusedWeights(const Error& error, ir::Function entry) {
  if (error.cause != Cause::weightsZeroPoint && error.cause != Cause::weightsAxis) return std::nullopt;
  const ir::Op op = contractionAt(error.location, entry);
  if (!op) return std::nullopt;
  const Quantization& levels = op.operands()[1].type().element.quantization();
  reports::LayerFault fault{
      .cause = LayerCause::channelAxis, .layer = 0, .got = static_cast<double>(levels.axis.value_or(0))};
  if (error.cause == Cause::weightsZeroPoint) {
    const int64_t furthest = std::ranges::max(levels.zeroPoints, {}, [](int64_t zero) { return std::abs(zero); });
    fault = {.cause = LayerCause::zeroPoint, .layer = 0, .got = static_cast<double>(furthest), .due = 0};
  }
  for (const ir::Value operand : op.operands()) fault.types.push_back(operand.type().text);
  fault.types.push_back(op.results()[0].type().text);
  reports::Layer layer = layerOf(op);
  layer.status = reports::LayerStatus::wrong;
  return Conclusion{.status = Status::fail, .conversion = reports::Conversion{.layers = {layer}, .fault = fault}};
}

bool suits(const Tensors& inputs, ir::Function entry) {
  return std::ranges::equal(inputs, inputTypes(entry), [](const Tensor& input, const Type* type) {
    return compatible(input.shape(), type->shape);
  });
}

Conclusion failure(reports::Example example) { return {.status = Status::fail, .example = std::move(example)}; }

}  // namespace

Models::Outcome Models::attempt(const Tensors& inputs, Source source, Ledger& ledger) {
  Outcome outcome;
  Tensors ordered;
  for (const size_t input : pairing_.inputs) ordered.push_back(inputs[input]);
  // A converter may fix an extent that was dynamic.
  if (source != Source::given && !(suits(inputs, before()) && suits(ordered, after()))) return outcome;
  if (!runBefore(inputs, source, outcome) || !runAfter(inputs, ordered, outcome)) return outcome;

  std::vector<NodeId> due;
  for (size_t i = 0; i < pairing_.results.size(); ++i) {
    const Tensor& want = before_.trace()[due.emplace_back(before_.trace().results[pairing_.results[i]])].value;
    const Tensor& got = after_.trace()[after_.trace().results[i]].value;
    if (got.shape() == want.shape()) continue;
    return {failure({{.kind = FindingKind::wrongShape,
                      .value = Observable{.position = pairing_.results[i]},
                      .difference = Difference{concat(got), concat(want)}},
                     inputs})};
  }
  if (pairing_.beforeRounds && !pairing_.roundsAlike) outcome.beforeFault = faultOfBefore();
  const Reference reference(before_.trace(), pairing_.beforeRounds ? before_.idealRun() : before_.plainRun());
  ledger.add(after_, reference, due, inputs, source);
  outcome.isBooked = true;
  for (const Node& node : after_.trace().nodes) outcome.work += node.value.size();
  return outcome;
}

bool Models::runBefore(const Tensors& inputs, Source source, Outcome& outcome) try {
  before_.run(inputs);
  return true;
} catch (const Error& error) {
  if (error.kind != ErrorKind::runtime && error.kind != ErrorKind::contradiction) {
    outcome.ending = reports::stoppedBy(error);
  } else if (source == Source::given) {
    outcome.ending.emplace(reports::inconclusive(reports::Doubt::givenInputRaises)).error = error;
  }
  outcome.refusal = error;
  return false;
}

bool Models::runAfter(const Tensors& inputs, const Tensors& ordered, Outcome& outcome) try {
  after_.run(ordered);
  return true;
} catch (const Error& error) {
  if (!pairing_.roundsAlike) outcome.ending = refusedWeights(error, after());
  const bool isFinding = reports::statusOf(error.kind) == Status::fail || error.kind == ErrorKind::invalid;
  if (!outcome.ending) outcome.ending = isFinding ? failure({*findingOf(error), inputs}) : reports::stoppedBy(error);
  return false;
}

// AFTER is held against what BEFORE means, which shows nothing if BEFORE does not do that.
std::optional<reports::LayerFault> Models::faultOfBefore() {
  for (NodeId id = 0; id < before_.trace().nodes.size(); ++id) {
    std::optional<reports::LayerFault> fault = checkArithmetic(before_, id).fault;
    if (!fault) continue;
    fault->beforeOp = before_.trace()[id].op.name();
    return fault;
  }
  return std::nullopt;
}

std::vector<ir::Op> Models::ops() const {
  std::vector<ir::Op> ops;
  for (const ir::Function entry : {before(), after()})
    std::ranges::copy(ir::rootOf(entry).nestedOps(), std::back_inserter(ops));
  return ops;
}

OpUsage Models::usage() const {
  OpUsage usage = before_.recorder().usage();
  addUsage(after_.recorder().usage(), usage);
  return usage;
}

}  // namespace assay::layers
