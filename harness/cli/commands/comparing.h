// The flags that say what counts as a difference, which diff, check --diff, reduce and fuzz share.
#pragma once

#include "harness/cli/flags.h"

namespace assay {

struct ComparingArguments {
  void define(Flags& flags);
  // For the commands that can do without an op's meaning.
  void defineUninterpreted(Flags& flags);

  bool ieee() const { return floats == "ieee"; }

  std::string floats = "finite";
  bool uninterpreted = false;
};

}  // namespace assay
