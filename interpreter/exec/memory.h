// How kernels read, write, allocate and free buffers. An access out of bounds, to freed or constant memory, or in a
// race with another iteration of a parallel loop is undefined behaviour. Elements keep their marks in memory, and
// memory that was never written is free.
//
// The row of an op that takes a memref states `Fact::buffer | Flow::forwarding`, its indices with indexedBy, and
// Fact::writes if it writes. The executor then sees to marked indices and marked memrefs.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "interpreter/exec/context.h"
#include "interpreter/value/buffer.h"

namespace assay {

class Schedule;

// One op's use of one memref, which must outlive it. It is cheap to make. Without an op, reading leaves no trace.
class Access {
 public:
  Access(Context& context, ir::Op op, const Tensor& memref);

  const Buffer& buffer() const { return buffer_; }

  // One element, which is a vector in a memref of vectors.
  Tensor load(std::span<const int64_t> indices) const;
  void store(std::span<const int64_t> indices, const Tensor& value) const;

  // One scalar. A position comes from Buffer::positionOf and Buffer::scalarStrides, and is held only to the allocation.
  Tensor loadAt(int64_t position) const;
  void storeAt(int64_t position, const Tensor& scalar) const;

  // One scalar for each element of the tensor. Where a position is kSkipped, `into` or the memory stays as it is.
  static constexpr int64_t kSkipped = INT64_MIN;
  Tensor gather(std::span<const int64_t> positions, Tensor into) const;
  void scatter(std::span<const int64_t> positions, const Tensor& values) const;

  // All of the view, in the shape Buffer::scalarShape. A whole allocation is shared, not copied.
  Tensor read() const;
  void write(const Tensor& values) const;

  // From now on its accesses race with no other atomic one.
  void beAtomic() { isAtomic_ = true; }
  // Whether another iteration of a parallel loop has written the scalar, atomically.
  bool isContended(int64_t position) const;

 private:
  // Scalars at a constant distance, and where the first is in a tensor.
  struct Run {
    int64_t position;
    int64_t stride;
    int64_t length;
    int64_t first;
  };

  int64_t byteOf(int64_t position) const;
  bool isWhole() const;
  void forEachRun(llvm::function_ref<void(const Run&)> visit) const;
  void readRun(const Run& run, Tensor& into, MarkBuffer& marks) const;
  void writeRun(const Run& run, const Tensor& values) const;
  Tensor finish(Tensor values, const MarkBuffer& marks) const;
  void beginRead() const;
  void beginWrite(const Tensor& values) const;

  Context& context_;
  ir::Op op_;
  const Buffer& buffer_;
  Allocation& memory_;
  Schedule& schedule_;
  bool isAtomic_ = false;
};

// Memory that was never written, laid out as the type says. A stride or an offset that it leaves open is the least.
Buffer allocate(Context& context, Allocation::Kind kind, Location location, const Type& type, Shape sizes);
// The same, with these contents in the shape Buffer::scalarShape. With `spread`, what the type leaves open is not the
// least, and there is other memory around the view.
Buffer allocateWith(Context& context, Allocation::Kind kind, Location location, const Type& type,
                    const Tensor& contents, bool spread = false);
void deallocate(Context& context, ir::Op op, const Tensor& memref);

// Adds a mark to every element of a view, unless it is freed or constant.
void markContents(Context& context, const Tensor& memref, Mark mark);

// While this lives, stack allocations are its own. They are freed when it ends, at the op.
class StackScope {
 public:
  StackScope(Context& context, ir::Op op);
  StackScope(const StackScope&) = delete;
  StackScope& operator=(const StackScope&) = delete;
  ~StackScope();

 private:
  std::vector<std::weak_ptr<Allocation>>& stack_;
  size_t height_;
  ir::Op op_;
};

}  // namespace assay
