// A tensor in real numbers, and how far rounding may have moved each of its elements.
#pragma once

#include "harness/inputs/spacing.h"
#include "interpreter/math/sweep.h"
#include "interpreter/value/convert.h"

namespace assay::layers {

// Of an f32 result that engines may compute in any order. The errors of n terms add up to the root of n unit
// roundoffs, so this covers sums of 65,536.
inline constexpr float kFloatError = 0x1p-16F;

struct Estimate {
  Tensor value;   // f32 where the tensor is real or quantized
  Tensor radius;  // f32; absent for zeros
  // Otherwise some op on the way has no known bound, and to exceed the radius proves nothing.
  bool isBounded = true;
};

bool isNumeric(ElementType type);
bool isNarrowFloat(ElementType type);

// The real numbers that a tensor stands for. One that is neither real nor quantized stays as it is.
Tensor realValues(const Tensor& tensor);

// The elements of any numeric tensor, as floats.
class Floats {
 public:
  // An absent tensor reads as zeros.
  explicit Floats(const Tensor& tensor);

  float operator[](size_t at) const { return data_ == nullptr ? 0 : data_[at]; }
  const float* data() const { return data_; }
  size_t size() const { return size_; }
  // Of those that are finite.
  float largest() const;
  double rootMeanSquare() const;

 private:
  std::shared_ptr<const Tensor> tensor_;
  const float* data_ = nullptr;
  size_t size_ = 0;
};

// As std::clamp, but by values, which vectorise.
template <class T>
T clampTo(T x, T low, T high) {
  const T raised = x < low ? low : x;
  return raised > high ? high : raised;
}

// An f32 tensor with `element(position)` at each position.
template <class Element>
Tensor tabulate(const Shape& shape, Element element) {
  Tensor tensor = Tensor::uninitialized(dtype::f32, shape);
  math::fillWith(tensor.mutableElements<float>().data(), tensor.size(), element);
  return tensor;
}

// Of a type with one scale. Any other has all numbers as its range, and no step.
Interval rangeOf(ElementType type);
double stepOf(ElementType type);

// A stored constant stands for any number that rounds to it.
Estimate estimateOfConstant(const Tensor& constant);

// What the users of a result of this type may see. Its range may stand in for an activation, or may just saturate, so
// the radius covers both.
Estimate clipped(Estimate estimate, ElementType type);

}  // namespace assay::layers
