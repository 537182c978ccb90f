// Reports as JSON; docs/report.schema.json describes them. Bytes that are not UTF-8 are written as U+FFFD.
#pragma once

#include <string>

#include "reports/result.h"

namespace assay::reports {

inline constexpr int kSchemaVersion = 1;

// One line.
std::string caseToJson(const CaseResult& result);
// One line for each case.
std::string reportToJson(const Report& report);

// These throw std::runtime_error, saying what is wrong with the text.
CaseResult caseFromJson(std::string_view text);
Report reportFromJson(std::string_view text);

}  // namespace assay::reports
