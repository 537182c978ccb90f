#include "interpreter/value/tensor.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "interpreter/value/cause.h"
#include "interpreter/value/marks_in_place.h"

void llvm::IntrusiveRefCntPtrInfo<assay::TensorBody>::retain(assay::TensorBody* body) noexcept { ++body->owners; }

void llvm::IntrusiveRefCntPtrInfo<assay::TensorBody>::release(assay::TensorBody* body) noexcept {
  if (--body->owners == 0) delete body;
}

namespace assay {
namespace {

static_assert(sizeof(Handle) == dtype::resourceInfo.bytes);

// A vector that lies across two lines takes twice as long to load or store.
constexpr size_t kCacheLine = 64;
constexpr size_t kLeastAligned = 2048;

std::shared_ptr<void> allocateElements(ElementType type, size_t count, bool zeroed) {
  if (type.storage() == Storage::string) return std::shared_ptr<std::string[]>(new std::string[count]);
  if (type.storage() == Storage::handle) return std::shared_ptr<Handle[]>(new Handle[count]);
  const size_t bytes = std::max<size_t>(count * type.bytes(), 1);
  size_t room = bytes < kLeastAligned ? bytes : bytes + kCacheLine;
  void* memory = zeroed ? std::calloc(room, 1) : std::malloc(room);
  if (memory == nullptr) throw std::bad_alloc();
  std::shared_ptr<void> owner(memory, std::free);
  return {std::move(owner), bytes < kLeastAligned ? memory : std::align(kCacheLine, bytes, memory, room)};
}

// Frees a tensor's marks, and remembers where one of the worst was last seen.
struct WorstMarkAt {
  void operator()(const Mark* marks) const { delete[] marks; }

