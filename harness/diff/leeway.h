// What the user accepts between two programs, beyond rounding.
#pragma once

#include <string_view>

namespace assay {

struct Leeway {
  // Otherwise a difference that needs a special input, or the sign of a zero, is no finding.
  bool ieee = true;
  // Floats also agree if |after - before| <= atol + rtol |before|.
  double rtol = 0;
  double atol = 0;
  // The bits of significand to which a matrix product or a convolution may round its f32 factors; 0 for all of them.
  int matmulBits = 0;
  // AFTER may lack BEFORE's named variables, which a converter turns into constants or renames.
  bool frozenVariables = false;
};

// Ill-formed if a tolerance is negative, or the precision is not f32, tf32 or bf16.
Leeway leewayOf(bool ieee, double rtol, double atol, std::string_view matmulPrecision);

}  // namespace assay
