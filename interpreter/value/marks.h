// What a specification leaves open about an element, and the calls that set it. docs/design/marks.md has the rules.
#pragma once

#include <algorithm>
#include <vector>

#include "interpreter/value/tensor.h"

namespace assay {

// From the least open to the most. An element that depends on several has the greatest of their marks.
enum class Mark : uint8_t {
  defined,
  traced,       // it depends on an element that a Perturber marked so; nothing is open, and the run goes on as ever
  tracedShape,  // so does the tensor's shape
  free,         // any value is right
  poison,       // the same, and a branch on it or its use as an index is undefined behaviour
  shapeless,    // any value is right, and any shape of the declared type
};

// Tensor::unspecified is true of a traced element too, and these are not.
inline bool isOpen(Mark mark) { return mark >= Mark::free; }
inline bool isOpen(const Tensor& x) { return isOpen(x.worstMark()); }

inline bool coversShape(Mark mark) { return mark == Mark::tracedShape || mark == Mark::shapeless; }
// The mark of what may depend on such an element, though it need not: poison would claim too much there.
Mark loosened(Mark mark);
// The mark of a tensor whose shape may depend on such an element.
Mark withShape(Mark mark);

// One for each element.
std::vector<Mark> marksOf(const Tensor& x);
// The marks as the elements of a tensor of the same shape, so that any loop which moves elements can move them.
Tensor maskOf(const Tensor& x);
Tensor withoutMarks(Tensor x);
// Gives `to` the marks of as many elements of `from`, from a row-major position on.
void copyMarks(const Tensor& from, Tensor& to, int64_t first = 0);
// Gives `whole` the marks of the parts that it is made of, one after another. An absent part stands for `gap` elements.
void joinMarks(std::span<const Tensor> parts, Tensor& whole, int64_t gap = 0);

// These keep an element's mark where that is the greater.
void addMark(Tensor& x, Mark all);
void addMark(std::span<Tensor> values, Mark all);
void addMarks(Tensor& x, std::span<const Mark> each);
void addMask(Tensor& x, const Tensor& mask);
// `suits` is asked of each row-major position.
template <class Predicate>
void markWhere(Tensor& x, Mark mark, const Predicate& suits) {
  std::vector<Mark> marks;
  for (int64_t at = 0; at < x.size(); ++at) {
    if (!suits(at)) continue;
    marks.resize(x.size());
    marks[at] = mark;
  }
  if (!marks.empty()) addMarks(x, marks);
}

// Gathers the marks of a tensor that is written one element at a time, and allocates only if there are any.
class MarkBuffer {
 public:
  explicit MarkBuffer(int64_t size) : size_(size) {}
  explicit MarkBuffer(const Tensor& x) : size_(x.size()), marks_(x.unspecified() ? marksOf(x) : std::vector<Mark>()) {}

  bool isClear() const { return marks_.empty(); }
  Mark at(int64_t position) const { return marks_.empty() ? Mark::defined : marks_[position]; }
  void set(int64_t position, Mark mark) {
    if (marks_.empty() && mark == Mark::defined) return;
    marks_.resize(size_);
    marks_[position] = mark;
  }
  void add(int64_t position, Mark mark) { set(position, std::max(at(position), mark)); }
  // Replaces the tensor's marks.
  void moveTo(Tensor& x) const { marks_.empty() ? x.setMarks(Mark::defined) : x.setMarks(marks_); }

 private:
  int64_t size_;
  std::vector<Mark> marks_;
};

Mark worstMarkOf(std::span<const Tensor> values);
// The same of one value and of all that it holds, as a tuple, a list or a variable does.
Mark worstMarkWithin(const Tensor& value);

// The program does what its specification gives no meaning.
template <class... Pieces>
[[noreturn]] void undefined(const Pieces&... message) {
  throwError(ErrorKind::undefined, {"undefined behaviour: ", Piece(message)...});
}

template <class... Pieces>
void requireDefined(bool condition, const Pieces&... message) {
  if (!condition) undefined(message...);
}

}  // namespace assay
