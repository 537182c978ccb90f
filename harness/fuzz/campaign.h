// Tries programs on a pass or a backend, and keeps count. docs/guide/fuzz.md describes it.
#pragma once

#include <array>

#include "harness/fuzz/dialect.h"
#include "harness/fuzz/groups.h"
#include "harness/fuzz/refusals.h"

namespace assay::fuzz {

struct CampaignOptions {
  const Dialect& dialect;
  Suspect suspect;
  std::string outputDir;
  int64_t maxTrials = 0;
  std::function<std::string(uint64_t seed)> program;  // as generateProgram gives it
  std::function<std::string(uint64_t seed)> command;  // that tries it again
  std::function<void(const std::string& line)> note;
};

class Campaign {
 public:
  enum class Outcome : uint8_t { passed, inconclusive, failed, unsupported, limit, fault };

  explicit Campaign(CampaignOptions options) : options_(std::move(options)) {}

  void tryProgram(uint64_t seed);

  int64_t count(Outcome outcome) const { return counts_[static_cast<size_t>(outcome)]; }
  // One line.
  std::string tally() const;
  // The groups, what was left out, and the tally. It writes the list of refused ops too.
  std::string conclude() const;

 private:
  struct Verdict {
    Outcome outcome = Outcome::passed;
    std::string reason;
    std::optional<Failure> failure;
  };

  Verdict judge(ir::Function entry, const std::optional<Tensors>& inputs) const;
  Verdict judgeAsGiven(const std::string& text) const;
  Verdict judgeFurther(ir::Function entry, uint64_t seed) const;
  Verdict judgeAccepted(std::string& text, uint64_t seed);
  void file(const std::string& text, Failure failure, uint64_t seed);
  std::string path(std::string_view folder, uint64_t seed) const;

  CampaignOptions options_;
  Refusals refusals_;
  Groups groups_;
  std::array<int64_t, 6> counts_{};
  int64_t shortened_ = 0;
};

}  // namespace assay::fuzz
