// The kinds of case, which docs/reference/cases.md describes.
#pragma once

#include "harness/suite/cases/case.h"

namespace assay {

// The cases of a file or case folder, of whatever kind.
void findCases(const std::string& path, const CaseOptions& options, const CaseSink& sink);

// Each function with a body, on generated inputs.
void findSurveyCases(const std::string& path, const CaseOptions& options, const CaseSink& sink);

// Functions with assay.* attributes. The last form says whether the module has any.
bool mentionsCaseAttributes(std::string_view text);
bool isAttributeCase(ir::Function function);
void findAttributeCases(CaseFile& file, const CaseOptions& options, const CaseSink& sink);
bool findAttributeCases(CaseFile& file, const ir::Module& module, const CaseOptions& options, const CaseSink& sink);

// A file with check.* ops, @check.* calls or a RUN line for StableHLO's interpreter. Each module is a case, beside
// those of its functions that are cases by their attributes.
bool isSelfChecking(const CaseFile& file);
void findSelfCheckingCases(CaseFile& file, const CaseOptions& options, const CaseSink& sink);

Case runLinesCase(CaseFile& file, const CaseOptions& options);

Case folderCase(const std::string& folder, const CaseOptions& options);
// Such a folder whose settings name two programs.
struct FolderSettings;
void runPair(const std::string& folder, const FolderSettings& settings, const CaseOptions& options, CaseResult& result);

}  // namespace assay
