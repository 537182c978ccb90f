#include "interpreter/math/transcendental.h"

#include "interpreter/math/special.h"

namespace assay::math {

double anyPower(double base, double exponent) { return std::pow(base, exponent); }

const RealFunctions& realFunctions() {
  static const RealFunctions kFunctions{
      .erf = Elementwise::unary(byWidth<narrow::erf>([](Real auto x) { return std::erf(x); })),
      .erfc = Elementwise::unary(byWidth<narrow::erfc>([](Real auto x) { return std::erfc(x); })),
      .exp = Elementwise::unary(byWidth<narrow::exp>([](Real auto x) { return std::exp(x); })),
      .log = Elementwise::unary(byWidth<narrow::log>([](Real auto x) { return std::log(x); })),
      .logistic = Elementwise::unary(byWidth<narrow::logistic>([](Real auto x) { return logistic(x); })),
      .tanh = Elementwise::unary(byWidth<narrow::tanh>([](Real auto x) { return std::tanh(x); }))};
  return kFunctions;
}

}  // namespace assay::math
