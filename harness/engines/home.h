// Where the files are that come with the program.
#pragma once

#include <string>

namespace assay {

// The folder with `corpus`, `docs` and `scripts`: share/assay in an installation, else the checkout around build/.
std::string homeFolder();

}  // namespace assay
