// What a specification leaves open about an element.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay {

// From the least open to the most.
enum class Mark : uint8_t {
  defined,
  free,  // any value is right
};

}  // namespace assay
