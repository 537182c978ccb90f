// assay print.
#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/modules.h"

namespace assay {
namespace {

struct Arguments : Limits {
  void define(Flags& flags) {
    program.define(flags);
    defineForLoading(flags);
  }

  ProgramArguments program;
};

int act(const Arguments& arguments, const Flags&, const Console& console) {
  return withModules(arguments.program, console, [&](const ir::Module& module) { console.out(module.print()); });
}

}  // namespace

std::unique_ptr<Subcommand> printCommand() { return commandOf(act); }

}  // namespace assay
