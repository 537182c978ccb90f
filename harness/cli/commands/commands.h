// The commands. Each has its own arguments, and is a thin client of a library call.
#pragma once

#include "harness/cli/cli.h"
#include "harness/cli/limits.h"

namespace assay {

class Subcommand {
 public:
  virtual ~Subcommand() = default;

  virtual void define(Flags& flags) = 0;
  // Gives the arguments their defaults again.
  virtual void reset() = 0;
  virtual const Limits& limits() const = 0;
  // Returns the exit code or throws an Error.
  virtual int run(const Flags& flags, const Console& console) const = 0;
};

// `Arguments` derives from Limits, and has `define(Flags&)`.
template <class Arguments>
std::unique_ptr<Subcommand> commandOf(int (*action)(const Arguments&, const Flags&, const Console&)) {
  struct Bound : Subcommand {
    void define(Flags& flags) override { arguments.define(flags); }
    void reset() override { arguments = {}; }
    const Limits& limits() const override { return arguments; }
    int run(const Flags& flags, const Console& console) const override { return call(arguments, flags, console); }

    Arguments arguments;
    decltype(action) call = nullptr;
  };
  auto command = std::make_unique<Bound>();
  command->call = action;
  return command;
}

std::unique_ptr<Subcommand> runCommand();
std::unique_ptr<Subcommand> checkCommand();
std::unique_ptr<Subcommand> surveyCommand();
std::unique_ptr<Subcommand> diffCommand();
std::unique_ptr<Subcommand> recordCommand();
std::unique_ptr<Subcommand> reduceCommand();
std::unique_ptr<Subcommand> fuzzCommand();
std::unique_ptr<Subcommand> mergeCommand();
std::unique_ptr<Subcommand> printCommand();
std::unique_ptr<Subcommand> opsCommand();

}  // namespace assay
