// Runs tf ops on behalf of a tfr op, which learns their types and attributes only while it runs.
#pragma once

#include <map>
#include <memory>

#include "interpreter/exec/op_view.h"
#include "interpreter/rewrite/lone_op.h"

namespace assay::tfr {

struct RawOp {
  std::string name;
  Tensors operands;
  std::vector<std::optional<ElementType>> resultElements;  // where they are known
  std::map<std::string, ir::LoneOp::Setting> attributes;
};

// Each distinct op is made and bound once. Copies share what was made.
class RawOps {
 public:
  explicit RawOps(const OpView& site);

  Tensors run(Context& context, RawOp op) const;
  // An op without attributes, whose one result has this element type.
  Tensor run(Context& context, std::string name, Tensors operands, ElementType result) const;
  Tensor cast(Context& context, Tensor value, ElementType type) const;
  // As tfr.cast does: like `cast`, but integers are taken as the storage of a quantized type.
  Tensor castTo(Context& context, Tensor value, const Type& type) const;

 private:
  Program* program_;
  ir::Op site_;
  std::shared_ptr<std::map<std::string, std::shared_ptr<const ir::Function>>> made_;
};

}  // namespace assay::tfr
