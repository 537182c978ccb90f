#include "harness/cli/commands/comparing.h"

namespace assay {

void ComparingArguments::define(Flags& flags) {
  flags.add("--floats", floats, "With finite, only ordinary finite inputs are tried, and -0 equals 0")
      .oneOf({"finite", "ieee"})
      .showsDefault();
  flags.add("--rtol", rtol, "Accept floats that are off by this share of their value");
  flags.add("--atol", atol, "Accept floats that are off by this much more");
  flags
      .add("--matmul-precision", matmulPrecision,
           "Accept matrix products and convolutions of f32 factors rounded to this")
      .oneOf({"f32", "tf32", "bf16"})
      .showsDefault();
}

Leeway ComparingArguments::leeway() const { return leewayOf(floats == "ieee", rtol, atol, matmulPrecision); }

void ComparingArguments::defineUninterpreted(Flags& flags) {
  flags.add("--uninterpreted", uninterpreted, "Let unknown ops be functions whose calls are compared");
}

}  // namespace assay
