// A module: what owns the ops that the views show, and prints them. read/load.h makes one.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "interpreter/ir/op.h"

namespace assay::ir {

class Module {
 public:
  struct State;  // see context.h
  explicit Module(std::unique_ptr<State> state);
  Module(Module&&) noexcept;
  Module& operator=(Module&&) noexcept;
  ~Module();

  Op root() const;
  // Every func.func with a body, in nested modules too.
  std::vector<Function> functions() const;

  // Generic form. What `note` returns for an op is put after the op's first line, as a comment.
  std::string print(const std::function<std::string(Op)>& note = nullptr) const;

 private:
  std::unique_ptr<State> state_;
};

// The outermost module around the op.
Op rootOf(Op op);

// If not, two threads may each use one of the ops, and the module around it.
bool shareContext(Op a, Op b);

}  // namespace assay::ir
