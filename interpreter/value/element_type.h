// The types of tensor elements, and how each is stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
struct fltSemantics;
}

namespace assay {

// Each type belongs to one category; a set of categories is their bitwise or.
using TypeSet = uint32_t;
inline constexpr TypeSet kBoolean = 1 << 0;
inline constexpr TypeSet kSigned = 1 << 1;  // signless integers and index too
inline constexpr TypeSet kUnsigned = 1 << 2;
inline constexpr TypeSet kReal = 1 << 3;
inline constexpr TypeSet kComplex = 1 << 4;
inline constexpr TypeSet kQuantized = 1 << 5;  // !quant.uniform
inline constexpr TypeSet kQint = 1 << 6;       // TensorFlow's !tf_type.qint8 and its like
inline constexpr TypeSet kString = 1 << 7;
inline constexpr TypeSet kResource = 1 << 8;
inline constexpr TypeSet kVariant = 1 << 9;
inline constexpr TypeSet kOpaque = 1 << 10;  // tuples, tokens, references and the like
inline constexpr TypeSet kInteger = kSigned | kUnsigned;
inline constexpr TypeSet kInexact = kReal | kComplex;
inline constexpr TypeSet kNumeric = kInteger | kInexact;
inline constexpr TypeSet kAnyType = (1 << 11) - 1;

// The names of the categories in a set.
std::vector<std::string_view> categoryNames(TypeSet types);

// An integer sits, extended, in the narrowest C++ integer that holds it. A float of up to 8 bits takes one byte.
enum class Storage : uint8_t {
  boolean,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f32,
  f64,
  c64,
  c128,
  f16,
  bf16,
  float8,
  string,
  handle,
};

struct Quantization;

// What ElementType points to: there is one for each distinct type.
struct ElementInfo {
  std::string_view name;
  TypeSet category;
  Storage storage;
  int bits;
  int bytes;
  const Quantization* quantization = nullptr;
};

// Cheap to copy and compare. A default-constructed one is `none`.
class ElementType {
 public:
  constexpr ElementType() = default;
  constexpr explicit ElementType(const ElementInfo* info) : info_(info) {}

  static ElementType integer(int bits, bool isSigned);
  static ElementType quantized(const Quantization& quantization);
  // A float, complex or TensorFlow element type from MLIR's spelling, such as "f8E5M2" or "!tf_type.qint8".
  static std::optional<ElementType> named(std::string_view name);

  std::string_view name() const { return info_->name; }
  bool is(TypeSet types) const { return (info_->category & types) != 0; }
  Storage storage() const { return info_->storage; }
  int bits() const { return info_->bits; }
  int bytes() const { return info_->bytes; }
  // Whether elements are plain bytes, as all but strings and handles are.
  bool isPlain() const { return info_->storage < Storage::string; }

  // The plain integer type under a quantized or qint type; any other type itself.
  ElementType storageType() const;
  // Raises an error unless the type is !quant.uniform.
  const Quantization& quantization() const;
  // The type of a complex number's parts; any other type itself.
  ElementType component() const;

  // The range of an integer type or of a quantized type's storage.
  int64_t lowestInteger() const;
  uint64_t highestInteger() const;

  // Of a float, or of the parts of a complex number.
  const llvm::fltSemantics& semantics() const;
  int precision() const;  // bits of significand, the hidden one included
  double largestFinite() const;
  double smallestNormal() const;

  bool operator==(const ElementType&) const = default;

