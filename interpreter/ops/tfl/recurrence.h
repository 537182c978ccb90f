// What the recurrent ops share: their state, their walk through time and their float arithmetic.
#pragma once

#include "interpreter/ops/tfl/layer.h"

namespace assay::tfl {

// An operand that the op updates in place. A constant there is a placeholder for a variable, which starts at real zero
// and lasts from one execution of the op to the next. Any other operand is the value to start from.
class State {
 public:
  State(const OpView& op, size_t operand);

  // As `rows` rows.
  Tensor& in(Context& context, const Tensor& operand, int64_t rows) const;

 private:
  std::pair<const void*, size_t> key_;
  bool isVariable_;
};

// A sequence of [batch, depth] matrices.
struct Sequence {
  Sequence(Tensor values, bool timeMajor);

  int64_t batch() const { return values.dim(1 - timeAxis); }
  Tensor at(int64_t time) const;
  // The sequence of what `step` gives at each time. `like` has the type and shape of one result.
  Tensor map(const Tensor& like, bool backwards, const std::function<Tensor(int64_t time)>& step) const;

  Tensor values;
  int64_t timeAxis;
};

// Float or hybrid arithmetic on [batch, depth] matrices.
struct RealArithmetic {
  // Reads the activation and how inputs are quantized.
  RealArithmetic(OpView& op, std::string_view defaultActivation);

  Tensor weighted(const Tensor& x, const Tensor& weights) const;
  Tensor activated(const Tensor& x) const { return activated(x, activation); }
  static Tensor activated(const Tensor& x, Activation activation);
  // `y` has the shape of `x` or of one row, and is dequantized if it is quantized.
  static Tensor plus(const Tensor& x, const Tensor& y);
  static Tensor times(const Tensor& x, const Tensor& y);

  Activation activation;
  bool asymmetric;
};

// Raises an error unless `y` has the shape of the matrix `x` or of one of its rows.
void requireAligned(const Tensor& x, const Tensor& y);

// The exact products of centered rows with quantized weights, as i64.
Tensor centeredProducts(const Tensor& x, const Tensor& weights);

}  // namespace assay::tfl
