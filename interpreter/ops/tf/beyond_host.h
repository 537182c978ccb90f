// The ops that need more than this process: a TPU, files, the network or Python. None of them has a row in the
// registry.
#pragma once

#include <string_view>

namespace assay {

// Why the op cannot run here; empty if it is not one of these.
std::string_view whyBeyondHost(std::string_view op);

}  // namespace assay
