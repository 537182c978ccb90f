// Memory. An Allocation is a block of it, and a Buffer, which is what a memref holds, is a view of one.
// Kernels reach the elements through exec/memory.h, which checks each access.
#pragma once

#include "interpreter/value/marks.h"
#include "interpreter/value/type.h"

namespace assay {

// In Type::layout, where kDynamic would be a stride of -1: any stride or offset, and the stride of a dimension that
// holds the next one without a gap.
inline constexpr int64_t kAnyStride = INT64_MIN;
inline constexpr int64_t kPackedStride = INT64_MIN + 1;

struct Visits;

struct Allocation {
  enum class Kind : uint8_t { heap, stack, global, constant, argument };

  // Shares the elements until they are written, and takes over their marks.
  Allocation(Kind kind, Location allocatedAt, const Tensor& contents);

  void setMark(int64_t at, Mark mark) {
    if (marks.empty()) {
      if (mark == Mark::defined) return;
      marks.resize(data.size());
    }
    markedCount += static_cast<int>(mark != Mark::defined) - static_cast<int>(marks[at] != Mark::defined);
    marks[at] = mark;
  }
  void release(Location place);

  Kind kind;
  Location allocatedAt;
  std::optional<Location> freedAt;
  Tensor data;  // of rank 1, and without marks
  int64_t bytes;
  std::vector<Mark> marks;  // one for each element of `data`, or none
  int64_t markedCount = 0;
  bool wasWritten = false;
  bool wasRead = false;
  bool wasReadFirst = false;       // before anything was written to it
  int64_t address = 0;             // none until the program asks for it
  std::shared_ptr<Visits> visits;  // by the iterations of parallel loops
};

// The element at an index lies `offset + sum(index * strides)` elements after `base`. An element is a scalar or a
// vector, and a *position* counts scalars from `base`.
struct Buffer : Object {
  // All of an allocation, in row-major order.
  Buffer(std::shared_ptr<Allocation> allocation, ElementType element, Shape sizes, Shape lanes = {});

  std::string describe() const override;

  int64_t rank() const { return std::ssize(sizes); }
  // The number of scalars in an element.
  int64_t laneCount() const { return lanes.empty() ? 1 : elementCount(lanes); }
  // The sizes and then the lanes, and how far apart positions are along each.
  Shape scalarShape() const;
  Ints scalarStrides() const;
  // The least and the greatest position. The view must not be empty.
  std::pair<int64_t, int64_t> reach() const;
  bool isEmpty() const { return std::ranges::find(sizes, 0) != sizes.end(); }
  // Whether the elements follow each other in row-major order.
  bool isPacked() const;
  // Strides and offset included.
  bool hasType(const Type& type) const;

  // Of an element's first scalar. An index out of bounds is undefined behaviour.
  int64_t positionOf(std::span<const int64_t> indices) const {
    int64_t at = offset;
    for (size_t axis = 0; axis < indices.size(); ++axis) {
      if (static_cast<uint64_t>(indices[axis]) >= static_cast<uint64_t>(sizes[axis])) refuseIndices(indices);
      at += indices[axis] * strides[axis];
    }
    return at * laneCount();
  }
  [[noreturn]] void refuseIndices(std::span<const int64_t> indices) const;
  // Raises undefined behaviour, with notes on where the memory was allocated and freed.
  [[noreturn]] void refuse(const std::string& what, std::vector<Note> notes = {}) const;

  std::shared_ptr<Allocation> allocation;
  int64_t base = 0;  // in bytes from the start of the allocation
  ElementType element;
  Shape lanes;  // the shape of an element that is a vector
  int64_t offset = 0;
  Shape sizes;
  Ints strides;
};

Ints packedStrides(const Shape& sizes);

[[noreturn]] void refuseAsBuffer(const Tensor& value);

// What a memref holds. This looks at no memory, so the buffer may have been freed.
inline const Buffer& bufferOf(const Tensor& memref) {
  const Object* held = memref.type() == dtype::buffer ? static_cast<const Handle*>(memref.data())->get() : nullptr;
  if (held == nullptr) refuseAsBuffer(memref);
  return static_cast<const Buffer&>(*held);
}

Tensor memrefOf(Buffer buffer);

// The shape of a vector type, scalable or not.
Shape vectorShape(const Type& vector, int64_t vscale);
// That of the elements of a memref of vectors; empty for any other memref.
Shape lanesOf(const Type& memref, int64_t vscale);
// The shape of the tensor that stands for a memref outside a run: its own, and then that of its vectors.
PartialShape contentShape(const Type& memref);

}  // namespace assay
