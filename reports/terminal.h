// Reports for a person at a terminal.
#pragma once

#include <string>

#include "reports/baseline.h"

namespace assay::reports {

struct Palette {
  bool coloured = false;
  // The text in the colour of the status.
  std::string paint(Status status, std::string_view text) const;
};

// Text from a case with its control characters spelled out, so that it cannot drive the terminal.
std::string printable(std::string_view text);

// A case's status, id and diagnostic.
std::string caseText(const CaseResult& result, Palette palette);

// Every case that neither passed nor was skipped, failures first.
std::string problemsText(const Report& report, Palette palette);

// What differs from the baseline, with the diagnostic of each case that newly does not pass.
std::string changesText(const std::vector<Change>& changes, Palette palette);

// Warnings, and the reasons for skipping with their counts.
std::string remarksText(const Report& report);

// The commonest causes of each status, and the missing ops by the cases that they stop.
std::string causesText(const Report& report);

// One line.
std::string totalText(const Report& report, Palette palette);

// One line without its end, to be drawn over the last.
std::string progressText(size_t done, size_t all, std::string_view what);
std::string progressText(size_t filesDone, size_t files, int64_t cases, int64_t problems);

}  // namespace assay::reports
