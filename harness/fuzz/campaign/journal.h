// A line for each program that a campaign has dealt with, from which it can be resumed.
#pragma once

#include <fstream>

#include "harness/fuzz/campaign/attempt.h"

namespace assay::fuzz {

class Journal {
 public:
  struct Entry {
    Outcome outcome;             // without its reason, program and guilt
    std::optional<Group> group;  // without its seeds
  };

  // If the campaign resumes, each entry so far goes to `replay`. It is ill-formed if they come from other settings.
  Journal(const CampaignOptions& options, const std::function<void(Entry)>& replay);

  void add(const Outcome& outcome, const Group* group);

 private:
  void writeLine(const std::string& line);

  std::string path_;
  std::ofstream file_;
};

}  // namespace assay::fuzz
