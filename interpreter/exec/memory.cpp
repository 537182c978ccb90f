#include "interpreter/exec/memory.h"

#include <cstring>

#include "interpreter/exec/races.h"
#include "interpreter/exec/steering.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/unwritten.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

struct Stack {
  std::vector<std::weak_ptr<Allocation>> allocations;
};

[[gnu::always_inline]] inline void copyElement(ElementType type, const std::byte* from, std::byte* to) {
  switch (type.bytes()) {
    case 4:
      std::memcpy(to, from, 4);
      return;
    case 8:
      std::memcpy(to, from, 8);
      return;
    default:
      if (type.isPlain()) {
        std::memcpy(to, from, type.bytes());
      } else {
        *reinterpret_cast<Handle*>(to) = *reinterpret_cast<const Handle*>(from);
      }
  }
}

// Distances are in elements.
void copyElements(ElementType type, const std::byte* from, int64_t fromStride, std::byte* to, int64_t toStride,
                  int64_t count) {
  const int64_t bytes = type.bytes();
  if (fromStride == 1 && toStride == 1 && type.isPlain()) {
    std::memcpy(to, from, count * bytes);
    return;
  }
  for (int64_t i = 0; i < count; ++i) copyElement(type, from + i * fromStride * bytes, to + i * toStride * bytes);
}

const std::byte* bytesOf(const Tensor& tensor) { return static_cast<const std::byte*>(tensor.data()); }
std::byte* mutableBytesOf(Tensor& tensor) { return static_cast<std::byte*>(tensor.mutableData()); }

// The elements of Allocation::data under one scalar of a view. They are several in a view of bytes as wider numbers.
std::pair<int64_t, int64_t> unitsAt(const Buffer& buffer, int64_t position) {
  const int unit = buffer.allocation->data.type().bytes();
  const int bytes = buffer.element.bytes();
  if (unit == bytes && buffer.base == 0) return {position, position + 1};
  const int64_t byte = buffer.base + position * bytes;
  return {byte / unit, (byte + bytes + unit - 1) / unit};
}

Mark markAt(const Buffer& buffer, int64_t position) {
  const auto [first, end] = unitsAt(buffer, position);
  const auto marks = buffer.allocation->marks.begin();
  return *std::max_element(marks + first, marks + end);
}

void setMarkAt(const Buffer& buffer, int64_t position, Mark mark) {
  const auto [first, end] = unitsAt(buffer, position);
  for (int64_t at = first; at < end; ++at) buffer.allocation->setMark(at, coversShape(mark) ? loosened(mark) : mark);
}

[[noreturn, gnu::cold]] void refuseByte(const Buffer& buffer, int64_t byte) {
  buffer.refuse(concat("the access is out of bounds: ", buffer.describe(), " reaches byte ", byte,
                       " of an allocation of ", counted(buffer.allocation->bytes, "byte")));
}

[[noreturn, gnu::cold]] void refuse(const Buffer& buffer, const char* what) { buffer.refuse(what); }

void visitAt(Schedule& schedule, const Buffer& buffer, int64_t position, ir::Op op, bool writes, bool isAtomic) {
  using enum Schedule::Use;
  const auto [first, end] = unitsAt(buffer, position);
  schedule.visit(buffer, first, end, op, isAtomic ? (writes ? atomicWrite : atomicRead) : (writes ? write : read));
}

// Bytes that were written as another type may have bits set which a narrow type keeps clear, or as its sign.
Tensor withSpareBitsSet(const Tensor& values) {
  const ElementType type = values.type();
  if (!type.is(kBoolean | kInteger) || type.bits() == type.bytes() * 8) return values;
  const Tensor words = values.retyped(ElementType::integer(type.bytes() * 8, false));
  if (type != dtype::i1) return convert(words, type);
  std::vector<int64_t> bits = toVector<int64_t>(words);
  for (int64_t& bit : bits) bit &= 1;
  return fromVector(type, values.shape(), bits);
}

// Gives the view its strides and offset, and returns how many elements the allocation needs.
int64_t layOut(Buffer& buffer, const Type& type, bool spread) {
  constexpr int64_t kSpreadOffset = 3;
  if (!type.layout || buffer.isEmpty()) return elementCount(buffer.sizes);
  const Ints& layout = *type.layout;
  // An open stride steps over all the stated ones, so that no two elements meet.
  int64_t extent = 1;
  for (size_t axis = 0; axis < buffer.sizes.size(); ++axis) {
    if (layout[axis] == kAnyStride || layout[axis] == kPackedStride) continue;
    buffer.strides[axis] = layout[axis];
    extent = checkedAdd(extent, checkedMultiply(std::abs(layout[axis]), buffer.sizes[axis] - 1));
  }
  for (size_t axis = buffer.sizes.size(); axis-- > 0;) {
    if (layout[axis] != kAnyStride) continue;
    buffer.strides[axis] = extent + (spread ? 1 : 0);
    extent = checkedMultiply(buffer.strides[axis], buffer.sizes[axis]);
  }
  const auto [least, most] = buffer.reach();
  const int64_t lanes = buffer.laneCount();
  buffer.offset = layout.back() != kAnyStride ? layout.back() : -least / lanes + (spread ? kSpreadOffset : 0);
  const int64_t before = std::max<int64_t>(0, -(buffer.offset + least / lanes));
  buffer.base = checkedMultiply(before, lanes * buffer.element.bytes());
  return checkedAdd(checkedAdd(before, buffer.offset), most / lanes + 1);
}

