// The files that XLA writes under --xla_dump_to.
#pragma once

#include <string>
#include <vector>

namespace assay::ir::hlo {

struct PassDump {
  std::string path;
  std::string pass;  // the one that ran last; empty for the first and the last form
};

// The forms of each module among the files of a folder, in the order in which XLA made them.
std::vector<std::vector<PassDump>> modulesAmong(const std::vector<std::string>& paths);

}  // namespace assay::ir::hlo
