// A read-only view of an MLIR attribute that exposes no MLIR header.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "interpreter/value/type.h"

namespace assay::ir {

// Valid while its module lives. A default-constructed one is absent.
class Attribute {
 public:
  enum class Kind : uint8_t { unit, boolean, integer, real, string, type, symbol, list, dictionary, elements, dialect };

  Attribute() = default;
  Attribute(const void* impl, std::string_view name) : impl_(impl), name_(name) {}

  explicit operator bool() const { return impl_ != nullptr; }
  const void* impl() const { return impl_; }
  std::string_view name() const { return name_; }
  Kind kind() const;
  std::string text() const;

  // Another kind of attribute, or an absent one, makes the op ill-formed. T is one of:
  //   bool                       a boolean, or a unit attribute for true
  //   int64_t, double            a number
  //   std::string                a string; a symbol's name; an enum's case, as LT in #stablehlo<comparison_direction
  //   LT> Ints, std::vector<double>  a list, array<...> or dense<...> of any rank, booleans included
  //   std::vector<std::string>, std::vector<Attribute>
  //   Tensor                     dense, sparse, dense_resource or tensor_proto elements; a number or string as a scalar
  //   Type, ElementType          a type; "tfdtype$DT_FLOAT" too
  //   PartialShape               #tf_type.shape<...>
  //   Attribute                  itself
  template <class T>
  T as() const;

  // An entry of a dictionary, or of a dialect's record such as #stablehlo.gather<offset_dims = [1], ...>.
  Attribute field(std::string_view name) const;
  template <class T>
  T field(std::string_view name, T fallback) const {
    const Attribute entry = field(name);
    return entry ? entry.as<T>() : std::move(fallback);
  }
  // All entries. The attributes of #tf_type.func<@f, {...}> are its entries.
  std::vector<Attribute> fields() const;
  // An entry that is not listed is ill-formed, so that none is ignored unseen.
  void expectFields(std::initializer_list<std::string_view> known) const;

 private:
  const void* impl_ = nullptr;
  std::string_view name_;
};

// The attribute of this name, or an absent one.
Attribute findAttribute(std::span<const Attribute> attributes, std::string_view name);

template <>
bool Attribute::as() const;
template <>
int64_t Attribute::as() const;
template <>
double Attribute::as() const;
template <>
std::string Attribute::as() const;
template <>
Ints Attribute::as() const;
template <>
std::vector<double> Attribute::as() const;
template <>
std::vector<std::string> Attribute::as() const;
template <>
std::vector<Attribute> Attribute::as() const;
template <>
Tensor Attribute::as() const;
template <>
Type Attribute::as() const;
template <>
ElementType Attribute::as() const;
template <>
PartialShape Attribute::as() const;
template <>
Attribute Attribute::as() const;

}  // namespace assay::ir
