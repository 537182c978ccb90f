// Text and bytecode in, generic text out.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "interpreter/ir/op.h"

namespace assay::ir {

// How deep brackets may nest, for the whole process. MLIR's parser recurses on them.
int64_t& nestingLimit();

// One module's text or bytecode, and where it starts in its file.
struct Source {
  std::string file;
  std::string_view text;
  int firstLine = 1;
};

// The parts of a file between `// -----` lines. Bytecode is one part.
std::vector<Source> splitSource(const Source& whole);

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
