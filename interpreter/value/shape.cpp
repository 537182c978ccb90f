#include "interpreter/value/shape.h"

#include <algorithm>

#include "interpreter/value/error.h"

namespace assay {
namespace {

std::string dimensionText(int64_t dimension) { return dimension == kDynamic ? "?" : std::to_string(dimension); }

}  // namespace

int64_t checkedAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throwError(ErrorKind::limit, {"the size ", a, " + ", b, " exceeds 64 bits"});
  return sum;
}

int64_t checkedMultiply(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    throwError(ErrorKind::limit, {"the size ", a, " * ", b, " exceeds 64 bits"});
  }
  return product;
}

int64_t elementCount(std::span<const int64_t> shape) {
  int64_t count = 1;
  bool empty = false;
  for (const int64_t dimension : shape) {
    require(dimension >= 0, "shape ", shape, " has a negative dimension");
    empty = empty || dimension == 0;
    // Zeros are left out, so that the strides of an empty tensor cannot overflow either.
    count = checkedMultiply(count, std::max<int64_t>(dimension, 1));
  }
  return empty ? 0 : count;
}

bool isStatic(const PartialShape& shape) { return shape && std::ranges::find(*shape, kDynamic) == shape->end(); }

bool compatible(const PartialShape& a, const PartialShape& b) {
  return !a || !b ||
         std::ranges::equal(*a, *b, [](int64_t x, int64_t y) { return x == y || x == kDynamic || y == kDynamic; });
}

std::string shapeText(const PartialShape& shape) {
  if (!shape) return "[*]";
  std::string out;
  for (const int64_t dimension : *shape) out += (out.empty() ? "" : ", ") + dimensionText(dimension);
  return "[" + out + "]";
}

std::string tensorTypeText(const PartialShape& shape, std::string_view element) {
  std::string dimensions = shape ? "" : "*x";
  for (const int64_t dimension : shape.value_or(Shape{})) dimensions += dimensionText(dimension) + "x";
  return concat("tensor<", dimensions, element, ">");
}

}  // namespace assay
