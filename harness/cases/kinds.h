// The kinds of case, which docs/cases.md describes.
#pragma once

#include "harness/cases/case.h"

namespace assay {

// The cases of a file or case folder, of whatever kind.
void findCases(const std::string& path, const CaseOptions& options, const CaseSink& sink);

// Functions with assay.* attributes.
void findAttributeCases(CaseFile& file, const CaseOptions& options, const CaseSink& sink);

Case folderCase(const std::string& folder, const CaseOptions& options);

}  // namespace assay
