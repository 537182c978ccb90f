// Tries programs on a pass or a backend, and keeps count. docs/guide/fuzz.md describes it.
#pragma once

#include <array>
#include <cmath>
#include <map>

#include "harness/fuzz/campaign/groups.h"
#include "harness/fuzz/dialect.h"
#include "reports/result.h"

namespace assay::fuzz {

// What became of a program.
enum class Fate : uint8_t { passed, inconclusive, failed, unsupported, limit, fault };

struct Tally {
  int64_t operator[](Fate fate) const { return counts[static_cast<size_t>(fate)]; }

  std::array<int64_t, static_cast<size_t>(Fate::fault) + 1> counts{};
  int64_t shortened = 0;  // programs that ran without some refused ops
  int64_t unchanged = 0;  // by their drawn pipelines
};

// After each program.
struct Progress {
  Fate fate = Fate::passed;
  std::string reason;
  std::string file;                 // that holds it, if it neither passed nor failed
  const Group* newGroup = nullptr;  // that it is the first of
  Tally tally;
};

// Each program gets a few of the choices as its pipeline, in place of the suspect's passes.
struct Pipelines {
  std::vector<std::string> choices;
  std::function<Passes(const std::vector<std::string>& drawn)> make;
};

struct CampaignOptions {
  const Dialect& dialect;
  std::vector<std::string> cases;  // the files to mutate; without any, programs are generated
  std::vector<std::string> known;  // files of cases that show known bugs
  Pipelines pipelines;
  bool evolves = false;  // programs that a pass changes in a new way are kept, and mutated
  int64_t count = 100;   // of programs in all shards, whose seeds count up from that of the suspect's runs
  reports::Shard shard{1, 1};
  double seconds = HUGE_VAL;  // after which no program is begun
  std::string outputDir;
  bool resumes = false;
  std::string settings;      // that a run which resumes must share
  int64_t maxTrials = 1000;  // of each reduction
  // For each further thread. Without it, one thread serves a backend.
  std::function<std::unique_ptr<Engine>()> anotherBackend;
  std::vector<Engine*> witnesses;                     // that run programs before and after a guilty pass
  std::function<std::string(uint64_t seed)> command;  // that tries a program again, for the comment on it
  std::function<void(const Progress&)> onProgress;    // in the order of the seeds, from any thread
};

struct CampaignResult {
  Tally tally;
  std::vector<Group> groups;                   // the largest first
  std::map<std::string, std::string> refused;  // forms of ops, with the reasons
  size_t opsTested = 0;
  size_t kept = 0;
};

// If it is cancelled, it gives what it has found so far. The number of threads changes nothing in it.
CampaignResult runCampaign(const Suspect& suspect, const CampaignOptions& options);

}  // namespace assay::fuzz
