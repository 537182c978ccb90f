#include "harness/inputs/values.h"

#include <algorithm>
#include <limits>

#include <llvm/ADT/ArrayRef.h>

#include "interpreter/math/copy.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/wide_integer.h"

namespace assay {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A larger tensor repeats its elements. The period is a prime, so that no two rows are likely to be equal.
constexpr int64_t kPeriod = 65521;

template <class T, class Draw>
Tensor filled(ElementType type, const Shape& shape, Draw draw) {
  Tensor tensor = Tensor::uninitialized(type, shape);
  for (int64_t i = 0; i < std::min(tensor.size(), kPeriod); ++i) {
    const T value = draw();
    convertElements(elementTypeOf<T>(), &value, type, static_cast<std::byte*>(tensor.mutableData()) + i * type.bytes(),
                    1);
  }
  for (int64_t start = kPeriod; start < tensor.size(); start += kPeriod) {
    math::copyRun(tensor, 0, tensor, start, std::min(kPeriod, tensor.size() - start));
  }
  return tensor;
}

double drawReal(ElementType type, Flavor flavor, Random& random) {
  if (flavor == Flavor::tame) return 0.05 + 0.9 * random.unit();
  const double sign = random.chance(0.5) ? 1 : -1;
  if (flavor == Flavor::special && random.chance(0.5)) {
    return sign * random.pick({std::numeric_limits<double>::quiet_NaN(), kInfinity, 0.0, type.largestFinite(),
                               type.smallestNormal()});
  }
  if (flavor == Flavor::ordinary || random.chance(0.2)) return sign * 2 * random.unit();
  return sign * random.pick({0.0, 0.0, 0.5, 1.0, 1.0, 1.5, 2.0, 2.5, 3.0, 6.0, 7.5, 100.0}) + 0.0;
}

int64_t drawInteger(ElementType type, Flavor flavor, Random& random) {
  const bool isQuantized = type.is(kQuantized);
  const int64_t least = isQuantized ? type.quantization().min : type.lowestInteger();
  const int64_t most = isQuantized ? type.quantization().max
                                   : static_cast<int64_t>(std::min<uint64_t>(type.highestInteger(), INT64_MAX));
  const int64_t zero = isQuantized ? type.quantization().zeroPoints[0] : 0;
  if (flavor >= Flavor::hostile && random.chance(0.4)) {
    return random.pick({least, least + 1, most - 1, isQuantized ? most : static_cast<int64_t>(type.highestInteger())});
  }
  const int64_t reach = type.is(kQuantized | kQint) ? (flavor == Flavor::ordinary ? 255 : 2) : 8;
  const bool isTame = flavor == Flavor::tame && !isQuantized;
  const int64_t centre = std::clamp(zero, least, most);
  return random.between(std::max(least, isTame ? 0 : centre - reach), std::min(most, isTame ? 1 : centre + reach));
}

// Any bits at all, or the neighbour of a power of two or of its negative.
llvm::APInt drawWide(int width, Random& random) {
  if (random.chance(0.4)) {
    std::vector<uint64_t> words((width + 63) / 64);
    std::ranges::generate(words, [&] { return random.bits(); });
    return {static_cast<unsigned>(width), words};
  }
  const auto bit = static_cast<unsigned>(random.pick<int64_t>({0, 64, width - 1, random.between(0, width - 1)}));
  const llvm::APInt near = llvm::APInt::getOneBitSet(width, bit) + random.between(0, 2) - 1;
  return random.chance(0.5) ? near : -near;
}

std::string drawString(Flavor flavor, Random& random) {
  if (flavor == Flavor::tame) return std::to_string(random.between(0, 20));
  if (flavor == Flavor::ordinary)
    return random.pick({"a", "tensor", "Hello world", "one,two,three", "the quick brown fox", "12"});
  return random.pick(
      {"", " ", "a", "a", "  two  spaces ", ",", "na\u00EFve \u65E5\u672C", "\xFF", "-0", "1e400", "line\nbreak"});
}

}  // namespace

Tensor drawTensor(ElementType type, const Shape& shape, Flavor flavor, Random& random) {
  if (type.is(kBoolean)) return filled<bool>(type, shape, [&] { return flavor == Flavor::tame || random.chance(0.5); });
  if (type.is(kReal)) return filled<double>(type, shape, [&] { return drawReal(type, flavor, random); });
  if (type.is(kComplex)) {
    return filled<Complex128>(
        type, shape, [&] { return Complex128{drawReal(type, flavor, random), drawReal(type, flavor, random)}; });
  }
  if (isWide(type) && flavor >= Flavor::hostile) {
    Tensor numbers(type, shape);
    for (int64_t i = 0; i < numbers.size(); ++i)
      storeBits(drawWide(type.bits(), random), type, numbers.mutableData(), i);
    return numbers;
  }
  if (!type.is(kString)) return filled<int64_t>(type, shape, [&] { return drawInteger(type, flavor, random); });
  Tensor strings(type, shape);
  for (std::string& element : strings.mutableElements<std::string>()) element = drawString(flavor, random);
  return strings;
}

}  // namespace assay
