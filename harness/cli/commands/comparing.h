// The flags that say what counts as a difference, which diff, check --diff, reduce and fuzz share.
#pragma once

#include "harness/cli/flags.h"
#include "harness/diff/leeway.h"

namespace assay {

struct ComparingArguments {
  void define(Flags& flags);
  // For the commands that can do without an op's meaning.
  void defineUninterpreted(Flags& flags);

  Leeway leeway() const;

  std::string floats = "ieee";
  double rtol = 0;
  double atol = 0;
  std::string matmulPrecision = "f32";
  bool uninterpreted = false;
};

}  // namespace assay
