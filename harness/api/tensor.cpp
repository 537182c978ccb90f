// The API's Tensor, and the comparison of two.
#include <algorithm>
#include <cmath>

#include <llvm/ADT/StringRef.h>

#include "checkers/tensors.h"
#include "harness/api/boundary.h"
#include "interpreter/read/literal.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/file.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/npy.h"
#include "interpreter/value/objects.h"

namespace assay::v1 {
namespace {

constexpr TypeSet kNumbers = kBoolean | kNumeric | kQuantized | kQint;

ElementType numberType(std::string_view name) {
  if (name == "index") return dtype::index;
  llvm::StringRef rest = name;
  const bool isSigned = !rest.consume_front("u");
  if (int bits = 0; rest.consume_front("i") && !rest.getAsInteger(10, bits))
    return ElementType::integer(bits, isSigned);
  const std::optional<ElementType> type = ElementType::named(name);
  verify(type && type->is(kNumbers), assay::quoted(name), " is not a type of numbers, such as f32, bf16, i1 or ui8");
  return *type;
}

// Checked before anything is allocated for it.
size_t countOf(const Shape& shape) {
  verify(std::ranges::none_of(shape, [](int64_t extent) { return extent < 0; }), "a tensor cannot have the shape ",
         shape);
  return elementCount(shape);
}

assay::Tensor convertNumbers(const assay::Tensor& value, ElementType type) {
  assay::Tensor result = adoptElementType(value, type);
  verify(result.type().is(kNumbers) && (type.is(kComplex) || !value.type().is(kComplex)), "cannot convert ", value,
         " to ", type);
  result = convert(result, type);
  copyMarks(value, result);
  return result;
}

std::span<const std::byte> bytesOf(const assay::Tensor& value) {
  verify(value.type().isPlain() && value.type().bits() > 0, value, " has no bytes of its own");
  return {static_cast<const std::byte*>(value.data()), value.byteSize()};
}

}  // namespace

Tensor::Tensor() : state_(std::make_shared<State>()) {}

Tensor::Tensor(std::shared_ptr<const State> state) : state_(std::move(state)) {}

template <class T>
Tensor::Tensor(const Shape& shape, const std::vector<T>& values)
    : Tensor(guarded([&] {
        verify(countOf(shape) == values.size(), counted(values.size(), "value"), " cannot fill the shape ", shape);
        assay::Tensor tensor = assay::Tensor::uninitialized(elementTypeOf<T>(), shape);
        std::ranges::copy(values, tensor.mutableElements<T>().begin());
        return Access::wrap(tensor);
      })) {}

Tensor Tensor::fromBytes(std::string_view elementType, const Shape& shape, const void* data, size_t byteSize) {
  return guarded([&] {
    const ElementType type = numberType(elementType);
    verify(std::cmp_equal(checkedMultiply(countOf(shape), type.bytes()), byteSize), counted(byteSize, "byte"),
           " cannot be a ", tensorTypeText(shape, type.name()));
    const std::span bytes(static_cast<const uint8_t*>(data), byteSize);
    const bool hasSpareBits = type.bits() < type.bytes() * 8;
    const ElementType holder = hasSpareBits ? ElementType::integer(type.bytes() * 8, type.is(kSigned)) : type;
    assay::Tensor stored = assay::Tensor::uninitialized(holder, shape);
    std::ranges::copy(bytes, static_cast<uint8_t*>(stored.mutableData()));
    if (!hasSpareBits) return Access::wrap(stored);
    const assay::Tensor narrow = convert(stored, ElementType::integer(type.bits(), type.is(kSigned)));
    verify(std::ranges::equal(bytes, std::span(static_cast<const uint8_t*>(narrow.data()), byteSize)),
           "an element is out of the range of ", type);
    return Access::wrap(narrow.retyped(type));
  });
}

Tensor Tensor::parse(std::string_view literal) {
  return guardedDeep([&] { return Access::wrap(ir::parseLiteral(literal)); });
}

Tensor Tensor::load(const std::string& path) {
  return guarded([&] { return Access::wrap(readNpy(path)); });
}

std::string Tensor::elementType() const { return std::string(state_->value.type().name()); }

const Shape& Tensor::shape() const { return state_->value.shape(); }

int64_t Tensor::size() const { return state_->value ? state_->value.size() : 0; }

bool Tensor::isUnspecified() const { return holdsUnspecified(state_->value); }

template <class T>
std::vector<T> Tensor::values() const {
  return guarded([&] {
    const bool isText = std::same_as<T, std::string>;
    const assay::Tensor typed = isText ? state_->value : convertNumbers(state_->value, elementTypeOf<T>());
    const std::span<const T> elements = typed.elements<T>();
    return std::vector<T>(elements.begin(), elements.end());
  });
}

const void* Tensor::data() const {
  return guarded([&] { return bytesOf(state_->value).data(); });
}

size_t Tensor::byteSize() const {
  return guarded([&] { return bytesOf(state_->value).size(); });
}

std::vector<Tensor> Tensor::members() const {
  return guarded([&] {
    verify(state_->value.type() == dtype::tuple, "expected a tuple, got ", state_->value);
    Tensors members = state_->value.object<Tuple>("a tuple").members;
    if (state_->value.unspecified()) std::ranges::for_each(members, &assay::Tensor::markUnspecified);
    return wrapAll(members);
  });
}

Tensor Tensor::converted(std::string_view elementType) const {
  return guarded([&] { return Access::wrap(convertNumbers(state_->value, numberType(elementType))); });
}

std::string Tensor::literal() const {
  return guardedDeep([&] { return literalText(state_->value); });
}

void Tensor::save(const std::string& path) const {
  guarded([&] { writeFile(path, encodeNpy(state_->value)); });
}

Comparison compare(const Tensor& got, const Tensor& want, const Tolerance& tolerance) {
  return guarded([&]() -> Comparison {
    for (const double bound : {tolerance.rtol, tolerance.atol})
      verify(std::isfinite(bound) && bound >= 0, "a tolerance must be finite and not negative, got ", bound);
    const assay::Tensor& expected = valueOf(want);
    // Either side may be the one that came from a file or a host, without its element type.
    const assay::Tensor actual = adoptElementType(valueOf(got), expected.type());
    const std::optional<Mismatch> mismatch =
        compareTensors(actual, expected, {tolerance.rtol, tolerance.atol, tolerance.signedZeros});
    if (!mismatch) return {};
    return {false, mismatch->differing, mismatch->text()};
  });
}

#define ASSAY_ELEMENT(T)                                        \
  template Tensor::Tensor(const Shape&, const std::vector<T>&); \
  template std::vector<T> Tensor::values() const

ASSAY_ELEMENT(bool);
ASSAY_ELEMENT(int8_t);
ASSAY_ELEMENT(int16_t);
ASSAY_ELEMENT(int32_t);
ASSAY_ELEMENT(int64_t);
ASSAY_ELEMENT(uint8_t);
ASSAY_ELEMENT(uint16_t);
ASSAY_ELEMENT(uint32_t);
ASSAY_ELEMENT(uint64_t);
ASSAY_ELEMENT(float);
ASSAY_ELEMENT(double);
ASSAY_ELEMENT(Complex64);
ASSAY_ELEMENT(Complex128);
ASSAY_ELEMENT(std::string);

#undef ASSAY_ELEMENT

}  // namespace assay::v1
