// Files each failure under its group, which the first of them is reduced and reported for.
#pragma once

#include "harness/fuzz/campaign/attempt.h"

namespace assay::fuzz {

// In a folder of the output.
std::string pathOf(const CampaignOptions& options, std::string_view folder, uint64_t seed);

// A group for each of the known cases that the suspect fails on.
void addKnownGroups(Groups& groups, const Suspect& suspect, const CampaignOptions& options);

// The failure is filed even if its reduction is cancelled.
Group& fileFailure(Groups& groups, const Guilt& guilt, uint64_t seed, const Suspect& whole,
                   const CampaignOptions& options);

}  // namespace assay::fuzz
