#include "interpreter/math/copy.h"

#include <algorithm>
#include <numeric>

#include "interpreter/math/axes.h"
#include "interpreter/value/string_bytes.h"

namespace assay::math {
namespace {

// An element of any plain type that is as wide as a Word.
template <class Word>
struct [[gnu::may_alias, gnu::packed]] Bits {
  Word word;
};

// Calls `visit` with pointers to both tensors' elements, typed so that assignment copies one.
template <class Visitor>
void withElements(const Tensor& source, Tensor& target, Visitor visit) {
  verifySameType(source, target);
  const auto as = [&]<class T>() {
    T* out = static_cast<T*>(target.mutableData());
    visit(static_cast<const T*>(source.data()), out);
  };
  if (source.type().storage() == Storage::string) return as.template operator()<std::string>();
  if (source.type().storage() == Storage::handle) return as.template operator()<Handle>();
  switch (source.type().bytes()) {
    case 1:
      return as.template operator()<Bits<uint8_t>>();
    case 2:
      return as.template operator()<Bits<uint16_t>>();
    case 4:
      return as.template operator()<Bits<uint32_t>>();
    case 8:
      return as.template operator()<Bits<uint64_t>>();
    default:
      return as.template operator()<Bits<__uint128_t>>();
  }
}

void checkRun(const Tensor& tensor, int64_t start, int64_t count) {
  if (start < 0 || count < 0 || count > tensor.size() - start) {
    throwError(ErrorKind::internal, {"internal fault in assay: ", count, " elements from ", start, " leave ", tensor});
  }
}

void checkReach(const Tensor& tensor, const Layout& layout, const Shape& shape) {
  int64_t lowest = layout.offset;
  int64_t highest = layout.offset;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t reach = checkedMultiply(layout.strides.at(axis), shape[axis] - 1);
    int64_t& end = reach < 0 ? lowest : highest;
    end = checkedAdd(end, reach);
  }
  checkRun(tensor, lowest, highest - lowest + 1);
}

// A stride of zero repeats strings, so they are measured before they are copied.
void checkStringsRead(const Tensor& source, const Layout& from, const Shape& shape) {
  size_t bytes = 0;
  forEachIndex(shape, [&](const Ints& index) {
    bytes += stringBytes(source, std::inner_product(index.begin(), index.end(), from.strides.begin(), from.offset), 1);
  });
  checkStringBytes(bytes);
}

// In squares, so that the lines which one side crosses are still cached when their next elements are due.
template <class T>
void transposeSquares(Loop rows, Loop columns, const T* in, T* out) {
  constexpr int64_t kSide = 16;
  for (int64_t top = 0; top < rows.length; top += kSide) {
    for (int64_t left = 0; left < columns.length; left += kSide) {
      const int64_t right = std::min(left + kSide, columns.length);
      for (int64_t i = top; i < std::min(top + kSide, rows.length); ++i) {
        for (int64_t j = left; j < right; ++j) out[i * rows.toStride + j] = in[i + j * columns.fromStride];
      }
    }
  }
}

template <class T>
void runLoops(std::span<const Loop> loops, const T* in, T* out) {
  const auto [length, fromStride, toStride] = loops.front();
  if (loops.size() == 2 && fromStride == 1 && loops[1].fromStride > 1 && loops[1].toStride == 1) {
    transposeSquares(loops[0], loops[1], in, out);
  } else if (loops.size() > 1) {
    for (int64_t i = 0; i < length; ++i) runLoops(loops.subspan(1), in + i * fromStride, out + i * toStride);
  } else if (fromStride == 1 && toStride == 1) {
    std::copy_n(in, length, out);
  } else if (fromStride == 0 && toStride == 1) {
    std::fill_n(out, length, T(*in));
  } else {
    for (int64_t i = 0; i < length; ++i) out[i * toStride] = in[i * fromStride];
  }
}

// Plain elements are chosen without a branch, which a random condition would make slow.
template <class T>
void choose(std::span<const bool> chosen, const T* onTrue, const T* onFalse, T* __restrict out) {
  for (size_t i = 0; i < chosen.size(); ++i) {
    if constexpr (std::is_trivial_v<T>) {
      const auto mask = -static_cast<decltype(T::word)>(chosen[i]);
      out[i].word = (onTrue[i].word & mask) | (onFalse[i].word & ~mask);
    } else {
      out[i] = chosen[i] ? onTrue[i] : onFalse[i];
    }
  }
}

}  // namespace