void place(Context& context, Buffer& buffer, Allocation::Kind kind, Location location, const Tensor& contents) {
  buffer.allocation = std::make_shared<Allocation>(kind, std::move(location), contents);
  if (kind != Allocation::Kind::stack) return;
  std::vector<std::weak_ptr<Allocation>>& stack = context.state<Stack>().allocations;
  stack.push_back(buffer.allocation);
}

Tensor unwritten(const Buffer& buffer, int64_t count) {
  return math::unwritten(buffer.element, {checkedMultiply(count, buffer.laneCount())});
}

}  // namespace

Access::Access(Context& context, ir::Op op, const Tensor& memref)
    : context_(context),
      op_(op),
      buffer_(bufferOf(memref)),
      memory_(*buffer_.allocation),
      schedule_(context.state<Schedule>()) {
  if (memory_.freedAt) refuse(buffer_, "the buffer is used after it was freed");
}

int64_t Access::byteOf(int64_t position) const {
  const int64_t bytes = buffer_.element.bytes();
  int64_t byte = 0;
  if (__builtin_mul_overflow(position, bytes, &byte) || __builtin_add_overflow(byte, buffer_.base, &byte) || byte < 0 ||
      byte > memory_.bytes - bytes)
    refuseByte(buffer_, byte);
  return byte;
}

void Access::beginRead() const {
  if (memory_.wasRead || !op_) return;
  memory_.wasRead = true;
  memory_.wasReadFirst = !memory_.wasWritten;
}

Tensor Access::loadAt(int64_t position) const {
  beginRead();
  Tensor value(buffer_.element);
  const std::byte* const from = bytesOf(memory_.data) + byteOf(position);
  if (buffer_.element.bytes() == sizeof(uint32_t)) {
    // An inline scalar is read as a whole word, which stalls unless it was written as one.
    uint32_t narrow = 0;
    std::memcpy(&narrow, from, sizeof(narrow));
    const uint64_t word = narrow;
    std::memcpy(value.mutableData(), &word, sizeof(word));
  } else {
    copyElement(buffer_.element, from, mutableBytesOf(value));
  }
  if (schedule_.isParallel()) visitAt(schedule_, buffer_, position, op_, false, isAtomic_);
  if (buffer_.element != memory_.data.type()) value = withSpareBitsSet(value);
  if (const Mark mark = memory_.markedCount == 0 ? Mark::defined : markAt(buffer_, position); mark != Mark::defined) {
    value.setMarks(mark);
    context_.sawUnspecified = true;
  }
  return value;
}

void Access::beginWrite(const Tensor& values) const {
  if (memory_.kind == Allocation::Kind::constant) refuse(buffer_, "the buffer is constant, and is written");
  if (values.type() != buffer_.element) invalid("cannot write ", values, " to ", buffer_.describe());
  memory_.wasWritten = true;
}

void Access::storeAt(int64_t position, const Tensor& scalar) const {
  beginWrite(scalar);
  const int64_t byte = byteOf(position);
  if (schedule_.isParallel()) visitAt(schedule_, buffer_, position, op_, true, isAtomic_);
  copyElement(buffer_.element, bytesOf(scalar), mutableBytesOf(memory_.data) + byte);
  const Mark mark = context_.sawUnspecified ? std::max(scalar.worstMark(), steeringMark(context_)) : scalar.worstMark();
  if (mark != Mark::defined || memory_.markedCount > 0) setMarkAt(buffer_, position, mark);
}

void Access::readRun(const Run& run, Tensor& into, MarkBuffer& marks) const {
  beginRead();
  const ElementType type = buffer_.element;
  byteOf(run.position + (run.length - 1) * run.stride);
  copyElements(type, bytesOf(memory_.data) + byteOf(run.position), run.stride,
               mutableBytesOf(into) + run.first * type.bytes(), 1, run.length);
  const bool isMarked = memory_.markedCount > 0;
  if (!isMarked && marks.isClear() && !schedule_.isParallel()) return;
  for (int64_t i = 0, position = run.position; i < run.length; ++i, position += run.stride) {
    if (schedule_.isParallel()) visitAt(schedule_, buffer_, position, op_, false, isAtomic_);
    marks.set(run.first + i, isMarked ? markAt(buffer_, position) : Mark::defined);
  }
}

