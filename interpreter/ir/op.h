// Read-only views of ops, regions, blocks and SSA values that expose no MLIR header. They are valid while their module
// lives, and are false when default-constructed.
#pragma once

#include <vector>

#include "interpreter/ir/attribute.h"

namespace assay::ir {

class Op;
class Block;

class View {
 public:
  View() = default;
  explicit View(void* impl) : impl_(impl) {}
  explicit operator bool() const { return impl_ != nullptr; }
  void* impl() const { return impl_; }
  bool operator==(const View&) const = default;

 private:
  void* impl_ = nullptr;
};

// An op's result or a block's argument.
class Value : public View {
 public:
  using View::View;
  const Type& type() const;
  Op definingOp() const;  // none for an argument
  Block block() const;
  size_t position() const;  // among the results or the arguments
  std::vector<Op> users() const;
};

class Block : public View {
 public:
  using View::View;
  std::vector<Value> arguments() const;
  std::vector<Op> ops() const;
  Op parent() const;
};

class Region : public View {
 public:
  using View::View;
  std::vector<Block> blocks() const;
};

class Op : public View {
 public:
  using View::View;
  std::string_view name() const;
  std::string_view dialect() const;
  Location location() const;
  // In generic form, regions included.
  std::string text() const;

  std::vector<Value> operands() const;
  std::vector<Value> results() const;
  std::vector<Region> regions() const;
  std::vector<Block> successors() const;
  Op parent() const;
  // Every op inside, each before those inside it.
  std::vector<Op> nestedOps() const;

  // Properties and attributes alike.
  std::vector<Attribute> attributes() const;
  Attribute attribute(std::string_view name) const;

  // What a symbol reference, a #tf_type.func or a string names in the nearest module, if anything.
  Op lookup(const Attribute& symbol) const;
  Op lookup(std::string_view symbol) const;
};

// An op with a `function_type`, a `sym_name` and one region: func.func or tfr.func.
class Function : public Op {
 public:
  Function() = default;
  // Ill-formed unless the op is a function.
  explicit Function(Op op);

  std::string_view symbol() const;
  bool isPublic() const;
  bool hasBody() const;
  std::vector<const Type*> argumentTypes() const;
  std::vector<const Type*> resultTypes() const;
  Attribute argumentAttribute(size_t index, std::string_view name) const;
  Attribute resultAttribute(size_t index, std::string_view name) const;
};

}  // namespace assay::ir
