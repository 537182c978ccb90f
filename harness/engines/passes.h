// Where the later forms of a program come from: outside commands, and folders of IR dumps.
#pragma once

#include <string>
#include <vector>

namespace assay {

// Gives `input` to the command and returns its output. It is unsupported if it exits with lit::kExitSkip, a limit
// error if it outlasts `seconds`, and ill-formed if it fails otherwise.
std::string runPass(std::vector<std::string> words, std::string_view input, double seconds);

// The .mlir and .mlirbc files under a folder, by name, with the numbers in names in numerical order.
std::vector<std::string> dumpsIn(const std::string& folder);

}  // namespace assay
