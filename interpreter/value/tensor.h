// The one kind of run-time value. A resource, list, dataset, tuple or token is a scalar tensor that holds a handle.
#pragma once

#include <array>
#include <atomic>
#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include "interpreter/value/element_type.h"
#include "interpreter/value/error.h"
#include "interpreter/value/shape.h"

namespace assay {

struct Type;
using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;

// What a specification leaves open about an element. marks.h lists them; the default leaves nothing open.
enum class Mark : uint8_t;

// What a handle points to.
class Object {
 public:
  virtual ~Object() = default;

  // For messages and printed results, such as "list of 3 tensor<2xf32>".
  virtual std::string describe() const = 0;

  // Whether the contents fit the subtypes of a declared resource, variant or tuple type.
  virtual bool fits(std::span<const Type> /*subtypes*/) const { return true; }

  // Of a resource whose contents carry no marks of their own.
  bool unspecified = false;
};
using Handle = std::shared_ptr<Object>;

// The element type that is stored as the C++ type T.
template <class T>
constexpr ElementType elementTypeOf() {
  if constexpr (std::same_as<T, bool>) return dtype::i1;
  if constexpr (std::same_as<T, int8_t>) return dtype::i8;
  if constexpr (std::same_as<T, int16_t>) return dtype::i16;
  if constexpr (std::same_as<T, int32_t>) return dtype::i32;
  if constexpr (std::same_as<T, int64_t>) return dtype::i64;
  if constexpr (std::same_as<T, uint8_t>) return dtype::u8;
  if constexpr (std::same_as<T, uint16_t>) return dtype::u16;
  if constexpr (std::same_as<T, uint32_t>) return dtype::u32;
  if constexpr (std::same_as<T, uint64_t>) return dtype::u64;
  if constexpr (std::same_as<T, float>) return dtype::f32;
  if constexpr (std::same_as<T, double>) return dtype::f64;
  if constexpr (std::same_as<T, Complex64>) return dtype::c64;
  if constexpr (std::same_as<T, Complex128>) return dtype::c128;
  if constexpr (std::same_as<T, std::string>) return dtype::string;
  if constexpr (std::same_as<T, Handle>) return dtype::object;
}

// The largest tensor that may be made, for the whole process.
struct TensorLimits {
  int64_t bytes = int64_t{2} << 30;
  int64_t rank = 254;
};
TensorLimits& tensorLimits();
// A tighter limit on bytes that the run in this thread has set itself, and the limit that is in force.
int64_t& tensorBytesOfRun();
int64_t mostTensorBytes();

// What the copies of a Tensor share. Reshaped tensors have bodies of their own, and share the data.
struct TensorBody {
  Shape shape;
  int64_t size;
  std::shared_ptr<void> data;
  std::shared_ptr<const Mark[]> marks;  // one for each element; none if they are all alike
  std::atomic<int64_t> owners = 0;
};

}  // namespace assay

// Out of line, so that the code for copying or dropping a tensor is short wherever it stands.
template <>
struct llvm::IntrusiveRefCntPtrInfo<assay::TensorBody> {
  static void retain(assay::TensorBody* body) noexcept;
  static void release(assay::TensorBody* body) noexcept;
};

namespace assay {

// Elements are in row-major order and shared between copies. Writing to shared elements copies them first, so a
// tensor behaves as a value and a sole owner updates in place. A plain scalar of up to 8 bytes allocates nothing.
class Tensor {
 public:
  // No value: an absent operand, an unset item, or a dead edge of a graph.
  Tensor() = default;
  // Zeros, empty strings or null handles.
  Tensor(ElementType type, Shape shape);
  // A scalar zero.
  explicit Tensor(ElementType type) : type_(type) {
    if (!fitsInline(type)) allocate({}, true);
  }

