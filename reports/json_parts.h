// The parts of a case in JSON. Only json.cpp needs these.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "reports/conversion.h"

namespace assay::reports {

using Json = nlohmann::ordered_json;

Json write(const ValueMismatch& mismatch);
ValueMismatch readMismatch(const Json& json);

Json write(const Conversion& conversion);
Conversion readConversion(const Json& json);

}  // namespace assay::reports
