#include "interpreter/math/signalling.h"

#include <cmath>
#include <cstring>

#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

constexpr int kFractionBits = 23;
constexpr uint32_t kFraction = (1U << kFractionBits) - 1;
constexpr uint32_t kInfinity = 0x7F800000;

uint32_t wordAt(const void* elements, size_t position, int bytes) {
  uint32_t word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(elements) + position * bytes, bytes);
  return word;
}

void setWord(void* elements, size_t position, int bytes, uint32_t word) {
  std::memcpy(static_cast<std::byte*>(elements) + position * bytes, &word, bytes);
}

// Calls `visit` with the position of each NaN, if the type's NaNs have payloads: those of a type with infinities do.
template <class Visitor>
void forEachNaN(ElementType type, const void* wide, size_t count, Visitor visit) {
  const auto isNaN = [&](size_t i) { return (wordAt(wide, i, 4) & INT32_MAX) > kInfinity; };
  bool any = false;
  for (size_t i = 0; i < count; ++i) any |= isNaN(i);
  if (!any || !std::isinf(elementAt<float>(fromScalar(type, INFINITY), 0))) return;
  for (size_t i = 0; i < count; ++i) {
    if (isNaN(i)) visit(i);
  }
}

}  // namespace

void keepSignallingWidened(ElementType type, const void* narrow, void* wide, size_t count) {
  forEachNaN(type, wide, count, [&](size_t i) {
    const uint32_t payload = wordAt(narrow, i, type.bytes()) << (kFractionBits + 1 - type.precision()) & kFraction;
    setWord(wide, i, 4, (wordAt(wide, i, 4) & ~kFraction) | payload);
  });
}

void keepSignallingNarrowed(ElementType type, const void* wide, void* narrow, size_t count) {
  forEachNaN(type, wide, count, [&](size_t i) {
    const int lost = kFractionBits + 1 - type.precision();
    const uint32_t payload = (wordAt(wide, i, 4) & kFraction) >> lost;
    if (payload != 0)
      setWord(narrow, i, type.bytes(), (wordAt(narrow, i, type.bytes()) & ~(kFraction >> lost)) | payload);
  });
}

}  // namespace assay::math