  // For a caller that will write every element.
  static Tensor uninitialized(ElementType type, Shape shape);
  // Plain elements that stay where they are, such as in a mapped file. `elements` keeps them alive.
  static Tensor viewing(ElementType type, Shape shape, std::shared_ptr<void> elements);
  static Tensor holding(ElementType type, Handle object);

  template <class T>
  static Tensor scalar(T value) {
    Tensor tensor(elementTypeOf<T>());
    tensor.mutableElements<T>()[0] = std::move(value);
    return tensor;
  }

  explicit operator bool() const { return type_ != dtype::none; }

  ElementType type() const { return type_; }
  const Shape& shape() const { return body_ ? body_->shape : kScalarShape; }
  int64_t rank() const { return body_ ? static_cast<int64_t>(body_->shape.size()) : 0; }
  int64_t size() const { return body_ ? body_->size : 1; }
  // A negative axis counts from the end. An axis that the tensor lacks is a run-time error.
  int64_t dim(int64_t axis) const;

  // T must be how the element type is stored; value/convert.h reads any type as any other.
  template <class T>
  std::span<const T> elements() const& {
    expectStorage(elementTypeOf<T>());
    return {static_cast<const T*>(data()), static_cast<size_t>(size())};
  }
  template <class T>
  void elements() && = delete;
  template <class T>
  std::span<T> mutableElements() & {
    expectStorage(elementTypeOf<T>());
    return {static_cast<T*>(mutableData()), static_cast<size_t>(size())};
  }

  const void* data() const { return body_ ? body_->data.get() : scalar_.data(); }
  void* mutableData() { return body_ ? unshare() : scalar_.data(); }
  // Whether writing to the elements would copy nothing.
  bool ownsElements() const { return !body_ || (body_->owners == 1 && body_->data.use_count() == 1); }
  // Whether it is a scalar that sits in the Tensor itself, padded to one word.
  bool isInline() const { return !body_; }
  size_t byteSize() const { return static_cast<size_t>(size() * type_.bytes()); }

  // The same elements under another shape of the same size, or another type of the same width.
  Tensor reshaped(Shape shape) const;
  Tensor retyped(ElementType type) const;

  // The first handle; a run-time error if there is none.
  const Handle& handle() const;
  // What the handle points to. `noun` names a T in the error that is raised when it is something else.
  template <std::derived_from<Object> T>
  T& object(const char* noun) const {
    T* found = dynamic_cast<T*>(handle().get());
    if (found == nullptr) fail("expected ", noun, ", got ", handle()->describe());
    return *found;
  }
  // Whether nothing else can reach the object, so that changing it in place is not seen.
  bool ownsObject() const;

  // An element is marked if the engine does not promise it (an unseeded draw, an overflowing cast). The executor
  // spreads the marks.
  bool unspecified() const { return worstMark_ != Mark{}; }
  Mark worstMark() const { return worstMark_; }
  Mark markAt(int64_t element) const { return body_ && body_->marks ? body_->marks[element] : worstMark_; }
  // These replace the marks: with one for all elements, with one for each, and with `free` for all.
  void setMarks(Mark all);
  void setMarks(std::span<const Mark> each);
  void markUnspecified();

 private:
  static const Shape kScalarShape;

  // Strings and handles are wider.
  static bool fitsInline(ElementType type) { return type.bytes() <= 8; }
  void allocate(Shape shape, bool zeroed);
  void* unshare();
  void expectStorage(ElementType wanted) const {
    if (type_.storage() != wanted.storage() || !*this) refuseStorage(wanted);
  }
  [[noreturn]] void refuseStorage(ElementType wanted) const;

  ElementType type_;
  llvm::IntrusiveRefCntPtr<TensorBody> body_;
  alignas(8) std::array<std::byte, 8> scalar_{};
  Mark worstMark_{};
};
using Tensors = std::vector<Tensor>;

// The tensor's type, such as "tensor<2x3xf32>".
void appendText(std::string& out, const Tensor& tensor);

}  // namespace assay
