#include "harness/diff/subject.h"

#include <algorithm>
#include <unordered_set>

#include "harness/diff/exactness.h"
#include "harness/diff/final_contents.h"
#include "harness/inputs/entry.h"
#include "interpreter/math/quantize.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

Tensor fitted(const Tensor& value, const Type& type) {
  if (value.type().is(kReal) && type.element.is(kQuantized)) return math::quantize(value, type.element, {});
  if (value.type().is(kQuantized) && type.element.is(kReal)) return convert(math::dequantize(value), type.element);
  if (value.type().is(kQuantized) && type.element.is(kQuantized) && value.type() != type.element)
    return math::quantize(math::dequantize(value), type.element, {});
  return value;
}

Tensor widenedInput(const Tensor& value) {
  if (value.type() == dtype::tuple) {
    Tensors members = value.object<Tuple>("a tuple").members;
    std::ranges::transform(members, members.begin(), widenedInput);
    return makeTuple(std::move(members));
  }
  if (value.type().storage() != Storage::handle || value.size() == 0) return ir::widened(value);
  if (auto* variable = dynamic_cast<Variable*>(value.handle().get())) variable->value = ir::widened(variable->value);
  return value;
}

// In any other graph, an island that does not run is one that nothing needs.
bool hasControlFlow(ir::Op graph, std::unordered_map<void*, bool>& known) {
  const auto [entry, isNew] = known.try_emplace(graph.impl());
  const auto steers = [](ir::Op op) { return op.regions().empty() && !factsOf(op).is(Fact::terminator); };
  if (isNew) entry->second = std::ranges::any_of(graph.regions()[0].blocks()[0].ops(), steers);
  return entry->second;
}

std::vector<void*> placesAround(ir::Op op) {
  std::vector<void*> places;
  for (const ir::Op inner : ir::rootOf(op).nestedOps()) {
    places.push_back(inner.impl());
    for (const ir::Region region : inner.regions()) {
      for (const ir::Block block : region.blocks()) places.push_back(block.impl());
    }
  }
  return places;
}

}  // namespace

Behavior Subject::run(Tensors inputs, const RunOptions& options) {
  return watch(std::move(inputs), options, engine_, &reached_);
}

Behavior Subject::runVaried(Tensors inputs, const RunOptions& options, Perturber* perturber) {
  RunOptions varied = options;
  varied.perturber = perturber;
  return watch(std::move(inputs), std::move(varied), nullptr, nullptr);
}

Behavior Subject::watch(Tensors inputs, RunOptions options, Engine* engine, Places* reached) {
  Behavior behavior;
  behavior.isOfEngine = engine != nullptr;
  Watcher watcher(function_, behavior, reached, &program_.registry() != &builtinOps());
  try {
    const std::vector<const Type*> types = inputTypes(function_);
    for (size_t i = 0; i < inputs.size() && i < types.size(); ++i) inputs[i] = fitted(inputs[i], *types[i]);
    behavior.arguments = inputs;
    if (engine == nullptr) options.observer = &watcher;
    if (engine != nullptr)
      options.print = [&](std::string_view text) {
        behavior.printed = {{PrintedPiece::Kind::text, std::string(text)}};
      };
    behavior.memory = placement_;
    if (engine != nullptr) {
      const Conventions::Exposure& exposure = cache_.conventions().exposed(function_);
      behavior.results = engine->run(exposure.function, inputs, options);
      takeExposed(exposure, behavior);
    } else {
      behavior.results = program_.run(function_, std::move(inputs), std::move(options), &behavior.memory);
    }
  } catch (...) {
    behavior.error = currentError();
    return behavior;
  }
  for (size_t i = 0; i < behavior.results.size(); ++i)
    behavior.observe({Observable::Kind::result, i}, behavior.results[i]);
  observeWrites(function_, behavior);
  if (engine != nullptr) return behavior;
  const size_t unseenResults = behavior.unseen.size();
  for (size_t i = 0; i < behavior.arguments.size(); ++i) {
    const ElementType type = behavior.arguments[i].type();
    if (type == dtype::resource || type == dtype::reference)
      behavior.observe({Observable::Kind::input, i}, behavior.arguments[i]);
  }
  behavior.unseen.resize(unseenResults);
  watcher.finish();
  return behavior;
}

Behavior Subject::runWide(Tensors inputs, const RunOptions& options, const Decisions* decisions) {
  const ir::Function wide = cache_.widened(function_);
  if (!wide) return {};
  if (wide_ == nullptr) wide_ = std::make_unique<Subject>(wide, program_.registry(), cache_);
  wide_->placement_ = placement_;
  for (auto& [global, contents] : wide_->placement_.presets) global = cache_.widenedOp(global);
  std::ranges::transform(inputs, inputs.begin(), widenedInput);
  if (decisions == nullptr) return wide_->runVaried(std::move(inputs), options, nullptr);
  const Decisions wideDecisions = decisions->translated([&](ir::Op op) { return cache_.widenedOp(op); });
  Replayer replayer(wideDecisions, nullptr);
  return wide_->runVaried(std::move(inputs), options, &replayer);
}

bool Subject::isExact() {
  if (!isExact_) isExact_ = !hasEngine() && computesNoFloats(function_);
  return *isExact_;
}

Subject::Reach Subject::reach() const {
  Reach reach{.usage = usage()};
  for (void* const place : placesAround(function_)) reach.places.push_back(reached_.contains(place));
  return reach;
}

void Subject::add(const Reach& ofCopy) {
  for (size_t i = 0; void* const place : placesAround(function_)) {
    if (ofCopy.places.at(i++)) reached_.insert(place);
  }
  addUsage(ofCopy.usage, usageOfCopies_);
}

OpUsage Subject::usage() const {
  OpUsage usage = usageOfCopies_;
  addUsage(program_.usage(), usage);
  return usage;
}

std::vector<Branch> Subject::unreached() const {
  if (hasEngine()) return {};
  std::vector<Branch> missing = branchesOf(function_);
  std::unordered_map<void*, bool> graphs;
  std::erase_if(missing, [&](const Branch& branch) {
    if (mayBeBypassed(branch, program_.registry())) return true;
    if (branch.chooser.dialect() != "tf_executor") return reached_.contains(branch.block.impl());
    // A graph runs the ops of its islands without entering their blocks.
    const std::vector<ir::Op> ops = branch.chooser.nestedOps();
    if (!hasControlFlow(branch.chooser.parent(), graphs)) return true;
    return ops.size() < 2 || std::ranges::any_of(ops, [&](ir::Op op) { return reached_.contains(op.impl()); });
  });
  // What lies inside a branch that was not reached goes without saying.
  std::unordered_set<void*> inside;
  for (const Branch& branch : missing) {
    for (const ir::Op op : branch.block.ops()) inside.insert(op.impl());
  }
  std::erase_if(missing, [&](const Branch& branch) { return inside.contains(branch.chooser.impl()); });
  return missing;
}

}  // namespace assay
