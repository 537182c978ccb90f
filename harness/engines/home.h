// Where the files are that come with the program or the library.
#pragma once

#include <string>

namespace assay {

// The folder with `corpus`, `docs` and `scripts`: share/assay in an installation, else the checkout around build/.
std::string homeFolder();

// The path of `assay` or `assay-solver`.
std::string ownProgram(const std::string& name);

}  // namespace assay
