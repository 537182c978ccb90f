// What became of each case. Every form of report is made from this.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "checkers/finding.h"
#include "reports/conversion.h"

namespace assay::reports {

enum class Status : uint8_t { pass, fail, unsupported, invalid, inconclusive, limit, crash, skipped };
inline constexpr std::array<std::string_view, 8> kStatusNames{"pass",         "fail",  "unsupported", "invalid",
                                                              "inconclusive", "limit", "crash",       "skipped"};

std::string_view statusName(Status status);
std::optional<Status> statusNamed(std::string_view name);

struct CaseResult {
  void setFinding(Finding how) { finding = std::make_shared<Finding>(std::move(how)); }
  // Of its finding.
  void setKind(FindingKind kind);

  std::string id;
  std::string file;
  int line = 0;  // of the fault if there is one, else of the case; 0 if there is none
  Status status = Status::pass;
  std::string reason;   // one line
  std::string detail;   // the whole diagnostic
  std::string op;       // at fault
  std::string source;   // the text of `line`, for a case that does not pass
  std::string trace;    // shapes seen on the way to the fault
  std::string command;  // that runs this case alone
  std::string recordedWith;
  std::string backend;  // in a report of several
  // Few of a large corpus's cases have these two, so they lie apart.
  std::shared_ptr<const Finding> finding;  // how it fails
  std::shared_ptr<const Conversion> conversion;
  std::optional<ValueMismatch> mismatch;
  std::vector<ValueMismatch> otherMismatches;                     // of the further results that fail
  std::map<std::string, std::set<std::string>, std::less<>> ops;  // that ran, with their element types
  std::vector<std::string> warnings;
  bool excused = false;            // skipped as the test itself asks, so the gate does not miss it
  std::optional<Status> expected;  // by the baseline
  bool isChange = false;           // from the baseline
  bool isUnlisted = false;         // by the baseline, which thus expects a pass; kept only of a change
  std::string manner;              // of not passing, as a baseline records it
  std::string evidence;            // of an equivalence: "proved" or "sampled"
  double seconds = 0;
};

struct Shard {
  int index = 1;
  int count = 1;
};

struct Report {
  std::string version;   // of assay
  std::string command;   // check or survey
  bool partial = false;  // the run was interrupted
  std::optional<Shard> shard;
  int64_t corpusSize = 0;    // cases in all shards together
  std::string corpusDigest;  // of their ids; shards of one corpus agree on it
  double seconds = 0;
  std::vector<CaseResult> cases;      // sorted by id
  std::vector<std::string> vanished;  // the ids that the baseline lists and the run lacks
  std::string backend;                // that ran the cases, if assay did not
  std::string backendVersion;
  std::vector<std::string> faults;  // of the run as a whole, which turn the gate red
  int64_t unlistedPasses = 0;       // whose loss the baseline would not notice

  std::array<int64_t, kStatusNames.size()> counts() const;
  int64_t count(Status status) const { return counts()[static_cast<size_t>(status)]; }
  void sortCases();
};

}  // namespace assay::reports
