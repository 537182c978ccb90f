#include "harness/api/instances.h"

#include "harness/inputs/entry.h"
#include "interpreter/read/load.h"

namespace assay::v1 {

ir::Function Instance::entry(std::string_view name) {
  if (!lastEntry || name != lastName) {
    lastEntry = findEntry(module, name);
    lastName = name;
  }
  return lastEntry;
}

Program::State::State(ir::Source source) : source_(std::move(source)) {
  keep(take());
  // Unless the module's weights lie in it, the file is free to change.
  if (source_.isMapped && source_.owner.use_count() == 1)
    source_ = ir::sourceOf(source_.file, std::string(source_.text));
}

// Freeing a module recurses on its regions.
Program::State::~State() {
  try {
    onLargeStack([&] { idle_.clear(); });
  } catch (const assay::Error&) {
    idle_.clear();
  }
}

std::unique_ptr<Instance> Program::State::take() {
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    std::unique_ptr<Instance> last = std::move(idle_.back());
    idle_.pop_back();
    return last;
  }
  return std::make_unique<Instance>(ir::load(source_));
}

void Program::State::keep(std::unique_ptr<Instance> instance) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(instance));
}

}  // namespace assay::v1
