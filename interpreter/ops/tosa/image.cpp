// Resizing and Fourier transforms.
#include <algorithm>
#include <bit>

#include "interpreter/ir/terms.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/fft.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"
#include "interpreter/ops/tosa/definition.h"
#include "interpreter/ops/upstream/words.h"

namespace assay::tosa {
namespace {

constexpr int64_t kImageLimit = 16384;

// For each position of a resized axis, the two inputs around it and how far it is from the first, in 1 / unit.
struct Samples {
  Samples(int64_t length, int64_t numerator, int64_t denominator, int64_t offset, int64_t border, std::string_view axis)
      : unit(numerator) {
    require(unit > 0 && unit <= 2048 && denominator > 0 && denominator < 16 * unit, "the scale ", unit, " / ",
            denominator, " along ", axis, " must be over 1 / 16, with a numerator from 1 to 2048");
    require(offset >= -unit && offset < 16 * unit, "the offset ", offset, " along ", axis, " is out of range");
    require(border >= -16 * unit && border < unit, "the border ", border, " along ", axis, " is out of range");
    const int64_t count = exactSteps((length - 1) * unit - offset + border, denominator, axis);
    require(std::max(length, count) < kImageLimit, "an image must have under ", kImageLimit, " pixels along ", axis);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t position = i * denominator + offset;
      const int64_t before = math::floorQuotient(position, unit);
      sides[0].push_back(std::max<int64_t>(before, 0));
      sides[1].push_back(std::min(before + 1, length - 1));
      fractions.push_back(position - before * unit);
    }
  }

  Ints nearest() const {
    Ints indices;
    for (size_t i = 0; i < fractions.size(); ++i) indices.push_back(sides[2 * fractions[i] >= unit ? 1 : 0][i]);
    return indices;
  }

  // Integers are not divided by the unit.
  template <class T>
  T weight(size_t side, int64_t position) const {
    const T whole = Real<T> ? 1 : static_cast<T>(unit);
    const T fraction = static_cast<T>(fractions[position]) / (Real<T> ? static_cast<T>(unit) : 1);
    return side == 0 ? whole - fraction : fraction;
  }

  int64_t unit;
  std::array<Ints, 2> sides;
  Ints fractions;
};

Tensor pixelsAt(const Tensor& x, const Ints& rows, const Ints& columns) {
  return math::takeAlong(math::takeAlong(x, 1, rows), 2, columns);
}

template <class T>
Tensor bilinear(const Tensor& x, const Samples& rows, const Samples& columns, ElementType type) {
  const Shape shape{x.dim(0), std::ssize(rows.fractions), std::ssize(columns.fractions), x.dim(3)};
  Tensor sums(elementTypeOf<T>(), shape);
  const std::span<T> out = sums.mutableElements<T>();
  for (size_t corner = 0; corner < 4; ++corner) {
    const std::vector<T> values = toVector<T>(pixelsAt(x, rows.sides[corner / 2], columns.sides[corner % 2]));
    for (int64_t at = 0; at < sums.size(); ++at) {
      const int64_t pixel = at / shape[3];
      const T term = values[at] * rows.weight<T>(corner / 2, pixel / shape[2] % shape[1]) *
                     columns.weight<T>(corner % 2, pixel % shape[2]);
      out[at] = corner == 0 ? term : out[at] + term;
    }
  }
  return convert(sums, type);
}

Kernel resize(OpView& op) {
  return [isBilinear = upstream::hasFlag(op, "mode", "BILINEAR"), type = storedResult(op)](
             const Tensor& x, const Ints& scale, const Ints& offset, const Ints& border) {
    math::requireRank(x, 4, "the input");
    const Samples rows(x.dim(1), scale.at(0), scale.at(1), offset.at(0), border.at(0), "y");
    const Samples columns(x.dim(2), scale.at(2), scale.at(3), offset.at(1), border.at(1), "x");
    if (!isBilinear) return convert(pixelsAt(x, rows.nearest(), columns.nearest()), type);
    if (!type.is(kReal)) return bilinear<int64_t>(x, rows, columns, type);
    return type == dtype::f64 ? bilinear<double>(x, rows, columns, type) : bilinear<float>(x, rows, columns, type);
  };
}

OpFacts resizeFacts(ir::Op op) {
  const bool isBilinear = std::ranges::count(ir::bodyOf(op.attribute("mode")), "BILINEAR", &ir::Term::text) > 0;
  return isBilinear ? OpFacts(Accuracy::tensor) : moves({0});
}

void requireTransformable(const Tensor& x) {
  math::requireRank(x, 3, "the input");
  require(std::has_single_bit<uint64_t>(x.dim(1)) && std::has_single_bit<uint64_t>(x.dim(2)),
          "the height and width of ", x, " must be powers of two");
}

Tensors partsOf(const Tensor& z, double factor, ElementType type) {
  return {convert(math::Elementwise::unary([=](Complex auto x) { return x.real() * factor; })(z), type),
          convert(math::Elementwise::unary([=](Complex auto x) { return x.imag() * factor; })(z), type)};
}

// The inverse does not divide by the size.
Kernel fft(OpView& op) {
  op.ignore({"local_bound"});
  return [isInverse = op.attr<bool>("inverse")](const Tensor& real, const Tensor& imaginary) {
    requireTransformable(real);
    math::requireSameShape(real, imaginary);
    const Tensor z = math::Elementwise::binary([](Real auto x, Real auto y) { return Complex128(x, y); })(
        convert(real, dtype::f64), convert(imaginary, dtype::f64));
    if (!isInverse) return partsOf(math::fft(z, 2), 1, real.type());
    return partsOf(math::inverseFft(z, 2), static_cast<double>(real.dim(1) * real.dim(2)), real.type());
  };
}

Kernel realFft(OpView& op) {
  op.ignore({"local_bound"});
  return [](const Tensor& x) {
    requireTransformable(x);
    return partsOf(math::realFft(convert(x, dtype::f64), {x.dim(1), x.dim(2)}, dtype::c128), 1, x.type());
  };
}

}  // namespace
}  // namespace assay::tosa

namespace assay {

void addTosaImage(Registry& ops) {
  using namespace tosa;
  const OpFacts transforms = alongLast(2, OperandSet::all) | Fact::orderFree | Accuracy::tensor;
  add(ops, "fft2d", kReal, fft, transforms);
  add(ops, "resize", kNumbers, resize, refinedBy(resizeFacts));
  add(ops, "rfft2d", kReal, realFft, transforms);
}

}  // namespace assay
