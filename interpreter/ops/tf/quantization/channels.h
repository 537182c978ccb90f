// For ops that take one parameter for a whole tensor, or one for each index along an axis.
#pragma once

#include <optional>

#include "interpreter/exec/op_view.h"
#include "interpreter/value/convert.h"

namespace assay {

class Channels {
 public:
  Channels() = default;
  explicit Channels(int64_t axis) : axis_(axis) {}
  // From an attribute in which -1, the default, stands for the whole tensor.
  Channels(OpView& op, std::string_view attribute);

  std::optional<int64_t> axis() const { return axis_; }
  int64_t count(const Tensor& x) const;
  // The axes of `x` that lie within a channel.
  Ints otherAxes(const Tensor& x) const;

  // A run-time error unless the parameter is a vector with an element for each channel, or else a scalar.
  void requireParameter(const Tensor& parameter, const Tensor& x, std::string_view what) const;
  // A checked parameter in a shape that broadcasts against `x`.
  Tensor spread(const Tensor& parameter, const Tensor& x, std::string_view what) const;

  // change(element, channel) for each element of `x`, read as a T.
  template <class T, class Change>
  Tensor map(const Tensor& x, Change change) const {
    using Result = std::invoke_result_t<Change, T, int64_t>;
    const int64_t channels = count(x);
    const int64_t run = runLength(x);
    const Tensor input = convert(x, elementTypeOf<T>());
    Tensor result = Tensor::uninitialized(elementTypeOf<Result>(), x.shape());
    const T* in = input.elements<T>().data();
    Result* out = result.mutableElements<Result>().data();
    for (int64_t start = 0, size = x.size(); start < size; start += run) {
      const int64_t channel = start / run % channels;
      for (int64_t i = start; i < start + run; ++i) out[i] = change(in[i], channel);
    }
    return result;
  }

 private:
  int64_t runLength(const Tensor& x) const;

  std::optional<int64_t> axis_;
};

// Whole numbers as a qint type. NaN, or one that the type cannot hold, makes the result unspecified.
Tensor storeLevels(const Tensor& levels, ElementType type);

// The element type of the op's first result, which is ill-formed unless it is among `types`.
ElementType resultElement(OpView& op, TypeSet types);

}  // namespace assay
