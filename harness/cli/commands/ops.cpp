// assay ops.
#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "harness/cli/commands/commands.h"
#include "interpreter/ops/builtin.h"

namespace assay {

int opsCommand(const Arguments& arguments, const Console& console) {
  std::vector<std::string> lines;
  for (const OpRow& row : builtinOps().rows()) {
    const std::vector<std::string_view> types = categoryNames(row.traits.types);
    const std::string dialect = row.name.substr(0, row.name.find('.'));
    // Op and category names need no escaping.
    lines.push_back(arguments.json
                        ? concat(R"(  {"name": ")", row.name, R"(", "dialect": ")", dialect, R"(", "types": [")",
                                 llvm::join(types, R"(", ")"), R"("]})")
                        : concat(row.name, "\t", row.traits.types == kAnyType ? "any" : llvm::join(types, ", ")));
  }
  std::ranges::sort(lines);
  console.out(arguments.json ? "[\n" + llvm::join(lines, ",\n") + "\n]\n" : llvm::join(lines, "\n") + "\n");
  return kExitSuccess;
}

}  // namespace assay
