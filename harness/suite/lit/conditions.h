// lit's boolean expressions over features.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace assay::lit {

// The value of each expression in a list such as `linux && !asan, target={{x86.*}}`. `*` is true.
std::vector<bool> evaluateConditions(std::string_view list, const std::set<std::string>& features);

}  // namespace assay::lit
