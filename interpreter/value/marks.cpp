#include "interpreter/value/marks.h"

#include "interpreter/value/objects.h"
#include "interpreter/value/tensor_list.h"

namespace assay {
namespace {

std::span<const Tensor> heldBy(const Object& object) {
  if (const auto* tuple = dynamic_cast<const Tuple*>(&object)) return tuple->members;
  if (const auto* variable = dynamic_cast<const Variable*>(&object)) return {&variable->value, 1};
  const auto* list = dynamic_cast<const TensorList*>(&object);
  return list != nullptr ? list->items() : std::span<const Tensor>();
}

}  // namespace

Mark loosened(Mark mark) { return isOpen(mark) ? Mark::free : std::min(mark, Mark::traced); }

Mark withShape(Mark mark) { return isOpen(mark) ? Mark::shapeless : mark == Mark::defined ? mark : Mark::tracedShape; }

std::vector<Mark> marksOf(const Tensor& x) {
  std::vector<Mark> marks(x.size());
  if (!x.unspecified()) return marks;
  for (int64_t at = 0; at < x.size(); ++at) marks[at] = x.markAt(at);
  return marks;
}

Tensor maskOf(const Tensor& x) {
  Tensor mask(dtype::u8, x.shape());
  if (!x.unspecified()) return mask;
  for (int64_t at = 0; uint8_t& mark : mask.mutableElements<uint8_t>()) mark = static_cast<uint8_t>(x.markAt(at++));
  return mask;
}

Tensor withoutMarks(Tensor x) {
  x.setMarks(Mark::defined);
  return x;
}

void copyMarks(const Tensor& from, Tensor& to, int64_t first) {
  if (!from.unspecified()) return;
  if (to.size() == 1 || coversShape(from.worstMark()))
    return to.setMarks(to.size() == 1 ? from.markAt(first) : from.worstMark());
  std::vector<Mark> marks(to.size());
  for (Mark& mark : marks) mark = from.markAt(first++);
  to.setMarks(marks);
}

void joinMarks(std::span<const Tensor> parts, Tensor& whole, int64_t gap) {
  const Mark worst = worstMarkOf(parts);
  if (worst == Mark::defined) return;
  if (coversShape(worst)) return whole.setMarks(worst);
  std::vector<Mark> marks;
  for (const Tensor& part : parts) {
    std::ranges::copy(part ? marksOf(part) : std::vector<Mark>(gap), std::back_inserter(marks));
  }
  whole.setMarks(marks);
}

// A tensor without elements keeps only a mark on its shape.
void addMark(Tensor& x, Mark all) {
  if (all == Mark::defined || !x || (x.size() == 0 && !coversShape(all))) return;
  if (all >= x.worstMark()) return x.setMarks(all);
  if (x.size() > 0) addMarks(x, std::vector(x.size(), all));
}

void addMark(std::span<Tensor> values, Mark all) {
  for (Tensor& value : values) addMark(value, all);
}

void addMarks(Tensor& x, std::span<const Mark> each) {
  if (x.size() == 0) return;
  if (!x.unspecified() || std::ssize(each) != x.size()) return x.setMarks(each);
  std::vector<Mark> marks = marksOf(x);
  std::ranges::transform(marks, each, marks.begin(), std::ranges::max);
  x.setMarks(marks);
}

void addMask(Tensor& x, const Tensor& mask) {
  std::vector<Mark> marks(mask.size());
  std::ranges::transform(mask.elements<uint8_t>(), marks.begin(), [](uint8_t mark) { return static_cast<Mark>(mark); });
  addMarks(x, marks);
}

Mark worstMarkOf(std::span<const Tensor> values) {
  Mark worst = Mark::defined;
  for (const Tensor& value : values) worst = std::max(worst, value.worstMark());
  return worst;
}

Mark worstMarkWithin(const Tensor& value) {
  Mark worst = value.worstMark();
  if (!value || value.type().storage() != Storage::handle) return worst;
  for (const Handle& object : value.elements<Handle>()) {
    if (object == nullptr) continue;
    if (object->unspecified) worst = std::max(worst, Mark::free);
    for (const Tensor& held : heldBy(*object)) worst = std::max(worst, worstMarkWithin(held));
  }
  return worst;
}

}  // namespace assay
