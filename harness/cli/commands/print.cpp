// assay print.
#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/modules.h"
#include "interpreter/ir/printing.h"
#include "interpreter/read/formats.h"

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
  return withModules(arguments.program, console, [&](const ir::Source& source, const ir::Module& module) {
    // A translation is all that shows its reader which op is which.
    console.out(ir::isMlir(source) ? module.print() : ir::printWithOrigins(module));
  });
}

}  // namespace

std::unique_ptr<Subcommand> printCommand() { return commandOf(act); }

}  // namespace assay