 private:
  static constexpr ElementInfo kNone{"none", kOpaque, Storage::u8, 0, 1};
  const ElementInfo* info_ = &kNone;
};
void appendText(std::string& out, ElementType type);

// real = scale * (stored - zeroPoint), with one pair for the tensor or one for each index along `axis`.
struct Quantization {
  ElementType storage;
  ElementType expressed;
  int64_t min = 0;
  int64_t max = 0;
  std::optional<int64_t> axis;
  std::vector<double> scales;
  std::vector<int64_t> zeroPoints;
};

namespace dtype {

#define ASSAY_ELEMENT_TYPE(constant, ...)                      \
  inline constexpr ElementInfo constant##Info = {__VA_ARGS__}; \
  inline constexpr ElementType constant(&constant##Info)

ASSAY_ELEMENT_TYPE(i1, "i1", kBoolean, Storage::boolean, 1, 1);
ASSAY_ELEMENT_TYPE(i8, "i8", kSigned, Storage::i8, 8, 1);
ASSAY_ELEMENT_TYPE(i16, "i16", kSigned, Storage::i16, 16, 2);
ASSAY_ELEMENT_TYPE(i32, "i32", kSigned, Storage::i32, 32, 4);
ASSAY_ELEMENT_TYPE(i64, "i64", kSigned, Storage::i64, 64, 8);
ASSAY_ELEMENT_TYPE(index, "index", kSigned, Storage::i64, 64, 8);
ASSAY_ELEMENT_TYPE(u8, "ui8", kUnsigned, Storage::u8, 8, 1);
ASSAY_ELEMENT_TYPE(u16, "ui16", kUnsigned, Storage::u16, 16, 2);
ASSAY_ELEMENT_TYPE(u32, "ui32", kUnsigned, Storage::u32, 32, 4);
ASSAY_ELEMENT_TYPE(u64, "ui64", kUnsigned, Storage::u64, 64, 8);
ASSAY_ELEMENT_TYPE(f16, "f16", kReal, Storage::f16, 16, 2);
ASSAY_ELEMENT_TYPE(bf16, "bf16", kReal, Storage::bf16, 16, 2);
ASSAY_ELEMENT_TYPE(f32, "f32", kReal, Storage::f32, 32, 4);
ASSAY_ELEMENT_TYPE(f64, "f64", kReal, Storage::f64, 64, 8);
ASSAY_ELEMENT_TYPE(c64, "complex<f32>", kComplex, Storage::c64, 64, 8);
ASSAY_ELEMENT_TYPE(c128, "complex<f64>", kComplex, Storage::c128, 128, 16);
ASSAY_ELEMENT_TYPE(qint8, "!tf_type.qint8", kQint, Storage::i8, 8, 1);
ASSAY_ELEMENT_TYPE(qint16, "!tf_type.qint16", kQint, Storage::i16, 16, 2);
ASSAY_ELEMENT_TYPE(qint32, "!tf_type.qint32", kQint, Storage::i32, 32, 4);
ASSAY_ELEMENT_TYPE(quint8, "!tf_type.quint8", kQint, Storage::u8, 8, 1);
ASSAY_ELEMENT_TYPE(quint16, "!tf_type.quint16", kQint, Storage::u16, 16, 2);
ASSAY_ELEMENT_TYPE(string, "!tf_type.string", kString, Storage::string, 0, sizeof(std::string));
ASSAY_ELEMENT_TYPE(resource, "!tf_type.resource", kResource, Storage::handle, 0, 16);
ASSAY_ELEMENT_TYPE(variant, "!tf_type.variant", kVariant, Storage::handle, 0, 16);
// A value of one of TensorFlow's reference types, such as tensor<2x!tf_type.f32ref>: a handle to a Variable.
ASSAY_ELEMENT_TYPE(reference, "reference", kOpaque, Storage::handle, 0, 16);
// A memref: a handle to a view of memory.
ASSAY_ELEMENT_TYPE(buffer, "buffer", kOpaque, Storage::handle, 0, 16);
ASSAY_ELEMENT_TYPE(tuple, "tuple", kOpaque, Storage::handle, 0, 16);
// Any other object: a function value, a future, a tfr attribute or list.
ASSAY_ELEMENT_TYPE(object, "object", kOpaque, Storage::handle, 0, 16);
// Tokens and control edges, which carry only order.
ASSAY_ELEMENT_TYPE(token, "token", kOpaque, Storage::u8, 0, 1);
// The bits of floats that NumPy saves without naming their type.
ASSAY_ELEMENT_TYPE(void8, "void8", kOpaque, Storage::u8, 8, 1);
ASSAY_ELEMENT_TYPE(void16, "void16", kOpaque, Storage::u16, 16, 2);
inline constexpr ElementType none;

#undef ASSAY_ELEMENT_TYPE

}  // namespace dtype
}  // namespace assay
