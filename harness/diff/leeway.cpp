#include "harness/diff/leeway.h"

#include <cmath>

#include "interpreter/value/error.h"

namespace assay {

Leeway leewayOf(bool ieee, double rtol, double atol, std::string_view matmulPrecision) {
  constexpr int kBitsOfTf32 = 11;
  constexpr int kBitsOfBf16 = 8;
  for (const auto& [name, value] : {std::pair("--rtol", rtol), {"--atol", atol}})
    verify(std::isfinite(value) && value >= 0, name, " must be a finite number that is not negative, but is ", value);
  const int matmulBits = matmulPrecision == "tf32" ? kBitsOfTf32 : matmulPrecision == "bf16" ? kBitsOfBf16 : 0;
  verify(matmulBits > 0 || matmulPrecision == "f32", "the precision of matrix products is f32, tf32 or bf16, not ",
         quoted(matmulPrecision));
  return {.ieee = ieee, .rtol = rtol, .atol = atol, .matmulBits = matmulBits};
}

}  // namespace assay
