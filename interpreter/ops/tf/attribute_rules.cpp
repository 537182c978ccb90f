// The attributes that any tf op may carry without effect on its results.
#include <algorithm>

#include "interpreter/exec/registry.h"

namespace assay {
namespace {

bool namesType(const ir::Attribute& attribute) {
  if (attribute.kind() == ir::Attribute::Kind::type) return true;
  return attribute.kind() == ir::Attribute::Kind::string && attribute.as<std::string>().starts_with("tfdtype$");
}

// Placement, and what the importer derives from the operands and results: T, Tout, N, segment sizes and their like.
bool isIrrelevant(const ir::Attribute& attribute) {
  const std::string_view name = attribute.name();
  if (name == "attr_map") return true;  // a note that the quantizer leaves for its later passes
  if (name.ends_with("SegmentSizes") || name.ends_with("_segment_sizes")) return true;
  if (name == "device" || name == "name" || name == "N" || namesType(attribute)) return true;
  return attribute.kind() == ir::Attribute::Kind::list &&
         (name.starts_with('T') || name.ends_with("types") || name == "U") &&
         std::ranges::all_of(attribute.as<std::vector<ir::Attribute>>(), namesType);
}

}  // namespace

void addTfAttributeRules(Registry& ops) {
  ops.ignoreAttributes("tf", isIrrelevant);
  ops.ignoreAttributes("tf_executor", isIrrelevant);
}

}  // namespace assay
