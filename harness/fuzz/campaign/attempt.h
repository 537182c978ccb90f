// Makes one program, and judges what the suspect does with it.
#pragma once

#include "harness/fuzz/campaign/lore.h"
#include "harness/fuzz/campaign/pipeline.h"
#include "harness/fuzz/stock.h"

namespace assay::fuzz {

struct Outcome {
  uint64_t seed = 0;
  Fate fate = Fate::passed;
  std::string reason;
  std::string program;
  std::optional<Guilt> guilt;  // if it failed
  Lesson lesson;
  bool isShortened = false;
  bool isUnchanged = false;
};

// The stock is null where programs are generated. Raises a limit error if it is cancelled.
Outcome attemptProgram(uint64_t seed, const Suspect& suspect, const CampaignOptions& options, const Stock* stock,
                       const Lore& lore);

// Whether a pass ended with an error of its own, and did not crash.
bool isOwnError(const Failure& failure);

// On the inputs that the program holds. Nothing if it is refused or meets a limit.
std::optional<Failure> failureAsGiven(ir::Function entry, const Suspect& suspect);

}  // namespace assay::fuzz