std::vector<Loop> mergedLoops(const Layout& from, const Layout& to, const Shape& shape) {
  std::vector<Loop> loops;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Loop loop{shape[axis], from.strides[axis], to.strides[axis]};
    if (loop.length == 1) continue;
    if (!loops.empty() && loops.back().fromStride == loop.fromStride * loop.length &&
        loops.back().toStride == loop.toStride * loop.length) {
      loops.back() = {loops.back().length * loop.length, loop.fromStride, loop.toStride};
    } else {
      loops.push_back(loop);
    }
  }
  if (loops.empty()) loops.push_back({1, 1, 1});
  return loops;
}

void copyStrided(const Tensor& source, const Layout& from, Tensor& target, const Layout& to, const Shape& shape) {
  verifySameType(source, target);
  if (elementCount(shape) == 0) return;
  checkReach(source, from, shape);
  checkReach(target, to, shape);
  if (source.type() == dtype::string) checkStringsRead(source, from, shape);
  const std::vector<Loop> loops = mergedLoops(from, to, shape);
  withElements(source, target, [&](const auto* in, auto* out) { runLoops(loops, in + from.offset, out + to.offset); });
}

Tensor readStrided(const Tensor& source, const Layout& from, const Shape& shape) {
  Tensor result = Tensor::uninitialized(source.type(), shape);
  copyStrided(source, from, result, {0, stridesOf(shape)}, shape);
  return result;
}

void copyRun(const Tensor& source, int64_t from, Tensor& target, int64_t to, int64_t count) {
  checkRun(source, from, count);
  checkRun(target, to, count);
  withElements(source, target, [&](const auto* in, auto* out) { std::copy_n(in + from, count, out + to); });
  if (target.type() == dtype::string) noteStringsWritten(target, to, count);
}

Tensor takeRuns(const Tensor& source, std::span<const int64_t> positions, int64_t length, Shape shape) {
  Tensor result = Tensor::uninitialized(source.type(), std::move(shape));
  require(result.size() == std::ssize(positions) * length, positions.size(), " runs of ", length, " cannot fill ",
          result);
  if (length == 0) return result;
  if (source.type() == dtype::string) {
    for (size_t i = 0; i < positions.size(); ++i)
      copyRun(source, positions[i], result, static_cast<int64_t>(i) * length, length);
    return result;
  }
  withElements(source, result, [&](const auto* in, auto* out) {
    for (const int64_t position : positions) {
      checkRun(source, position, length);
      out = std::copy_n(in + position, length, out);
    }
  });
  return result;
}

Tensor takeElement(const Tensor& source, int64_t position) {
  Tensor result(source.type());
  copyRun(source, position, result, 0, 1);
  return result;
}

Tensor select(const Tensor& condition, const Tensor& onTrue, const Tensor& onFalse) {
  verifySameType(onTrue, onFalse);
  requireSameShape(onTrue, onFalse);
  const std::span<const bool> chosen = condition.elements<bool>();
  if (condition.rank() == 0) return chosen[0] ? onTrue : onFalse;
  requireSameShape(condition, onTrue);
  Tensor result = Tensor::uninitialized(onTrue.type(), onTrue.shape());
  withElements(onTrue, result,
               [&]<class T>(const T* in, T* out) { choose(chosen, in, static_cast<const T*>(onFalse.data()), out); });
  return result;
}

}  // namespace assay::math
