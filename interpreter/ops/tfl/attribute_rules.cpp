// The attributes that any tfl op may carry without effect on its results.
#include "interpreter/exec/registry.h"

namespace assay {
namespace {

// What the converter carries over from tf ops, its mark on quantize ops that it may remove, and the absence of an
// activation on an op that cannot fuse one.
bool isIrrelevant(const ir::Attribute& attribute) {
  const std::string_view name = attribute.name();
  return name == "device" || name == "name" || name == "volatile" ||
         (name == "fused_activation_function" && attribute.text() == "\"NONE\"");
}

}  // namespace

void addTflAttributeRules(Registry& ops) { ops.ignoreAttributes("tfl", isIrrelevant); }

}  // namespace assay
