// Which properties the bytecode of each op holds. It gives them in a fixed order, and without their names.
#pragma once

#include <optional>
#include <string_view>

namespace assay::ir {

// The names, between spaces; `?` follows one that is optional outside vhlo. None for an op that we do not know.
std::optional<std::string_view> propertiesOf(std::string_view op);

}  // namespace assay::ir
