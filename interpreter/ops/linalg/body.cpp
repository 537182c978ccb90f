#include "interpreter/ops/linalg/body.h"

#include <algorithm>
#include <map>

#include "interpreter/exec/lanes.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/exec/program.h"
#include "interpreter/exec/writers.h"

namespace assay::linalg {
namespace {

using math::Combiner;

// None unless math/loop_nest.h gives the op's own bits. A flag such as `nsw` or `nnan` would need marks.
std::optional<Combiner> combinerOf(const Body& body, const Step& step) {
  static const std::map<std::string_view, Combiner> kCombiners{
      {"arith.addf", Combiner::add},         {"arith.addi", Combiner::add},      {"arith.andi", Combiner::bitAnd},
      {"arith.maximumf", Combiner::maximum}, {"arith.maxsi", Combiner::maximum}, {"arith.minimumf", Combiner::minimum},
      {"arith.minsi", Combiner::minimum},    {"arith.mulf", Combiner::multiply}, {"arith.muli", Combiner::multiply},
      {"arith.ori", Combiner::bitOr},        {"arith.xori", Combiner::bitXor}};
  const auto found = kCombiners.find(step.op.name());
  const auto isClear = [](const ir::Attribute& flags) { return flags.text().ends_with("<none>"); };
  // A host's own kernel for the op has no flow.
  if (found == kCombiners.end() || !std::ranges::all_of(step.op.attributes(), isClear) ||
      factsOf(body.program->registry(), step.op).flow != Flow::elementwise)
    return std::nullopt;
  const ElementType type = step.results.types[0]->element;
  const bool suits = type == dtype::i1 ? found->second >= Combiner::bitAnd
                                       : type == dtype::f32 || type == dtype::f64 || type.is(kSigned);
  return suits ? std::optional(found->second) : std::nullopt;
}

int useCount(const Body& body, uint32_t slot) {
  int count = 0;
  for (const Step& step : body.block->steps) count += std::ranges::count(step.operands, slot, &OperandSlot::slot);
  return count;
}

// The step that gives the value, if nothing uses that twice.
const Step* soleMakerOf(const Body& body, uint32_t slot) {
  const std::span<Step> steps = body.steps();
  const auto found = std::ranges::find(steps, slot, [](const Step& step) { return step.results.firstSlot; });
  return found != steps.end() && useCount(body, slot) == 1 ? &*found : nullptr;
}

std::vector<Fold> foldsOf(const Body& body) {
  std::vector<Fold> folds;
  for (size_t output = 0; output < body.outputCount(); ++output) {
    const uint32_t total = body.argumentSlot(body.inputCount + output);
    const Step* step = soleMakerOf(body, body.yieldedSlot(output));
    const std::optional<Combiner> combiner = step != nullptr ? combinerOf(body, *step) : std::nullopt;
    if (!combiner || useCount(body, total) != 1) return {};
    const uint32_t first = step->operands[0].slot;
    const uint32_t second = step->operands[1].slot;
    if (first != total && second != total) return {};
    folds.push_back({*combiner, step, first == total ? second : first});
  }
  return folds;
}

// The factors are computed for all elements of their inputs, so only from ops that cannot fail: the casts and the
// zero points of the named ops.
std::optional<Product> productOf(const Body& body) {
  if (body.folds.size() != 1 || body.folds[0].combiner != Combiner::add) return std::nullopt;
  const Step* product = soleMakerOf(body, body.folds[0].term);
  if (product == nullptr || combinerOf(body, *product) != Combiner::multiply) return std::nullopt;
  std::map<uint32_t, std::optional<size_t>> inputOf;
  for (size_t i = 0; i < body.inputCount; ++i) {
    if (body.isShaped[i]) inputOf[body.argumentSlot(i)] = i;
  }
  for (const Step& step : body.steps()) {
    if (&step == product || &step == body.folds[0].step) continue;
    const OpFacts facts = factsOf(body.program->registry(), step.op);
    if (!facts.is(Fact::conversion) && !facts.is(Fact::sum) && !facts.is(Fact::constant)) return std::nullopt;
    std::optional<size_t>& input = inputOf[step.results.firstSlot];
    for (const OperandSlot& operand : step.operands) {
      const std::optional<size_t> other = inputOf[operand.slot];
      if (input && other && input != other) return std::nullopt;
      if (other) input = other;
    }
  }
  const auto factor = [&](size_t side) {
    return Product::Factor{product->operands[side].slot, inputOf[product->operands[side].slot]};
  };
  return Product{product, {factor(0), factor(1)}};
}

}  // namespace

Body::Body(OpView& view)
    : Structure(view.op()),
      op(view.op()),
      program(&view.program()),
      routine(view.region(0)),
      captured(view.step().captured) {
  verify(maps.size() == view.operandCount(), "needs one indexing map for each operand");
  routine.verifySignature("the body", operandCount(), outputCount());
  block = &view.step().regions[0].blocks.front();
  for (size_t i = 0; i < operandCount(); ++i) {
    const Type& type = view.operandType(i);
    isShaped.push_back(type.form == Type::Form::tensor || type.form == Type::Form::buffer);
    isRead.push_back(!block->arguments.values[i].users().empty());
    verify(maps[i].inputCount() == isReduction.size(), "the map of operand ", i, " must take one index for each loop");
    verify(type.form != Type::Form::buffer || type.shape, "operand ", i, " must have a rank");
    verify(isShaped[i] || i < inputCount, "an output must be a tensor or a memref");
  }
  const auto isPlain = [](const Type* type) { return type->form == Type::Form::scalar && type->element.isPlain(); };
  runsOnLanes = std::ranges::all_of(block->arguments.types, isPlain) &&
                std::ranges::all_of(steps(), [&](const Step& step) { return canRunOnLanes(*program, step); });
  mayWrite = !runsOnLanes && holdsWriter(program->registry(), op);
  if (runsOnLanes) folds = foldsOf(*this);
  product = productOf(*this);
}

}  // namespace assay::linalg
