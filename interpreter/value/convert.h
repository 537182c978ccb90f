// Moves numbers between element types, and between tensors and C++ values.
//
// A conversion rounds once, to nearest even. Integers wrap. A float becomes an integer by truncation, saturating, with
// NaN giving 0. Nonzero is true. A complex number gives a real type its real part. Quantized and qint types convert as
// their storage integers.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include "interpreter/value/tensor.h"

namespace assay {

template <class T>
concept Boolean = std::same_as<T, bool>;
template <class T>
concept Integer = std::integral<T> && !Boolean<T>;
template <class T>
concept Real = std::floating_point<T>;
template <class T>
concept Complex = std::same_as<T, Complex64> || std::same_as<T, Complex128>;
template <class T>
concept Inexact = Real<T> || Complex<T>;
template <class T>
concept Ordered = Integer<T> || Real<T>;
template <class T>
concept Numeric = Integer<T> || Inexact<T>;

void convertElements(ElementType from, const void* source, ElementType to, void* target, size_t count);

// Shares the elements when the type is the same.
Tensor convert(const Tensor& tensor, ElementType type);

// The type that loops compute in: i1, i64, ui64, f32 (for smaller floats too), f64, the complex types, or string.
ElementType computeType(ElementType type);

// Calls `visitor.template operator()<T>()` with the C++ compute type of `type`, which must be in `Allowed`.
// Booleans count as uint64_t, and quantized types as their storage.
template <TypeSet Allowed = kNumeric, class Visitor>
decltype(auto) withComputeType(ElementType type, Visitor visitor) {
  const Storage storage = type.is(Allowed) ? computeType(type).storage() : Storage::handle;
  if constexpr ((Allowed & (kSigned | kQuantized | kQint)) != 0) {
    if (storage == Storage::i64) return visitor.template operator()<int64_t>();
  }
  if constexpr ((Allowed & (kBoolean | kUnsigned | kQuantized | kQint)) != 0) {
    if (storage == Storage::u64 || storage == Storage::boolean) return visitor.template operator()<uint64_t>();
  }
  if constexpr ((Allowed & kReal) != 0) {
    if (storage == Storage::f32) return visitor.template operator()<float>();
    if (storage == Storage::f64) return visitor.template operator()<double>();
  }
  if constexpr ((Allowed & kComplex) != 0) {
    if (storage == Storage::c64) return visitor.template operator()<Complex64>();
    if (storage == Storage::c128) return visitor.template operator()<Complex128>();
  }
  invalid("does not take elements of type ", type);
}

template <Numeric T>
std::vector<T> toVector(const Tensor& tensor) {
  std::vector<T> values(tensor.size());
  convertElements(tensor.type(), tensor.data(), elementTypeOf<T>(), values.data(), values.size());
  return values;
}

// Raises a run-time error unless `count` is the size of the shape.
Tensor fromElements(ElementType type, Shape shape, ElementType from, const void* source, size_t count);

template <Numeric T>
Tensor fromVector(ElementType type, Shape shape, const std::vector<T>& values) {
  return fromElements(type, std::move(shape), elementTypeOf<T>(), values.data(), values.size());
}

// Of rank 1.
template <Numeric T>
Tensor fromVector(ElementType type, const std::vector<T>& values) {
  return fromVector(type, {static_cast<int64_t>(values.size())}, values);
}

Tensor fromStrings(Shape shape, std::vector<std::string> strings);

template <class T>
  requires Numeric<T> || Boolean<T>
Tensor fromScalar(ElementType type, T value) {
  Tensor tensor(type);
  convertElements(elementTypeOf<T>(), &value, type, tensor.mutableData(), 1);
  return tensor;
}

// The element at a row-major position.
template <class T>
  requires Numeric<T> || Boolean<T>
T elementAt(const Tensor& tensor, int64_t position) {
  require(position >= 0 && position < tensor.size(), tensor, " has no element ", position);
  T value{};
  convertElements(tensor.type(), static_cast<const std::byte*>(tensor.data()) + position * tensor.type().bytes(),
                  elementTypeOf<T>(), &value, 1);
  return value;
}

// Operands that steer an op. Another element type is ill-formed, and another rank a run-time error.
int64_t scalarInteger(const Tensor& tensor);
double scalarReal(const Tensor& tensor);
bool scalarBoolean(const Tensor& tensor);
const std::string& scalarString(const Tensor& tensor);
Ints integerList(const Tensor& tensor);  // a vector, or a scalar as a list of one
Ints integers(const Tensor& tensor);     // any rank; a ui64 past the range of i64 saturates

}  // namespace assay
