#include "harness/diff/final_contents.h"

#include <algorithm>

#include "interpreter/value/buffer.h"

namespace assay {
namespace {

Observable inputAt(size_t position) { return {Observable::Kind::input, position}; }
Observable globalNamed(const std::string& name) { return {.kind = Observable::Kind::resource, .name = "@" + name}; }

// The op of that name, if it is a global buffer.
ir::Op globalIn(ir::Function function, std::string_view name) {
  const ir::Op op = function.lookup(name);
  const ir::Attribute type = op ? op.attribute("type") : ir::Attribute();
  const bool isBuffer = type && type.kind() == ir::Attribute::Kind::type && type.as<Type>().form == Type::Form::buffer;
  return isBuffer ? op : ir::Op();
}

// A private one may be optimised away.
void observeGlobal(ir::Op global, const std::string& name, const Tensor& value, Behavior& behavior) {
  const ir::Attribute visibility = global.attribute("sym_visibility");
  behavior.observe(globalNamed(name), value, visibility && visibility.as<std::string>() != "public");
}

void addGlobalsThatOtherWrote(ir::Function function, Behavior& own, const Behavior& other) {
  for (const auto& [name, contents] : other.memory.globals) {
    const ir::Op global = contents.wasWritten && !own.find(globalNamed(name)) ? function.lookup(name) : ir::Op();
    if (!global || !global.attribute("type")) continue;
    const auto preset = std::ranges::find(own.memory.presets, global, &std::pair<ir::Op, Tensor>::first);
    Tensor value = preset == own.memory.presets.end() ? initialContentsOf(global) : preset->second;
    if (!value) {
      value = Tensor(contents.value.type(), contents.value.shape());
      addMark(value, Mark::free);
    }
    observeGlobal(global, name, value, own);
  }
}

bool isWritable(ir::Function function, size_t position) {
  const ir::Attribute writable = function.argumentAttribute(position, "bufferization.writable");
  return !writable || writable.kind() != ir::Attribute::Kind::boolean || writable.as<bool>();
}

}  // namespace

void observeWrites(ir::Function function, Behavior& behavior) {
  for (const auto& [position, contents] : behavior.memory.arguments) {
    if (contents.wasWritten) behavior.observe(inputAt(position), contents.value);
  }
  for (const auto& [name, contents] : behavior.memory.globals) {
    if (contents.wasWritten) observeGlobal(function.lookup(name), name, contents.value, behavior);
  }
}

void takeExposed(const Conventions::Exposure& exposure, Behavior& behavior) {
  if (exposure.added.empty() || behavior.results.size() != exposure.function.resultTypes().size()) return;
  const size_t own = behavior.results.size() - exposure.added.size();
  for (size_t at = own; const ir::Output& output : exposure.added) {
    const bool isGlobal = output.kind == ir::Output::Kind::global;
    (isGlobal ? behavior.memory.globals[output.name] : behavior.memory.arguments[output.position]) = {
        behavior.results[at++], true};
  }
  behavior.results.resize(own);
}

void observeAlike(ir::Function before, ir::Function after, Trial& trial) {
  if (trial.after.error) return;
  for (const auto& [position, is] : trial.after.memory.arguments) {
    const Observable name = inputAt(position);
    const auto was = trial.before.memory.arguments.find(position);
    const bool wasTensor = was == trial.before.memory.arguments.end();
    if (trial.before.find(name)) {
      if (!is.wasWritten) trial.after.observe(name, is.value);
    } else if (!is.value || (is.wasWritten && (!wasTensor || !isWritable(before, position)))) {
      trial.before.observe(name, wasTensor ? trial.before.arguments.at(position) : was->second.value);
    }
  }
  addGlobalsThatOtherWrote(before, trial.before, trial.after);
  if (before != after) addGlobalsThatOtherWrote(after, trial.after, trial.before);
}

void NewReads::add(const Trial& trial) {
  for (const auto& [position, was] : trial.before.memory.arguments) {
    const auto is = trial.after.memory.arguments.find(position);
    if (was.wasRead) ofBefore_.insert(position);
    if (is != trial.after.memory.arguments.end() && is->second.wasReadFirst) ofAfter_.insert(position);
  }
}

std::optional<Observable> NewReads::first() const {
  for (const size_t position : ofAfter_) {
    if (!ofBefore_.contains(position)) return inputAt(position);
  }
  return std::nullopt;
}

std::optional<ir::Output> outputShowing(const Observable& value, ir::Function function) {
  if (value.kind == Observable::Kind::resource && value.name.starts_with('@') &&
      globalIn(function, value.name.substr(1)))
    return ir::Output{.kind = ir::Output::Kind::global, .name = value.name.substr(1)};
  if (value.kind != Observable::Kind::input) return std::nullopt;
  const Type& type = *function.argumentTypes().at(value.position);
  if (type.form != Type::Form::buffer && (type.form != Type::Form::tensor || !type.element.isPlain()))
    return std::nullopt;
  return ir::Output{ir::Output::Kind::argument, value.position};
}

}  // namespace assay
