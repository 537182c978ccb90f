// What the programs so far have shown of the suspect, which decides what later ones are tried on.
#pragma once

#include "harness/fuzz/campaign/refusals.h"

namespace assay::fuzz {

// Of one program.
struct Lesson {
  Refusals refusals;
  Marks changes;                   // that its passes made
  std::vector<std::string> drawn;  // its pipeline
  std::string guilty;              // the pass that it failed in, where there are several
  std::string program;             // if it made changes
};

struct Lore {
  // Leaves in the lesson only what was new, and its program only if a change was.
  void absorb(Lesson& lesson);

  Refusals refusals;
  Marks changes;
  std::vector<std::shared_ptr<const Lesson>> kept;
  std::map<std::string, int64_t> strikes;  // the failures of each pass
};

}  // namespace assay::fuzz