void Access::writeRun(const Run& run, const Tensor& values) const {
  const ElementType type = buffer_.element;
  byteOf(run.position + (run.length - 1) * run.stride);
  const int64_t byte = byteOf(run.position);
  copyElements(type, bytesOf(values) + run.first * type.bytes(), 1, mutableBytesOf(memory_.data) + byte, run.stride,
               run.length);
  const Mark steering = steeringMark(context_);
  if (memory_.markedCount == 0 && !values.unspecified() && steering == Mark::defined && !schedule_.isParallel()) return;
  for (int64_t i = 0, position = run.position; i < run.length; ++i, position += run.stride) {
    if (schedule_.isParallel()) visitAt(schedule_, buffer_, position, op_, true, isAtomic_);
    setMarkAt(buffer_, position, std::max(values.markAt(run.first + i), steering));
  }
}

Tensor Access::finish(Tensor values, const MarkBuffer& marks) const {
  if (buffer_.element != memory_.data.type()) values = withSpareBitsSet(values);
  marks.moveTo(values);
  context_.sawUnspecified = context_.sawUnspecified || values.unspecified();
  return values;
}

Tensor Access::load(std::span<const int64_t> indices) const {
  const int64_t position = buffer_.positionOf(indices);
  if (buffer_.lanes.empty()) return loadAt(position);
  Tensor vector = Tensor::uninitialized(buffer_.element, buffer_.lanes);
  MarkBuffer marks(vector.size());
  readRun({position, 1, vector.size(), 0}, vector, marks);
  return finish(std::move(vector), marks);
}

void Access::store(std::span<const int64_t> indices, const Tensor& value) const {
  const int64_t position = buffer_.positionOf(indices);
  if (value.shape() != buffer_.lanes) invalid("cannot store ", value, " in ", buffer_.describe());
  if (buffer_.lanes.empty()) return storeAt(position, value);
  beginWrite(value);
  writeRun({position, 1, value.size(), 0}, value);
}

Tensor Access::gather(std::span<const int64_t> positions, Tensor into) const {
  verify(into.type() == buffer_.element && into.size() == std::ssize(positions), "cannot read ",
         counted(positions.size(), "element"), " of ", buffer_.describe(), " into ", into);
  MarkBuffer marks(into);
  into.setMarks(Mark::defined);
  for (int64_t at = 0; at < into.size(); ++at) {
    if (positions[at] != kSkipped) readRun({positions[at], 1, 1, at}, into, marks);
  }
  return finish(std::move(into), marks);
}

void Access::scatter(std::span<const int64_t> positions, const Tensor& values) const {
  verify(values.size() == std::ssize(positions), "cannot write ", values, " to ", counted(positions.size(), "place"));
  for (int64_t at = 0; at < values.size(); ++at) {
    if (positions[at] == kSkipped) continue;
    beginWrite(values);
    writeRun({positions[at], 1, 1, at}, values);
  }
}

bool Access::isWhole() const {
  return buffer_.base == 0 && buffer_.offset == 0 && buffer_.element == memory_.data.type() && buffer_.isPacked() &&
         elementCount(buffer_.sizes) * buffer_.laneCount() == memory_.data.size() && !schedule_.isParallel();
}

void Access::forEachRun(llvm::function_ref<void(const Run&)> visit) const {
  if (buffer_.isEmpty()) return;
  const auto [least, most] = buffer_.reach();
  byteOf(least);
  byteOf(most);
  const Shape shape = buffer_.scalarShape();
  const std::vector<math::Loop> loops =
      math::mergedLoops({0, buffer_.scalarStrides()}, {0, packedStrides(shape)}, shape);
  Run run{buffer_.offset * buffer_.laneCount(), loops.back().fromStride, loops.back().length, 0};
  Ints index(loops.size() - 1);
  for (const int64_t size = elementCount(shape); run.first < size; run.first += run.length) {
    visit(run);
    for (size_t axis = index.size(); axis-- > 0;) {
      run.position += loops[axis].fromStride;
      if (++index[axis] < loops[axis].length) break;
      run.position -= std::exchange(index[axis], 0) * loops[axis].fromStride;
    }
  }
}

