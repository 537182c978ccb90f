// A function or a region, ready to be called by a kernel.
#pragma once

#include <memory>

#include "interpreter/exec/context.h"

namespace assay {

struct FunctionCode;
struct RegionCode;

class Routine {
 public:
  Routine() = default;
  explicit Routine(FunctionCode& function);
  explicit Routine(RegionCode& region) : region_(&region) {}

  explicit operator bool() const { return region_ != nullptr; }

  // Returns the operands of the terminator that ends it. Arguments and results are held against their declared types.
  // Move the arguments in: the vector is reused for the results, and sole owners can update in place.
  Tensors operator()(Context& context, Tensors arguments) const;
  // The same for a tight loop: the results take the place of the arguments.
  void transform(Context& context, Tensors& values) const;

  // A region may use the values around it, so it can run only during its op's kernel. This copy keeps those values,
  // and can run later.
  Routine captured(const Context& context) const;

  // Of the entry block, and of the function or the last block's terminator.
  std::span<const Type* const> argumentTypes() const;
  std::vector<const Type*> resultTypes() const;
  ir::Block entryBlock() const;

  // Ill-formed unless it has these many. `role` is a name for it, such as "the loop body".
  void verifySignature(std::string_view role, size_t arguments, size_t results) const;

  // Null for a copy that was captured.
  RegionCode* code() const { return surroundings_ == nullptr ? region_ : nullptr; }

 private:
  FunctionCode* function_ = nullptr;
  RegionCode* region_ = nullptr;
  std::shared_ptr<const Tensors> surroundings_;
};

}  // namespace assay
