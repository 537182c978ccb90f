// Steps of tf's control flow, as functions and as regions, and of its lists.
#include "harness/fuzz/tf.h"

namespace assay::fuzz::tf {
namespace {

constexpr std::string_view kYield = "tf.Yield";

std::string function(Draft& draft, const Value& x) {
  const Value inner = draft.openIsolated({x})[0];
  return draft.closeFunction({grown(draft, inner)});
}

std::string region(Draft& draft, const Value& x) {
  draft.open({});
  return draft.closeRegion(kYield, {grown(draft, x)});
}

void branch(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const bool byIndex = random.chance(0.3);
  const bool hasRegions = random.chance(0.5);
  const Value choice = draft.partner({byIndex ? dtype::i32 : dtype::i1});
  const std::string first = hasRegions ? region(draft, x) : function(draft, x);
  const std::string second = hasRegions ? region(draft, x) : function(draft, x);
  if (hasRegions) {
    draft.emit(byIndex ? "tf.CaseRegion" : "tf.IfRegion", {choice}, x,
               concat("(", first, ", ", second, ") {is_stateless = true}"));
  } else if (byIndex) {
    draft.emit("tf.Case", {choice, x}, x, concat("{branches = [", first, ", ", second, "], is_stateless = true}"));
  } else {
    draft.emit("tf.If", {choice, x}, x,
               concat("{then_branch = ", first, ", else_branch = ", second, ", is_stateless = true}"));
  }
}

// It carries `x`, a counter and a second value, which stays as it is or changes places with `x`.
void loop(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const bool hasRegions = random.chance(0.5);
  const auto open = [&](const Values& values) { return hasRegions ? draft.open(values) : draft.openIsolated(values); };
  const auto close = [&](const Values& values) {
    return hasRegions ? draft.closeRegion(kYield, values) : draft.closeFunction(values);
  };
  const Values state{x, scalar(draft, 0), draft.partner(x)};
  Values inner = open(state);
  const std::string condition = close({draft.apply("tf.Less", {inner[1], scalar(draft, random.between(0, 3))})});
  inner = open(state);
  Values next{grown(draft, inner[0]), draft.apply("tf.AddV2", {inner[1], scalar(draft, 1)}), inner[2]};
  if (next[0].type() == next[2].type() && random.chance(0.3)) std::swap(next[0], next[2]);
  const std::string body = close(next);
  if (hasRegions) {
    draft.emitAll("tf.WhileRegion", state, state, concat("(", condition, ", ", body, ") {is_stateless = true}"));
  } else {
    draft.emitAll("tf.While", state, state, concat("{cond = ", condition, ", body = ", body, ", is_stateless = true}"));
  }
}

void call(Draft& draft, const Value& x) {
  draft.emit("tf.PartitionedCall", {x}, x,
             concat("{f = ", function(draft, x), R"(, config = "", config_proto = "", executor_type = ""})"));
}

void tensorList(Draft& draft, const Value& x) {
  if (x.rank() == 0 || x.shape[0] == 0) return;
  Random& random = draft.random();
  const Value item{x.element, withoutAxis(x.shape, 0)};
  const Value like{.element = dtype::variant, .declared = concat("tensor<!tf_type.variant<", item.type(), ">>")};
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
