#include "interpreter/read/hlo/dumps.h"

#include <map>

#include <re2/re2.h>

namespace assay::ir::hlo {

// As in module_0003.jit_f.0012.simplification.after_algsimp.before_dce.txt
std::vector<std::vector<PassDump>> modulesAmong(const std::vector<std::string>& paths) {
  static const RE2 kFirst(R"((.*module_\d+)\.[^/]*before_optimizations\.txt)");
  static const RE2 kStep(R"((.*module_\d+)\.[^/]*\.(\d{4,9})\.[^/]*?\.after_([^/]*?)(?:\.before_[^/]*)?\.txt)");
  static const RE2 kLast(R"((.*module_\d+)\.[^/]*after_optimizations\.txt)");
  std::map<std::string, std::multimap<int, PassDump>> steps;
  for (const std::string& path : paths) {
    std::string module;
    std::string pass;
    int number = 0;
    if (RE2::FullMatch(path, kStep, &module, &number, &pass)) {
      steps[module].emplace(number, PassDump{path, pass == "pipeline-start" ? "" : pass});
    } else if (RE2::FullMatch(path, kFirst, &module)) {
      steps[module].emplace(-1, PassDump{path});
    } else if (RE2::FullMatch(path, kLast, &module)) {
      steps[module].emplace(std::numeric_limits<int>::max(), PassDump{path});
    }
  }
  std::vector<std::vector<PassDump>> modules;
  for (const auto& [module, dumps] : steps) {
    modules.emplace_back();
    for (const auto& [number, dump] : dumps) modules.back().push_back(dump);
  }
  return modules;
}

}  // namespace assay::ir::hlo