  int64_t position = 0;
};

std::shared_ptr<const Mark[]> copyOf(std::span<const Mark> marks) {
  const std::shared_ptr<Mark[]> copy(new Mark[marks.size()], WorstMarkAt());
  std::ranges::copy(marks, copy.get());
  return copy;
}

// The search goes on from where it last ended, so overwriting all marks one by one passes each about once.
bool stillHolds(const TensorBody& body, Mark worst) {
  int64_t& position = std::get_deleter<WorstMarkAt>(body.marks)->position;
  for (int64_t passed = 0; passed < body.size; ++passed, position = (position + 1) % body.size) {
    if (body.marks[position] == worst) return true;
  }
  return false;
}

void checkRank(const Shape& shape) {
  if (std::ssize(shape) > tensorLimits().rank) {
    throwError(ErrorKind::limit,
               {"rank ", shape.size(), " exceeds the limit of ", tensorLimits().rank, " (--max-rank)"});
  }
}

int64_t checkedCount(ElementType type, const Shape& shape) {
  checkRank(shape);
  const int64_t count = elementCount(shape);
  if (count > mostTensorBytes() / type.bytes()) {
    throwError(ErrorKind::limit, Cause::tensorBytes,
               {tensorTypeText(shape, type.name()), " exceeds the limit of ", mostTensorBytes(),
                " bytes for one tensor (--max-tensor-bytes)"});
  }
  return count;
}

}  // namespace

TensorLimits& tensorLimits() {
  static TensorLimits limits;
  return limits;
}

int64_t& tensorBytesOfRun() {
  thread_local int64_t bytes = INT64_MAX;
  return bytes;
}

int64_t mostTensorBytes() { return std::min(tensorLimits().bytes, tensorBytesOfRun()); }

const Shape Tensor::kScalarShape;

Tensor::Tensor(ElementType type, Shape shape) : type_(type) { allocate(std::move(shape), true); }

Tensor Tensor::uninitialized(ElementType type, Shape shape) {
  Tensor tensor;
  tensor.type_ = type;
  tensor.allocate(std::move(shape), false);
  return tensor;
}

Tensor Tensor::viewing(ElementType type, Shape shape, std::shared_ptr<void> elements) {
  Tensor tensor;
  tensor.type_ = type;
  const int64_t count = checkedCount(type, shape);
  if (shape.empty() && fitsInline(type)) {
    std::memcpy(tensor.scalar_.data(), elements.get(), type.bytes());
  } else {
    tensor.body_ = new TensorBody{std::move(shape), count, std::move(elements)};
  }
  return tensor;
}

Tensor Tensor::holding(ElementType type, Handle object) {
  Tensor tensor(type);
  tensor.mutableElements<Handle>()[0] = std::move(object);
  return tensor;
}

void Tensor::allocate(Shape shape, bool zeroed) {
  if (shape.empty() && fitsInline(type_)) return;
  const int64_t count = checkedCount(type_, shape);
  body_ = new TensorBody{std::move(shape), count, allocateElements(type_, count, zeroed)};
}

void* Tensor::unshare() {
  if (!ownsElements()) {
    const auto shared = body_;
    body_ = new TensorBody{shared->shape, shared->size, allocateElements(type_, shared->size, false), shared->marks};
    const void* from = shared->data.get();
    void* to = body_->data.get();
    if (type_.isPlain()) {
      std::memcpy(to, from, byteSize());
    } else if (type_.storage() == Storage::string) {
      std::copy_n(static_cast<const std::string*>(from), size(), static_cast<std::string*>(to));
    } else {
      std::copy_n(static_cast<const Handle*>(from), size(), static_cast<Handle*>(to));
    }
  }
  return body_->data.get();
}

int64_t Tensor::dim(int64_t axis) const {
  require(axis >= -rank() && axis < rank(), *this, " has no axis ", axis);
  return shape()[axis < 0 ? axis + rank() : axis];
}

Tensor Tensor::reshaped(Shape shape) const {
  require(elementCount(shape) == size(), "cannot reshape ", *this, " to ", shape);
  if (shape == this->shape()) return *this;
  checkRank(shape);
  Tensor result;
  if (type_.isPlain() && size() == 1) {
    result = uninitialized(type_, std::move(shape));
    std::memcpy(result.mutableData(), data(), byteSize());
  } else {
    result.type_ = type_;
    result.body_ = new TensorBody{std::move(shape), size(), body_->data, body_->marks};
  }
  result.worstMark_ = worstMark_;
  return result;
}

Tensor Tensor::retyped(ElementType type) const {
  const bool bothPlain = type.isPlain() && type_.isPlain() && type.bytes() == type_.bytes();
  verify(*this && (bothPlain || type.storage() == type_.storage()), "cannot read ", *this, " as ", type);
  Tensor result = *this;
  result.type_ = type;
  return result;
}

const Handle& Tensor::handle() const {
  const std::span<const Handle> handles = elements<Handle>();
  require(!handles.empty() && handles[0] != nullptr, *this, " holds no object");
  return handles[0];
}

bool Tensor::ownsObject() const { return handle().use_count() == 1 && ownsElements(); }

void Tensor::setMarks(Mark all) {
  worstMark_ = all;
  if (body_ && body_->marks) body_ = new TensorBody{shape(), size(), body_->data};
}

void Tensor::setMarks(std::span<const Mark> each) {
  verify(std::ssize(each) == size(), *this, " cannot take ", counted(each.size(), "mark"));
  if (each.empty()) return setMarks(Mark::defined);
  if (body_ && each.data() == body_->marks.get() && stillHolds(*body_, worstMark_)) return;
  const auto [least, worst] = std::ranges::minmax(each);
  if (least == worst) return setMarks(worst);
  body_ = new TensorBody{shape(), size(), body_->data, copyOf(each)};
  worstMark_ = worst;
}

template <>
std::span<Mark> Tensor::mutableElements<Mark>() & {
  if (body_->owners > 1 || body_->marks.use_count() != 1)
    body_ = new TensorBody{shape(), size(), body_->data, copyOf(marksOf(*this))};
  return {const_cast<Mark*>(body_->marks.get()), static_cast<size_t>(size())};
}

void rewriteMarks(Tensor& x, Mark worst, llvm::function_ref<void(std::span<Mark>)> write) {
  if (coversShape(x.worstMark()) && worst <= x.worstMark()) return;
  std::vector<Mark> copy;
  const bool needsCopy = x.size() <= 1 || worst > x.worstMark();
  const std::span<Mark> marks = needsCopy ? copy = marksOf(x) : x.mutableElements<Mark>();
  write(marks);
  x.setMarks(marks);
}

void Tensor::markUnspecified() { setMarks(Mark::free); }

void Tensor::refuseStorage(ElementType wanted) const {
  invalid("expected ", wanted == dtype::object ? "a handle" : concat("elements of type ", wanted), ", got ", *this);
}

void appendText(std::string& out, const Tensor& tensor) {
  const bool bare = tensor.type().is(kOpaque) && tensor.rank() == 0;
  out += bare ? std::string(tensor.type().name()) : tensorTypeText(tensor.shape(), tensor.type().name());
}

}  // namespace assay
