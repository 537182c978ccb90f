// The header to include: version 1 of the API, under the namespace `assay`.
#pragma once

#include "v1.h"

namespace assay {
using namespace v1;
}  // namespace assay
