// Steps of tf's control flow, as functions and as regions, and of its lists.
#include "harness/fuzz/tf/steps.h"

namespace assay::fuzz::tf {
namespace {

constexpr std::string_view kYield = "tf.Yield";

ir::Symbol function(Draft& draft, const Value& x) {
  const Value inner = draft.openIsolated({x})[0];
  return draft.closeFunction({grown(draft, inner)});
}

ir::RegionSketch region(Draft& draft, const Value& x) {
  draft.open({});
  return draft.closeRegion(kYield, {grown(draft, x)});
}

void branch(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const bool byIndex = random.chance(0.3);
  const bool hasRegions = random.chance(0.5);
  const Value choice = draft.partner({byIndex ? dtype::i32 : dtype::i1});
  if (hasRegions) {
    draft.emit(byIndex ? "tf.CaseRegion" : "tf.IfRegion", {choice}, x, {{"is_stateless", true}},
               {region(draft, x), region(draft, x)});
  } else if (byIndex) {
    draft.emit("tf.Case", {choice, x}, x,
               {{"branches", std::vector{function(draft, x), function(draft, x)}}, {"is_stateless", true}});
  } else {
    draft.emit("tf.If", {choice, x}, x,
               {{"then_branch", function(draft, x)}, {"else_branch", function(draft, x)}, {"is_stateless", true}});
  }
}

// It carries `x`, a counter and a second value, which stays as it is or changes places with `x`.
void loop(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const bool hasRegions = random.chance(0.5);
  ir::Attributes attributes{{"is_stateless", true}};
  ir::Regions regions;
  const auto open = [&](const Values& values) { return hasRegions ? draft.open(values) : draft.openIsolated(values); };
  const auto close = [&](const char* part, const Values& values) {
    hasRegions ? regions.push_back(draft.closeRegion(kYield, values))
               : attributes.push_back({part, draft.closeFunction(values)});
  };
  const Values state{x, scalar(draft, 0), draft.partner(x)};
  Values inner = open(state);
  close("cond", {draft.apply("tf.Less", {inner[1], scalar(draft, random.between(0, 3))})});
  inner = open(state);
  Values next{grown(draft, inner[0]), draft.apply("tf.AddV2", {inner[1], scalar(draft, 1)}), inner[2]};
  if (next[0].type() == next[2].type() && random.chance(0.3)) std::swap(next[0], next[2]);
  close("body", next);
  draft.emitAll(hasRegions ? "tf.WhileRegion" : "tf.While", state, state, attributes, regions);
}

void call(Draft& draft, const Value& x) {
  draft.emit("tf.PartitionedCall", {x}, x,
             {{"f", function(draft, x)}, {"config", ""}, {"config_proto", ""}, {"executor_type", ""}});
}

void tensorList(Draft& draft, const Value& x) {
  if (x.rank() == 0 || x.shape[0] == 0) return;
  Random& random = draft.random();
  const Value item{x.element, withoutAxis(x.shape, 0)};
  const Value like{.element = dtype::variant, .declared = ir::TypeSketch{dtype::variant, Shape(), {item.type()}}};
  const Value shape = list(draft, item.shape);
  const auto index = [&] { return scalar(draft, random.between(0, x.shape[0] - 1)); };
  Value items = draft.emit("tf.TensorListFromTensor", {x, shape}, like);
  if (random.chance(0.7)) items = draft.emit("tf.TensorListSetItem", {items, index(), draft.partner(item)}, like);
  if (random.chance(0.5)) {
    draft.emit("tf.TensorListGetItem", {items, index(), shape}, item);
  } else {
    draft.emit("tf.TensorListStack", {items, shape}, x);
  }
}

}  // namespace

std::vector<Step> controlSteps() { return {branch, loop, call, tensorList}; }

}  // namespace assay::fuzz::tf
