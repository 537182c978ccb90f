// assay ops.
#include "harness/cli/commands/commands.h"
#include "interpreter/ops/builtin.h"
#include "reports/listings.h"

namespace assay {
namespace {

struct Arguments : Limits {
  void define(Flags& flags) { flags.add("--json", json, "Print JSON"); }

  bool json = false;
};

int act(const Arguments& arguments, const Flags&, const Console& console) {
  console.out(arguments.json ? reports::opsToJson(builtinOps()) : reports::opsText(builtinOps()));
  return kExitSuccess;
}

}  // namespace

std::unique_ptr<Subcommand> opsCommand() { return commandOf(act); }

}  // namespace assay
