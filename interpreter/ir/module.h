// Text and bytecode in, generic text out.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "interpreter/ir/op.h"
#include "interpreter/read/source.h"

namespace assay::ir {

class Module {
 public:
  // Parses without verifying. Raises a located error, whose kind is `unsupported` for an unknown op's custom syntax.
  explicit Module(const Source& source);
  Module(Module&&) noexcept;
  Module& operator=(Module&&) noexcept;
  ~Module();

  Op root() const;
  // Every func.func with a body, in nested modules too.
  std::vector<Function> functions() const;

  // Generic form. What `note` returns for an op is put after the op's first line, as a comment.
  std::string print(const std::function<std::string(Op)>& note = nullptr) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// A value from a literal such as `dense<[1, 2]> : tensor<2xi32>`. A list is a tuple and `unit` is a token.
Tensor parseLiteral(std::string_view text);
Tensor literalValue(const Attribute& literal);

}  // namespace assay::ir
