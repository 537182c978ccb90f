// Findings in words.
#pragma once

#include <string>
#include <string_view>

#include "checkers/finding.h"

namespace assay::reports {

// "wrong value", "new error".
std::string_view kindName(FindingKind kind);

// "wrong value through special values in tf.Mul".
std::string headline(const Finding& finding);

// "result 0", "member 1 of the final value of input 2".
std::string observableText(const Observable& value);

// All but the kind: "result 0 at [1] is 2.5, was 3 (4 of 6 elements differ)", or an error after its place.
// A backend's result "is 2.5, should be 3".
std::string findingText(const Finding& finding, bool isOfBackend = false);

// A line for each, ended.
std::string notesText(const std::vector<Note>& notes);

}  // namespace assay::reports
