// Finds the files and folders that may hold cases.
#pragma once

#include <string>
#include <vector>

namespace assay {

// Each named file, and under each named folder every case folder and every .mlir and .mlirbc file outside one: sorted,
// each once, spelled as reached from `roots`. Hidden entries are passed over. A root that is not there is an error.
std::vector<std::string> discover(const std::vector<std::string>& roots);

// The file of MLIR that a discovered path stands for.
std::string programOf(const std::string& path);

}  // namespace assay
