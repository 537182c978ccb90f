// What a mistyped name was probably meant to be.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

// "; did you mean NAME?" with the nearest of the names, or nothing if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& names);

}  // namespace assay
