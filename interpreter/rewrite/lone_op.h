// An op whose types and attributes are learnt only during a run, built as a function of its own.
#pragma once

#include <map>
#include <memory>
#include <variant>

#include "interpreter/ir/op.h"

namespace assay::ir {

// An attribute that is neither a number, a string nor a list, as a value of a run.
struct HeldAttribute : Object {
  explicit HeldAttribute(std::variant<Attribute, ElementType> held) : held(held) {}
  std::string describe() const override;

  std::variant<Attribute, ElementType> held;
};

struct LoneOp {
  // A tuple makes a list, and a scalar a number or a string unless it `isElements`.
  struct Setting {
    Tensor value;
    bool isElements = false;
  };

  std::string name;
  std::vector<ElementType> operands;
  std::vector<std::optional<ElementType>> results;  // where they are known
  std::map<std::string, Setting> attributes;
};

// A function that applies the op to its arguments. It sees the symbols that `site` sees, and reports errors at `site`,
// but is no part of the module.
std::shared_ptr<const Function> buildFunctionAt(Op site, const LoneOp& op);

}  // namespace assay::ir
