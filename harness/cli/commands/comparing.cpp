#include "harness/cli/commands/comparing.h"

#include <cmath>

#include "interpreter/value/error.h"

namespace assay {
namespace {

constexpr int kBitsOfTf32 = 11;
constexpr int kBitsOfBf16 = 8;

}  // namespace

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

Leeway ComparingArguments::leeway() const {
  for (const auto& [name, value] : {std::pair("--rtol", rtol), {"--atol", atol}})
    verify(std::isfinite(value) && value >= 0, name, " must be a finite number that is not negative, but is ", value);
  const int matmulBits = matmulPrecision == "tf32" ? kBitsOfTf32 : matmulPrecision == "bf16" ? kBitsOfBf16 : 0;
  return {.ieee = floats == "ieee", .rtol = rtol, .atol = atol, .matmulBits = matmulBits};
}

void ComparingArguments::defineUninterpreted(Flags& flags) {
  flags.add("--uninterpreted", uninterpreted, "Let unknown ops be functions whose calls are compared");
}

}  // namespace assay
