// Moves the lanes of a vector to or from places in a tensor or a memref.
#pragma once

#include "interpreter/exec/memory.h"

namespace assay::vectors {

// One run of one op. The op says where each lane is, and then reads or writes them all.
class Transfer {
 public:
  // What becomes of a lane whose index is past the end of an axis.
  enum class Beyond : uint8_t { undefined, skipped, open };

  // `indices` are those of the first lane. The base must outlive this.
  Transfer(Context& context, ir::Op op, const Tensor& base, std::span<const Tensor> indices);

  const Ints& start() const { return start_; }
  // That of the elements of a memref of vectors. A lane is then one such element.
  const Shape& elementShape() const { return elementShape_; }

  // Each of these adds the next lane.
  void skip();
  void add(const Ints& index, std::span<const Beyond> beyond = {});
  // At a distance from the start along the last axis. It may go on into other rows, if no gap lies between them.
  void addAlongRows(int64_t distance);

  // Where the next lane is, or whether it is skipped, follows a value with this mark.
  void doubtNextLane(Mark mark);
  // The same of all lanes.
  void doubt(Mark mark) { onAll_ = std::max(onAll_, loosened(mark)); }

  void requireAligned(int64_t alignment, bool eachLane) const;
  void requireDistinct() const;

  // A lane that is skipped keeps what it has in `into`.
  Tensor read(Tensor into) const;
  // The base that the constructor got, which is given back changed if it is a tensor.
  Tensors write(const Tensor& values, Tensor& base) const;

 private:
  [[noreturn]] void refuse(const std::string& what) const;
  void addElement(int64_t position);
  Mark worstDoubt() const;

  Context& context_;
  ir::Op op_;
  const Tensor& base_;
  const Buffer* buffer_;  // null for a tensor
  Shape sizes_;
  Ints strides_;
  Shape elementShape_;
  int64_t width_ = 1;  // of a lane, in scalars
  Ints start_;
  Ints positions_;  // of each scalar
  std::vector<std::pair<int64_t, Mark>> doubts_;
  Mark onAll_ = Mark::defined;
};

}  // namespace assay::vectors