Tensor Access::read() const {
  if (isWhole()) {
    if (!buffer_.isEmpty()) beginRead();
    Tensor values = memory_.data.reshaped(buffer_.scalarShape());
    if (memory_.markedCount == 0) return values;
    values.setMarks(memory_.marks);
    context_.sawUnspecified = true;
    return values;
  }
  Tensor values = Tensor::uninitialized(buffer_.element, buffer_.scalarShape());
  MarkBuffer marks(values.size());
  forEachRun([&](const Run& run) { readRun(run, values, marks); });
  return finish(std::move(values), marks);
}

void Access::write(const Tensor& values) const {
  if (values.shape() != buffer_.scalarShape()) buffer_.refuse(concat(values, " is written to ", buffer_.describe()));
  if (values.size() == 0) return;
  beginWrite(values);
  if (isWhole() && !values.unspecified() && steeringMark(context_) == Mark::defined) {
    memory_.data = values.reshaped({values.size()});
    memory_.marks.clear();
    memory_.markedCount = 0;
  } else {
    forEachRun([&](const Run& run) { writeRun(run, values); });
  }
}

bool Access::isContended(int64_t position) const {
  byteOf(position);
  return schedule_.hasConcurrentWriter(memory_, unitsAt(buffer_, position).first);
}

Buffer allocate(Context& context, Allocation::Kind kind, Location location, const Type& type, Shape sizes) {
  requireDefined(std::ranges::all_of(sizes, [](int64_t size) { return size >= 0; }), "the sizes ", sizes,
                 " of an allocation are negative");
  Buffer buffer(nullptr, type.element, std::move(sizes), lanesOf(type, context.options().vscale));
  place(context, buffer, kind, std::move(location), unwritten(buffer, layOut(buffer, type, false)));
  return buffer;
}

Buffer allocateWith(Context& context, Allocation::Kind kind, Location location, const Type& type,
                    const Tensor& contents, bool spread) {
  const Shape lanes = lanesOf(type, context.options().vscale);
  const Shape& shape = contents.shape();
  verify(contents.type() == type.element && shape.size() >= lanes.size() &&
             std::ranges::equal(std::span(shape).last(lanes.size()), lanes) && compatible(shape, contentShape(type)),
         contents, " cannot be the contents of ", type);
  Buffer buffer(nullptr, type.element, Shape(shape.begin(), shape.end() - std::ssize(lanes)), lanes);
  const int64_t count = layOut(buffer, type, spread);
  if (buffer.offset == 0 && buffer.isPacked()) {
    place(context, buffer, kind, std::move(location), contents);
    return buffer;
  }
  // A constant is written once, here.
  place(context, buffer, kind == Allocation::Kind::constant ? Allocation::Kind::global : kind, std::move(location),
        unwritten(buffer, count));
  const Tensor memref = memrefOf(buffer);
  Access(context, {}, memref).write(contents);
  buffer.allocation->kind = kind;
  buffer.allocation->wasWritten = false;
  buffer.allocation->visits.reset();
  return buffer;
}

void deallocate(Context& context, ir::Op op, const Tensor& memref) {
  const Buffer& buffer = bufferOf(memref);
  Allocation& memory = *buffer.allocation;
  if (memory.kind != Allocation::Kind::heap && memory.kind != Allocation::Kind::argument)
    buffer.refuse("the buffer is freed, but is not on the heap");
  if (memory.freedAt) buffer.refuse("the buffer is freed twice");
  if (auto& schedule = context.state<Schedule>(); schedule.isParallel() && memory.visits != nullptr)
    schedule.visit(buffer, 0, memory.data.size(), op, Schedule::Use::write);
  memory.release(op.location());
}

void markContents(Context& context, const Tensor& memref, Mark mark) {
  if (mark == Mark::defined || memref.elements<Handle>()[0] == nullptr) return;
  const Buffer& buffer = bufferOf(memref);
  Allocation& memory = *buffer.allocation;
  if (memory.freedAt || memory.kind == Allocation::Kind::constant || buffer.isEmpty()) return;
  context.sawUnspecified = true;
  memory.wasWritten = true;
  // A view at an unknown place may lie anywhere.
  const auto [least, most] = buffer.reach();
  const int64_t first = memref.unspecified() ? 0 : std::max<int64_t>(unitsAt(buffer, least).first, 0);
  const int64_t end = std::min(memory.data.size(), memref.unspecified() ? INT64_MAX : unitsAt(buffer, most).second);
  for (int64_t at = first; at < end; ++at)
    memory.setMark(at, std::max(loosened(mark), memory.marks.empty() ? Mark::defined : memory.marks[at]));
}

StackScope::StackScope(Context& context, ir::Op op)
    : stack_(context.state<Stack>().allocations), height_(stack_.size()), op_(op) {}

StackScope::~StackScope() {
  for (; stack_.size() > height_; stack_.pop_back()) {
    if (const std::shared_ptr<Allocation> memory = stack_.back().lock()) memory->release(op_.location());
  }
}

}  // namespace assay
