#include "interpreter/math/transcendental.h"

#include <gtest/gtest.h>

#include "interpreter/tests/cpu_uses.h"

namespace assay::math {
namespace {

// Every 4,099th pattern, which meets each exponent and both signs, and then the special values.
std::vector<float> manyFloats() {
  std::vector<float> floats{0.0F, -0.0F, 1, -1, HUGE_VALF, -HUGE_VALF, NAN};
  for (uint64_t bits = 1; bits <= UINT32_MAX; bits += 4099)
    floats.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return floats;
}

// The C library's result in f64 rounds to the same float, unless it lies next to a tie.
void expectAsLibrary(const Elementwise& function, double (*library)(double)) {
  const std::vector<float> floats = manyFloats();
  const Tensor input = fromVector(dtype::f32, {std::ssize(floats)}, floats);
  forEachCpuUse([&] {
    const std::vector<float> results = toVector<float>(function(input));
    for (size_t i = 0; i < floats.size(); ++i) {
      const double want = library(floats[i]);
      const auto isGot = [&](double nudge) {
        return std::bit_cast<uint32_t>(static_cast<float>(want * nudge)) == std::bit_cast<uint32_t>(results[i]);
      };
      if (std::isnan(want) ? !std::isnan(results[i]) : !isGot(1 - 1e-13) && !isGot(1 + 1e-13))
        FAIL() << "of " << floats[i] << ": " << results[i] << " instead of " << want;
    }
  });
}

TEST(Transcendental, NarrowFormsRoundAsTheLibraryDoes) {
  expectAsLibrary(realFunctions().erf, std::erf);
  expectAsLibrary(realFunctions().erfc, std::erfc);
  expectAsLibrary(realFunctions().exp, std::exp);
  expectAsLibrary(realFunctions().log, std::log);
  expectAsLibrary(realFunctions().logistic, [](double x) { return 1 / (1 + std::exp(-x)); });
  expectAsLibrary(realFunctions().tanh, std::tanh);
  expectAsLibrary(Elementwise::unary([]<Real T>(T x) { return realPower(x, T{3}); }),
                  [](double x) { return std::pow(x, 3); });
}

}  // namespace
}  // namespace assay::math
