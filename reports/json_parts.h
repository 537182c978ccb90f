// The parts of a case in JSON. Only json.cpp needs these.
#pragma once

#include <nlohmann/json.hpp>

#include "reports/conversion.h"

namespace assay::reports {

// An ordered object copies its members whenever it grows, so this one starts with room for those of a usual case.
template <class Key, class Value, class... Rest>
struct Members : nlohmann::ordered_map<Key, Value, Rest...> {
  using nlohmann::ordered_map<Key, Value, Rest...>::ordered_map;
  Members() { this->reserve(12); }
};
using Json = nlohmann::basic_json<Members>;

Json write(const ValueMismatch& mismatch);
ValueMismatch readMismatch(const Json& json);

Json write(const Conversion& conversion);
Conversion readConversion(const Json& json);

}  // namespace assay::reports
