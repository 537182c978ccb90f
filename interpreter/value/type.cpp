#include "interpreter/value/type.h"

#include <algorithm>
#include <cmath>

#include "interpreter/value/buffer.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

bool shapeConforms(const Shape& shape, const Type& type) {
  if (!type.shape) return true;
  if (shape.size() != type.shape->size()) return false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if ((*type.shape)[axis] != kDynamic && (*type.shape)[axis] != shape[axis]) return false;
    if (axis < type.bounds.size() && type.bounds[axis] != kDynamic && shape[axis] > type.bounds[axis]) return false;
    if (axis < type.multiples.size() && type.multiples[axis] != 0 && shape[axis] % type.multiples[axis] != 0)
      return false;
  }
  return true;
}

// Outside a run, a memref is the tensor of its contents.
bool conformsToMemRef(const Tensor& value, const Type& type) {
  if (value.type() != dtype::buffer)
    return value.type() == type.element && compatible(value.shape(), contentShape(type));
  return value.elements<Handle>()[0] == nullptr || bufferOf(value).hasType(type);
}

bool sameNumbers(const Tensor& a, const Tensor& b) {
  return std::ranges::equal(toVector<double>(a), toVector<double>(b), [](double x, double y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  });
}

// Whether each byte holds no more than an element: its other bits are zeros, or extend an integer's sign.
bool fitsBits(const Tensor& bytes, ElementType element) {
  const Tensor words = bytes.retyped(dtype::i8);
  return std::ranges::all_of(words.elements<int8_t>(), [&](int8_t word) {
    return word >> element.bits() == 0 || (element.is(kSigned) && word >> (element.bits() - 1) == -1);
  });
}

}  // namespace

void appendText(std::string& out, const Type& type) { out += type.text; }

bool conformsInFull(const Tensor& value, const Type& type) {
  if (type.form == Type::Form::any) return true;
  if (type.form == Type::Form::unsupported) unsupported("the type ", type, " is not supported");
  if (type.form == Type::Form::buffer) return conformsToMemRef(value, type);
  if (value.type() == dtype::reference) {
    const Tensor& current = value.object<Variable>("a variable").value;
    return type.form == Type::Form::reference && (!current || conforms(current, type));
  }
  if (value.type() != type.element || !shapeConforms(value.shape(), type)) return false;
  if (type.members.empty()) return true;
  return std::ranges::all_of(value.elements<Handle>(),
                             [&](const Handle& handle) { return handle == nullptr || handle->fits(type.members); });
}

std::string describe(const Tensor& value) {
  if (value.type().storage() != Storage::handle || value.size() == 0 || value.elements<Handle>()[0] == nullptr) {
    return concat(value);
  }
  return value.type().is(kOpaque) ? value.handle()->describe() : concat(value, " (", value.handle()->describe(), ")");
}

Tensor adoptElementType(const Tensor& value, ElementType element) {
  const ElementType given = value.type();
  if (given == element) return value;
  const bool smallFloat = element.storage() == Storage::float8 || element == dtype::bf16;
  if (given == dtype::void8 || given == dtype::void16) {
    if (given.bytes() != element.bytes()) return value;
    if (element.bits() < 8 && !fitsBits(value, element)) return value;
    if (smallFloat) return value.retyped(element);
    return element.is(kInteger) && element.bits() < 8 ? convert(value.retyped(dtype::u8), element) : value;
  }
  const bool holdsStorage = given.is(kInteger) && given.storage() == element.storage() &&
                            given.bits() >= element.bits() &&
                            (element.is(kQuantized | kQint) || element == dtype::index ||
                             (element.is(kInteger) && element.bits() < element.bytes() * 8));
  if (!holdsStorage && !(smallFloat && given == dtype::f32)) return value;
  Tensor adopted = convert(value, element);
  return sameNumbers(value, adopted) ? adopted : value;
}

}  // namespace assay
