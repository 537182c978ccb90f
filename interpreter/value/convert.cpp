#include "interpreter/value/convert.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "interpreter/value/marks.h"
#include "interpreter/value/small_float.h"
#include "interpreter/value/wide_integer.h"

namespace assay {
namespace {

// The floats that C++ lacks, as stored.
template <Storage Kind, class Bits>
struct Encoded {
  Bits bits;
};
using Half = Encoded<Storage::f16, uint16_t>;
using BFloat = Encoded<Storage::bf16, uint16_t>;
using Float8 = Encoded<Storage::float8, uint8_t>;

// In the order of Storage.
using StoredTypes = std::tuple<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, float,
                               double, Complex64, Complex128, Half, BFloat, Float8>;
constexpr size_t kPlainStorages = std::tuple_size_v<StoredTypes>;

template <class T>
auto decoded(T value, ElementType type) {
  if constexpr (std::same_as<T, Half>) {
    return decodeHalf(value.bits);
  } else if constexpr (std::same_as<T, BFloat>) {
    return std::bit_cast<float>(static_cast<uint32_t>(value.bits) << 16);
  } else if constexpr (std::same_as<T, Float8>) {
    return decodeFloat8(value.bits, type);
  } else {
    return value;
  }
}

// An integer as a double that rounds to any narrower float as the integer itself does: bits that do not fit are
// folded into the lowest one that does.
template <std::integral T>
double roundedToOdd(T value) {
  const bool negative = std::is_signed_v<T> && static_cast<int64_t>(value) < 0;
  uint64_t magnitude = negative ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
  if (magnitude >> 53 != 0 && (magnitude & 0x7FF) != 0) magnitude = (magnitude & ~uint64_t{0x7FF}) | 0x800;
  return negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

// `spare` is the number of bits that To has beyond the element type's.
template <Integer To, class From>
To toInteger(From value, int spare) {
  if constexpr (Real<From>) {
    const To lowest = std::numeric_limits<To>::min() >> spare;
    const To highest = std::numeric_limits<To>::max() >> spare;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(lowest)) return lowest;
    return value >= static_cast<From>(highest) ? highest : static_cast<To>(value);
  } else {
    return static_cast<To>(static_cast<To>(static_cast<uint64_t>(value) << spare) >> spare);
  }
}

template <class To, class From>
To converted(From value, ElementType type, int spare) {
  if constexpr (Boolean<To>) {
    return value != From{};
  } else if constexpr (Complex<From> && !Complex<To>) {
    return converted<To>(value.real(), type, spare);
  } else if constexpr (Complex<To> && !Complex<From>) {
    return To(static_cast<To::value_type>(value));
  } else if constexpr (Inexact<To>) {
    return static_cast<To>(value);
  } else if constexpr (Integer<To>) {
    return toInteger<To>(value, spare);
  } else if constexpr (std::integral<From>) {
    return converted<To>(roundedToOdd(value), type, spare);
  } else if constexpr (std::same_as<To, Half>) {
    return {encodeHalf(value)};
  } else if constexpr (std::same_as<To, BFloat>) {
    return {encodeBFloat(value)};
  } else {
    return {encodeFloat8(value, type)};
  }
}

template <class From, class To>
void convertRun(ElementType from, const void* source, ElementType to, void* target, size_t count) {
  const auto* in = static_cast<const From*>(source);
  auto* out = static_cast<To*>(target);
  const int spare = static_cast<int>(sizeof(To)) * 8 - to.bits();
  for (size_t i = 0; i < count; ++i) out[i] = converted<To>(decoded(in[i], from), to, spare);
}

template <size_t... Pair>
constexpr auto conversionTable(std::index_sequence<Pair...> /*pairs*/) {
  return std::array{&convertRun<std::tuple_element_t<Pair / kPlainStorages, StoredTypes>,
                                std::tuple_element_t<Pair % kPlainStorages, StoredTypes>>...};
}

void expectScalar(const Tensor& tensor, TypeSet types, const char* noun) {
  verify(tensor.type().is(types), "expected ", noun, " operand, got ", tensor);
  require(tensor.rank() == 0, "expected a scalar operand, got ", tensor);
}

}  // namespace

void convertElements(ElementType from, const void* source, ElementType to, void* target, size_t count) {
  static constexpr auto kConversions = conversionTable(std::make_index_sequence<kPlainStorages * kPlainStorages>());
  constexpr TypeSet kNumbers = kBoolean | kNumeric | kQuantized | kQint;
  verify(from.is(kNumbers) && to.is(kNumbers), "cannot convert elements of type ", from, " to ", to);
  if (!from.isPlain() || !to.isPlain()) return convertWide(from, source, to, target, count);
  // One small float is copied too, since decoding it would make a signalling NaN quiet.
  if (from == to && count > (from.storage() >= Storage::f16 ? 0 : 1)) {
    std::memcpy(target, source, count * to.bytes());
    return;
  }
  const size_t pair = static_cast<size_t>(from.storage()) * kPlainStorages + static_cast<size_t>(to.storage());
  kConversions[pair](from, source, to, target, count);
}

Tensor convert(const Tensor& tensor, ElementType type) {
  if (tensor.type() == type) return tensor;
  Tensor result = fromElements(type, tensor.shape(), tensor.type(), tensor.data(), tensor.size());
  copyMarks(tensor, result);
  return result;
}

ElementType computeType(ElementType type) {
  const Storage storage = type.storage();
  if (type.is(kOpaque)) return type;
  if (isWide(type)) unsupported("integers of ", type.bits(), " bits are not supported here");
  if (storage >= Storage::i8 && storage <= Storage::i64) return dtype::i64;
  if (storage >= Storage::u8 && storage <= Storage::u64) return dtype::u64;
  return storage >= Storage::f16 && storage <= Storage::float8 ? dtype::f32 : type;
}

Tensor fromElements(ElementType type, Shape shape, ElementType from, const void* source, size_t count) {
  Tensor tensor = Tensor::uninitialized(type, std::move(shape));
  require(std::cmp_equal(tensor.size(), count), counted(count, "element"), " cannot fill ", tensor);
  convertElements(from, source, type, tensor.mutableData(), count);
  return tensor;
}

Tensor fromStrings(Shape shape, std::vector<std::string> strings) {
  Tensor tensor(dtype::string, std::move(shape));
  require(tensor.size() == std::ssize(strings), counted(strings.size(), "string"), " cannot fill ", tensor);
  std::ranges::move(strings, tensor.mutableElements<std::string>().begin());
  return tensor;
}

int64_t scalarInteger(const Tensor& tensor) {
  expectScalar(tensor, kInteger, "an integer");
  const auto value = elementAt<int64_t>(tensor, 0);
  return value < 0 && tensor.type().is(kUnsigned) ? INT64_MAX : value;
}

double scalarReal(const Tensor& tensor) {
  expectScalar(tensor, kReal, "a float");
  return elementAt<double>(tensor, 0);
}

bool scalarBoolean(const Tensor& tensor) {
  expectScalar(tensor, kBoolean, "a boolean");
  return tensor.elements<bool>()[0];
}

const std::string& scalarString(const Tensor& tensor) {
  expectScalar(tensor, kString, "a string");
  return tensor.elements<std::string>()[0];
}

Ints integerList(const Tensor& tensor) {
  require(tensor.rank() <= 1, "expected a vector operand, got ", tensor);
  return integers(tensor);
}

Ints integers(const Tensor& tensor) {
  verify(tensor.type().is(kInteger), "expected an integer operand, got ", tensor);
  Ints values = toVector<int64_t>(tensor);
  if (tensor.type() == dtype::u64) std::ranges::replace_if(values, [](int64_t value) { return value < 0; }, INT64_MAX);
  return values;
}

}  // namespace assay
