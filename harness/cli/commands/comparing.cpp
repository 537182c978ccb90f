#include "harness/cli/commands/comparing.h"

namespace assay {

void ComparingArguments::define(Flags& flags) {
  flags.add("--floats", floats, "With ieee, differences that need NaN, infinity or -0 fail too")
      .oneOf({"finite", "ieee"})
      .showsDefault();
}

void ComparingArguments::defineUninterpreted(Flags& flags) {
  flags.add("--uninterpreted", uninterpreted, "Let unknown ops be functions whose calls are compared");
}

}  // namespace assay
