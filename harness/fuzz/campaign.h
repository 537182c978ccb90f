// Tries programs on a pass or a backend, and keeps count. docs/guide/fuzz.md describes it.
#pragma once

#include <array>
#include <map>

#include "harness/fuzz/dialect.h"
#include "harness/fuzz/groups.h"

namespace assay::fuzz {

// What became of a program.
enum class Fate : uint8_t { passed, inconclusive, failed, unsupported, limit, fault };

struct Tally {
  int64_t operator[](Fate fate) const { return counts[static_cast<size_t>(fate)]; }

  std::array<int64_t, static_cast<size_t>(Fate::fault) + 1> counts{};
};

// After each program.
struct Progress {
  Fate fate = Fate::passed;
  std::string reason;
  std::string file;                 // that holds it, if it neither passed nor failed
  const Group* newGroup = nullptr;  // that it is the first of
  Tally tally;
};

struct CampaignOptions {
  const Dialect& dialect;
  std::vector<std::string> cases;  // the files to mutate; without any, programs are generated
  int64_t count = 100;             // of programs, whose seeds count up from that of the suspect's runs
  std::string outputDir;
  int64_t maxTrials = 1000;                           // of each reduction
  std::function<std::string(uint64_t seed)> command;  // that tries a program again, for the comment on it
  std::function<void(const Progress&)> onProgress;
};

struct CampaignResult {
  Tally tally;
  std::vector<Group> groups;                   // the largest first
  std::map<std::string, std::string> refused;  // forms of ops, with the reasons
  int64_t shortened = 0;                       // programs that ran without some refused ops
  size_t opsTested = 0;
};

// If it is cancelled, it gives what it has found so far.
CampaignResult runCampaign(const Suspect& suspect, const CampaignOptions& options);

}  // namespace assay::fuzz
