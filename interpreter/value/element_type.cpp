#include "interpreter/value/element_type.h"

#include <array>
#include <bit>
#include <map>
#include <mutex>

#include <llvm/ADT/APFloat.h>

#include "interpreter/value/wide_integer.h"

namespace assay {
namespace {

using llvm::APFloat;

struct SmallFloat {
  std::string_view name;
  int bits;
  const llvm::fltSemantics& (*semantics)();
};

constexpr std::array<SmallFloat, 11> kSmallFloats{{
    {"f4E2M1FN", 4, APFloat::Float4E2M1FN},
    {"f6E2M3FN", 6, APFloat::Float6E2M3FN},
    {"f6E3M2FN", 6, APFloat::Float6E3M2FN},
    {"f8E3M4", 8, APFloat::Float8E3M4},
    {"f8E4M3", 8, APFloat::Float8E4M3},
    {"f8E4M3B11FNUZ", 8, APFloat::Float8E4M3B11FNUZ},
    {"f8E4M3FN", 8, APFloat::Float8E4M3FN},
    {"f8E4M3FNUZ", 8, APFloat::Float8E4M3FNUZ},
    {"f8E5M2", 8, APFloat::Float8E5M2},
    {"f8E5M2FNUZ", 8, APFloat::Float8E5M2FNUZ},
    {"f8E8M0FNU", 8, APFloat::Float8E8M0FNU},
}};

// The one ElementInfo of this name.
ElementType intern(std::string name, const ElementInfo& info, const Quantization* quantization = nullptr) {
  struct Entry {
    ElementInfo info;
    Quantization quantization;
  };
  static std::mutex mutex;
  static std::map<std::string, Entry> entries;
  const std::scoped_lock lock(mutex);
  const auto [found, isNew] = entries.try_emplace(std::move(name), Entry{info, {}});
  Entry& entry = found->second;
  if (isNew) {
    entry.info.name = found->first;
    if (quantization != nullptr) entry.info.quantization = &(entry.quantization = *quantization);
  }
  return ElementType(&entry.info);
}

bool hasSignedStorage(Storage storage) { return storage >= Storage::i8 && storage <= Storage::i64; }

std::string quantizedName(const Quantization& q) {
  std::string name = concat("!quant.uniform<", q.storage.is(kSigned) ? "i" : "u", q.storage.bits());
  if (q.min != q.storage.lowestInteger() || static_cast<uint64_t>(q.max) != q.storage.highestInteger()) {
    name += concat("<", q.min, ":", q.max, ">");
  }
  name += concat(":", q.expressed, q.axis ? concat(":", *q.axis, ", {") : ", ");
  for (size_t i = 0; i < q.scales.size(); ++i) {
    name += concat(i == 0 ? "" : ",", q.scales[i], q.zeroPoints[i] == 0 ? "" : concat(":", q.zeroPoints[i]));
  }
  return name + (q.axis ? "}>" : ">");
}

}  // namespace

std::vector<std::string_view> categoryNames(TypeSet types) {
  static constexpr std::array<std::string_view, 11> kNames{"boolean",  "signed",    "unsigned", "float",
                                                           "complex",  "quantized", "qint",     "string",
                                                           "resource", "variant",   "opaque"};
  std::vector<std::string_view> names;
  for (size_t bit = 0; bit < kNames.size(); ++bit) {
    if ((types >> bit & 1) != 0) names.push_back(kNames[bit]);
  }
  return names;
}

ElementType ElementType::integer(int bits, bool isSigned) {
  if (bits == 1) return dtype::i1;
  if (bits < 1 || bits > kMostIntegerBits) unsupported("integers of ", bits, " bits are not supported");
  if (bits > 64) {
    return intern(concat(isSigned ? "i" : "ui", bits),
                  {"", isSigned ? kSigned : kUnsigned, Storage::string, bits, sizeof(std::string)});
  }
  static constexpr std::array kSignedTypes{dtype::i8, dtype::i16, dtype::i32, dtype::i64};
  static constexpr std::array kUnsignedTypes{dtype::u8, dtype::u16, dtype::u32, dtype::u64};
  const ElementType holder =
      (isSigned ? kSignedTypes : kUnsignedTypes)[std::bit_width(static_cast<unsigned>(bits - 1) / 8)];
  if (holder.bits() == bits) return holder;
  ElementInfo info = *holder.info_;
  info.bits = bits;
  return intern(concat(isSigned ? "i" : "ui", bits), info);
}

ElementType ElementType::quantized(const Quantization& quantization) {
  ElementInfo info = *quantization.storage.info_;
  info.category = kQuantized;
  return intern(quantizedName(quantization), info, &quantization);
}

std::optional<ElementType> ElementType::named(std::string_view name) {
  for (const ElementType type :
       {dtype::f16, dtype::bf16, dtype::f32, dtype::f64, dtype::c64, dtype::c128, dtype::qint8, dtype::qint16,
        dtype::qint32, dtype::quint8, dtype::quint16, dtype::string, dtype::resource, dtype::variant}) {
    if (type.name() == name) return type;
  }
  for (const SmallFloat& format : kSmallFloats) {
    if (format.name == name) return intern(std::string(name), {name, kReal, Storage::float8, format.bits, 1});
  }
  return std::nullopt;
}

ElementType ElementType::storageType() const {
  if (is(kQuantized)) return info_->quantization->storage;
  return is(kQint) ? integer(bits(), hasSignedStorage(storage())) : *this;
}

const Quantization& ElementType::quantization() const {
  verify(is(kQuantized), "expected a quantized element type, got ", *this);
  return *info_->quantization;
}

ElementType ElementType::component() const {
  if (!is(kComplex)) return *this;
  return *this == dtype::c64 ? dtype::f32 : dtype::f64;
}

// A wide integer has the range of 64 bits here, which is as far as the callers' numbers go.
int64_t ElementType::lowestInteger() const {
  if (isWide(*this)) return is(kSigned) ? INT64_MIN : 0;
  return hasSignedStorage(storage()) ? static_cast<int64_t>(~highestInteger()) : 0;
}

uint64_t ElementType::highestInteger() const {
  verify(is(kBoolean | kInteger | kQuantized | kQint), "expected an integer element type, got ", *this);
  if (isWide(*this)) return is(kSigned) ? INT64_MAX : UINT64_MAX;
  return UINT64_MAX >> (64 - bits() + (hasSignedStorage(storage()) ? 1 : 0));
}

const llvm::fltSemantics& ElementType::semantics() const {
  const ElementType real = component();
  if (real == dtype::f32) return APFloat::IEEEsingle();
  if (real == dtype::f64) return APFloat::IEEEdouble();
  if (real == dtype::f16) return APFloat::IEEEhalf();
  if (real == dtype::bf16) return APFloat::BFloat();
  for (const SmallFloat& format : kSmallFloats) {
    if (format.name == name()) return format.semantics();
  }
  invalid("expected a float element type, got ", *this);
}

int ElementType::precision() const { return static_cast<int>(APFloat::semanticsPrecision(semantics())); }

double ElementType::largestFinite() const { return APFloat::getLargest(semantics()).convertToDouble(); }

double ElementType::smallestNormal() const { return APFloat::getSmallestNormalized(semantics()).convertToDouble(); }

void appendText(std::string& out, ElementType type) { out += type.name(); }

}  // namespace assay
