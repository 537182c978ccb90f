// The options of a tfl.custom, which are the bytes of a FlexBuffers map.
#pragma once

#include <map>
#include <string>

#include "interpreter/ir/attribute.h"

namespace assay::tfl {

using CustomOptions = std::map<std::string, double, std::less<>>;

// The numbers and booleans in a #tfl<const_bytes : "0x...">. An entry of another kind is unsupported.
CustomOptions readCustomOptions(const ir::Attribute& attribute);

}  // namespace assay::tfl
