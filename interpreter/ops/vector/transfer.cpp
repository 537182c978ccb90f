#include "interpreter/ops/vector/transfer.h"

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/value/convert.h"

namespace assay::vectors {
namespace {

constexpr int64_t kSkipped = Access::kSkipped;

}  // namespace

Transfer::Transfer(Context& context, ir::Op op, const Tensor& base, std::span<const Tensor> indices)
    : context_(context), op_(op), base_(base), buffer_(base.type() == dtype::buffer ? &bufferOf(base) : nullptr) {
  sizes_ = buffer_ != nullptr ? buffer_->sizes : base.shape();
  strides_ = buffer_ != nullptr ? buffer_->strides : math::stridesOf(sizes_);
  if (buffer_ != nullptr) {
    elementShape_ = buffer_->lanes;
    width_ = buffer_->laneCount();
  } else if (coversShape(base.worstMark())) {
    doubt(base.worstMark());
  }
  verify(indices.size() == sizes_.size(), "needs an index for each axis");
  for (const Tensor& index : indices) {
    requireDefined(index.worstMark() != Mark::poison, "an index is poison");
    doubt(index.worstMark());
    start_.push_back(scalarInteger(index));
  }
}

Mark Transfer::worstDoubt() const {
  Mark worst = onAll_;
  for (const auto& [first, mark] : doubts_) worst = std::max(worst, mark);
  return worst;
}

void Transfer::refuse(const std::string& what) const try {
  if (buffer_ != nullptr) buffer_->refuse(what);
  undefined(what);
} catch (Error& error) {
  error.isOptional = isOpen(worstDoubt());
  throw;
}

void Transfer::skip() { positions_.insert(positions_.end(), width_, kSkipped); }

void Transfer::addElement(int64_t position) {
  const int64_t first = (position + (buffer_ != nullptr ? buffer_->offset : 0)) * width_;
  for (int64_t i = 0; i < width_; ++i) positions_.push_back(first + i);
}

// One axis that lets the lane out is enough, whatever the others say.
void Transfer::add(const Ints& index, std::span<const Beyond> beyond) {
  int64_t position = 0;
  bool isInside = true;
  for (size_t axis = 0; axis < index.size(); ++axis) {
    if (index[axis] >= 0 && index[axis] < sizes_[axis]) {
      position += index[axis] * strides_[axis];
      continue;
    }
    isInside = false;
    const Beyond rule = beyond.empty() ? Beyond::undefined : beyond[axis];
    if (rule == Beyond::open) doubtNextLane(Mark::free);
    if (rule == Beyond::open || (rule == Beyond::skipped && index[axis] >= 0)) return skip();
  }
  if (!isInside) {
    refuse(concat("lane ", std::ssize(positions_) / width_, " is out of bounds: index ", index, " is not in ",
                  buffer_ != nullptr ? buffer_->describe() : concat(base_)));
  }
  addElement(position);
}

void Transfer::addAlongRows(int64_t distance) {
  Ints index = start_;
  if (index.empty()) return distance == 0 ? add(index) : refuse(concat("a scalar has no element ", distance));
  index.back() += distance;
  if (elementCount(sizes_) > 0 && (buffer_ == nullptr || buffer_->isPacked())) {
    for (size_t axis = index.size() - 1; axis > 0 && index[axis] >= sizes_[axis]; --axis) {
      index[axis - 1] += index[axis] / sizes_[axis];
      index[axis] %= sizes_[axis];
    }
  }
  add(index);
}

void Transfer::doubtNextLane(Mark mark) {
  if (mark != Mark::defined) doubts_.emplace_back(std::ssize(positions_), loosened(mark));
}

// Only its caller knows where an argument lies. Other memory is taken to start at a boundary.
void Transfer::requireAligned(int64_t alignment, bool eachLane) const {
  if (alignment <= 1 || buffer_ == nullptr || buffer_->allocation->kind == Allocation::Kind::argument) return;
  int64_t start = buffer_->offset;
  for (size_t axis = 0; axis < start_.size(); ++axis) start += start_[axis] * strides_[axis];
  for (const int64_t position : positions_) {
    if (position == kSkipped) continue;
    const int64_t byte = buffer_->base + (eachLane ? position : start * width_) * buffer_->element.bytes();
    if (byte % alignment != 0) refuse(concat("byte ", byte, " of the allocation is not aligned to ", alignment));
  }
}

void Transfer::requireDistinct() const {
  Ints written = positions_;
  std::erase(written, kSkipped);
  std::ranges::sort(written);
  if (std::ranges::adjacent_find(written) != written.end()) refuse("two lanes are written to one place");
}

Tensor Transfer::read(Tensor into) const {
  verify(into.size() == std::ssize(positions_), into, " does not fit what is read");
  if (buffer_ != nullptr) into = Access(context_, op_, base_).gather(positions_, std::move(into));
  MarkBuffer marks(into);
  for (int64_t at = 0; buffer_ == nullptr && at < into.size(); ++at) {
    if (positions_[at] == kSkipped) continue;
    math::copyRun(base_, positions_[at], into, at, 1);
    const Mark mark = base_.markAt(positions_[at]);
    marks.set(at, coversShape(mark) ? loosened(mark) : mark);
  }
  for (const auto& [first, mark] : doubts_) {
    for (int64_t i = 0; i < width_; ++i) marks.add(first + i, mark);
  }
  marks.moveTo(into);
  addMark(into, onAll_);
  return into;
}

Tensors Transfer::write(const Tensor& values, Tensor& base) const {
  verify(values.size() == std::ssize(positions_), values, " does not fit what is written");
  if (buffer_ != nullptr) {
    Access(context_, op_, base).scatter(positions_, values);
    if (worstDoubt() != Mark::defined) markContents(context_, base, worstDoubt());
    return {};
  }
  const bool keepsMarks = coversShape(base.worstMark());
  MarkBuffer marks(base);
  for (int64_t at = 0; at < values.size(); ++at) {
    if (positions_[at] == kSkipped) continue;
    math::copyRun(values, at, base, positions_[at], 1);
    if (!keepsMarks) marks.set(positions_[at], values.markAt(at));
  }
  marks.moveTo(base);
  addMark(base, worstDoubt());
  Tensors results;
  results.push_back(std::move(base));
  return results;
}

}  // namespace assay::vectors
