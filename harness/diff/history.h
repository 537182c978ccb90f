// A program and its later forms, from files, folders of dumps, a log of dumps or passes.
#pragma once

#include <functional>

#include "harness/engines/engine.h"
#include "interpreter/read/source.h"

namespace assay {

// A later form of the program, which is made only when it is compared.
struct Stage {
  std::string name;
  std::function<ir::Source(const ir::Source& previous, const RunOptions&)> source;
};

struct History {
  ir::Source first;
  std::vector<Stage> stages;
};

std::vector<Stage> stagesOf(const Passes& passes);

// One for each module that XLA has dumped into a folder. None for any other path.
std::vector<History> xlaHistoriesIn(const std::string& folder);

// Of the files and folders, and then of the passes. One file alone is a log of dumps.
History historyOf(const std::vector<std::string>& paths, const Passes& passes,
                  const std::function<ir::Source(const std::string& path)>& open);

}  // namespace assay
