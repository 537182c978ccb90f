// What an API Program holds. Reading a module fills its caches, so each thread that is in it has an instance of its
// own.
#pragma once

#include <mutex>

#include "harness/api/boundary.h"
#include "interpreter/exec/program.h"
#include "interpreter/ir/module.h"
#include "interpreter/read/source.h"

namespace assay::v1 {

struct Instance {
  // As findEntry.
  ir::Function entry(std::string_view name);

  ir::Module module;
  std::unique_ptr<assay::Program> plan;  // from the last run
  uint64_t opsOfPlan = 0;                // which table it was bound with
  std::string lastName;
  ir::Function lastEntry;
};

struct Program::State {
  explicit State(ir::Source source);
  ~State();

  // With an instance that no other call is using. If all are in use, the source is loaded again.
  template <class Work>
  auto with(const Work& work) {
    return guardedDeep([&] {
      const auto giveBack = [&](Instance* used) { keep(std::unique_ptr<Instance>(used)); };
      const std::unique_ptr<Instance, decltype(giveBack)> instance(take().release(), giveBack);
      return work(*instance);
    });
  }

  const ir::Source& source() const { return source_; }

 private:
  std::unique_ptr<Instance> take();
  void keep(std::unique_ptr<Instance> instance);

  ir::Source source_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Instance>> idle_;
};

}  // namespace assay::v1
