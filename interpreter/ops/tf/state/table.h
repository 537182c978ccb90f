// A resource that maps keys to values of fixed types and shapes.
#pragma once

#include "interpreter/value/tensor_map.h"

namespace assay {

// Operands hold many keys, or their values, along their leading axes. Those that do not fit are run-time errors.
class LookupTable : public Object {
 public:
  // A fixed table is filled once, by `fill`, and cannot be searched before.
  enum class Kind : uint8_t { fixed, changeable };

  LookupTable(Kind kind, ElementType keyType, ElementType valueType, Shape valueShape = {}, Shape keyShape = {});

  std::string describe() const override;
  bool fits(std::span<const Type> subtypes) const override;

  Kind kind() const { return kind_; }
  ElementType keyType() const { return keyType_; }
  ElementType valueType() const { return valueType_; }
  bool initialized() const { return initialized_; }
  int64_t size() const { return contents_.size(); }

  // `fallback` is one value, or one for each key.
  Tensor find(const Tensor& keys, const Tensor& fallback) const;
  // Replaces the contents. A fixed table that is already filled stays as it is, if the number of keys is the same.
  void fill(const Tensor& keys, const Tensor& values);
  void insert(const Tensor& keys, const Tensor& values);
  void remove(const Tensor& keys);
  // All keys and all values.
  Tensors exported() const;

  // Keys that a table with open addressing keeps for itself.
  Tensors reservedKeys;

 private:
  Tensors splitKeys(const Tensor& keys) const;
  Shape valuesShapeFor(const Tensor& keys) const;
  Tensors splitValues(const Tensor& keys, const Tensor& values) const;

  Kind kind_;
  ElementType keyType_;
  ElementType valueType_;
  Shape valueShape_;
  Shape keyShape_;
  bool initialized_;
  TensorMap contents_;
};

// A resource that holds a fixed table, filled with these keys and values.
Tensor makeTable(const Tensor& keys, const Tensor& values);

}  // namespace assay
