// Builds StableHLO for HLO's instructions. A tuple is taken apart into its arrays, and a computation is a function.
#pragma once

#include <mlir/IR/Builders.h>

#include "interpreter/read/hlo/syntax.h"

namespace assay::ir::hlo {

using Values = llvm::SmallVector<mlir::Value, 1>;
using Types = llvm::SmallVector<mlir::Type, 1>;

class ModuleBuilder;

// One instruction on its way. Any attribute that is not read makes it unsupported.
class Translation : public mlir::OpBuilder {
 public:
  Translation(ModuleBuilder& module, const mlir::OpBuilder& builder, const Computation& computation,
              const Instruction& instruction, const std::vector<Values>& values);

  const Instruction& instruction() const { return instruction_; }
  const Arrays& operandType(size_t index) const;
  llvm::ArrayRef<mlir::Value> operand(size_t index) const;
  // The leaves of all of them.
  Values operands() const;
  Types resultTypes() const;
  mlir::Type typeOf(ElementType element, const Shape& shape) const;

  // Empty if the instruction does not have it.
  llvm::StringRef find(llvm::StringRef name);
  llvm::StringRef text(llvm::StringRef name);
  void verifyAllRead() const;

  // The function for a computation.
  mlir::FlatSymbolRefAttr callee(llvm::StringRef computation);
  // Gives the op a region that runs the computation: on its own arguments, or else on values from outside.
  void addRegion(llvm::StringRef computation, std::optional<llvm::ArrayRef<mlir::Value>> captured = std::nullopt);

  // These go to the op that `finish` makes.
  mlir::NamedAttrList properties;
  Values finish(llvm::StringRef op, mlir::ValueRange operands);
  // A step on the way.
  mlir::Value step(llvm::StringRef op, mlir::ValueRange operands, mlir::Type result,
                   llvm::ArrayRef<mlir::NamedAttribute> attributes = {});

 private:
  ModuleBuilder& module_;
  const Computation& computation_;
  const Instruction& instruction_;
  const std::vector<Values>& values_;
  mlir::Location location_;
  std::vector<bool> isRead_;
  llvm::SmallVector<std::unique_ptr<mlir::Region>> regions_;
};

// The leaves of the instruction's result.
Values translate(Translation& translation);

}  // namespace assay::ir::hlo
