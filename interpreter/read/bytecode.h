// What bytecode says of the tool that wrote it.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace assay::ir {

// The ops whose definitions the writer had. Their properties are in an encoding of their own, which MLIR misreads as
// one attribute if it lacks the definition. None if the bytecode is damaged, or from before there were properties.
std::set<std::string, std::less<>> opsKnownToWriter(std::string_view bytecode);

}  // namespace assay::ir
