#include "interpreter/value/buffer.h"

namespace assay {
namespace {

const char* originOf(Allocation::Kind kind) {
  switch (kind) {
    case Allocation::Kind::heap:
      return "the buffer was allocated here";
    case Allocation::Kind::stack:
      return "the buffer was allocated on the stack here";
    case Allocation::Kind::argument:
      return "the buffer was allocated by the caller of this function";
    default:
      return "the buffer is defined here";
  }
}

}  // namespace

Allocation::Allocation(Kind kind, Location allocatedAt, const Tensor& contents)
    : kind(kind),
      allocatedAt(std::move(allocatedAt)),
      data(withoutMarks(contents).reshaped({contents.size()})),
      bytes(static_cast<int64_t>(contents.byteSize())) {
  if (!contents.unspecified()) return;
  marks = coversShape(contents.worstMark()) ? std::vector(contents.size(), loosened(contents.worstMark()))
                                            : marksOf(contents);
  markedCount = std::ssize(marks) - std::ranges::count(marks, Mark::defined);
}

void Allocation::release(Location place) {
  freedAt = std::move(place);
  data = Tensor();
  marks = std::vector<Mark>();
  markedCount = 0;
  visits.reset();
}

Buffer::Buffer(std::shared_ptr<Allocation> allocation, ElementType element, Shape sizes, Shape lanes)
    : allocation(std::move(allocation)),
      element(element),
      lanes(std::move(lanes)),
      sizes(std::move(sizes)),
      strides(packedStrides(this->sizes)) {}

std::string Buffer::describe() const {
  const auto shaped = [](const Shape& shape, std::string_view items) {
    std::string text;
    for (const int64_t size : shape) text += concat(size, "x");
    return text.append(items);
  };
  const std::string items = lanes.empty() ? concat(element) : concat("vector<", shaped(lanes, element.name()), ">");
  const std::string start = offset == 0 ? "" : concat(", offset: ", offset);
  const bool isPlain = offset == 0 && strides == packedStrides(sizes);
  return concat("memref<", shaped(sizes, items), isPlain ? "" : concat(", strided<", strides, start, ">"), ">");
}

Shape Buffer::scalarShape() const {
  Shape shape = sizes;
  shape.insert(shape.end(), lanes.begin(), lanes.end());
  return shape;
}

Ints Buffer::scalarStrides() const {
  Ints scaled;
  for (const int64_t stride : strides) scaled.push_back(stride * laneCount());
  std::ranges::copy(packedStrides(lanes), std::back_inserter(scaled));
  return scaled;
}

std::pair<int64_t, int64_t> Buffer::reach() const {
  int64_t least = offset;
  int64_t most = offset;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    int64_t& end = strides[axis] < 0 ? least : most;
    end = checkedAdd(end, checkedMultiply(sizes[axis] - 1, strides[axis]));
  }
  return {checkedMultiply(least, laneCount()), checkedMultiply(checkedAdd(most, 1), laneCount()) - 1};
}

bool Buffer::isPacked() const {
  int64_t packed = 1;
  for (size_t axis = sizes.size(); axis-- > 0; packed *= sizes[axis]) {
    if (sizes[axis] != 1 && strides[axis] != packed) return isEmpty();
  }
  return true;
}

// A stride that no index multiplies can be anything.
bool Buffer::hasType(const Type& type) const {
  if (element != type.element) return false;
  if (!type.shape) return true;
  const auto fits = [](int64_t size, int64_t declared) { return declared == kDynamic || size == declared; };
  if (!std::ranges::equal(sizes, *type.shape, fits)) return false;
  if (!type.layout || isEmpty()) return true;
  const Ints& layout = *type.layout;
  int64_t packed = 1;
  for (size_t axis = sizes.size(); axis-- > 0; packed *= sizes[axis]) {
    const int64_t wanted = layout[axis] == kPackedStride ? packed : layout[axis];
    if (wanted != kAnyStride && sizes[axis] != 1 && strides[axis] != wanted) return false;
  }
  return layout.back() == kAnyStride || layout.back() == offset;
}

void Buffer::refuseIndices(std::span<const int64_t> indices) const {
  refuse(concat("the index ", indices, " is out of bounds of ", describe()));
}

void Buffer::refuse(const std::string& what, std::vector<Note> notes) const {
  Error error(ErrorKind::undefined, "undefined behaviour: " + what);
  error.notes = std::move(notes);
  error.notes.push_back({originOf(allocation->kind), allocation->allocatedAt});
  if (allocation->freedAt) {
    const bool isStack = allocation->kind == Allocation::Kind::stack;
    error.notes.push_back({isStack ? "it was freed at the end of this op" : "it was freed here", *allocation->freedAt});
  }
  throw error;
}

Ints packedStrides(const Shape& sizes) {
  Ints strides(sizes.size(), 1);
  for (size_t axis = sizes.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * sizes[axis];
  return strides;
}

void refuseAsBuffer(const Tensor& value) {
  requireDefined(value.type() != dtype::buffer, "the memref was never given a value");
  invalid("expected a memref, got ", value);
}

Tensor memrefOf(Buffer buffer) { return Tensor::holding(dtype::buffer, std::make_shared<Buffer>(std::move(buffer))); }

Shape vectorShape(const Type& vector, int64_t vscale) {
  Shape shape = *vector.shape;
  for (size_t axis = 0; axis < vector.multiples.size(); ++axis) {
    if (vector.multiples[axis] != 0) shape[axis] = checkedMultiply(vector.multiples[axis], vscale);
  }
  return shape;
}

Shape lanesOf(const Type& memref, int64_t vscale) {
  const bool holdsVectors = !memref.members.empty() && memref.members[0].form == Type::Form::vector;
  return holdsVectors ? vectorShape(memref.members[0], vscale) : Shape();
}

PartialShape contentShape(const Type& memref) {
  PartialShape shape = memref.shape;
  if (shape && !memref.members.empty() && memref.members[0].form == Type::Form::vector)
    std::ranges::copy(*memref.members[0].shape, std::back_inserter(*shape));
  return shape;
}

}  // namespace assay
