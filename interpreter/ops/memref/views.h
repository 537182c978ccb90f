// What the ops on memrefs and loops share: index values, mixed lists of them, and boxes within a view.
#pragma once

#include <cstring>

#include <llvm/ADT/SmallVector.h>

#include "interpreter/exec/registry.h"
#include "interpreter/value/buffer.h"

namespace assay::memref {

using Indices = llvm::SmallVector<int64_t, 8>;

// Of a value that is declared as an `index`.
inline int64_t indexOf(const Tensor& value) {
  if (!value.isInline()) return scalarInteger(value);
  int64_t index = 0;
  std::memcpy(&index, value.data(), sizeof(index));
  return index;
}

inline Tensor indexValue(int64_t index) {
  Tensor value(dtype::index);
  std::memcpy(value.mutableData(), &index, sizeof(index));
  return value;
}

inline Indices indicesOf(const Call& call, size_t first, size_t count) {
  Indices indices;
  indices.resize_for_overwrite(count);
  for (size_t i = 0; i < count; ++i) indices[i] = indexOf(call.operand(first + i));
  return indices;
}

// In a list of static values, stands for the next operand.
inline constexpr int64_t kFromOperand = INT64_MIN;

// Takes the operands that it uses off the front.
Ints filled(Ints values, std::span<const Tensor>& operands, int64_t placeholder = kFromOperand);

struct Box {
  // As the op's attributes state it.
  static Box of(OpView& op);
  Box filled(std::span<const Tensor> operands) const;

  bool liesWithin(const Shape& shape) const;
  // The axes that remain in a type which leaves out some whose static size is 1.
  Ints axesKeptIn(const Shape& declared) const;

  Ints offsets;
  Shape sizes;
  Ints strides;
};
void appendText(std::string& out, const Box& box);

// A box that leaves the view is undefined behaviour.
Buffer boxOf(const Buffer& buffer, const Box& box);

// The position of each scalar of the view, in row-major order.
Ints positionsOf(const Buffer& buffer);

// For the row of an op that takes a memref. See exec/memory.h.
inline OpFacts onBuffers(OperandSet indices = {}) { return Flow::forwarding | Fact::buffer | indexedBy(indices); }

}  // namespace assay::memref
