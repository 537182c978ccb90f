// Reductions over listed axes, which may repeat or count from the end, and ops that search along one.
#include <bit>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/math/sort.h"
#include "interpreter/ops/tfl/operands.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {
namespace {

// A tensor as one row for each element of its reduction. TFLite folds a row in order, in the element type.
class Rows {
 public:
  Rows(const Tensor& x, const Tensor& listed, bool keepsRank) {
    Ints axes = x.rank() == 0 ? Ints() : integers(listed);
    for (int64_t& axis : axes) axis = math::wrapAxis(axis, x.rank());
    std::ranges::sort(axes);
    axes.erase(std::ranges::unique(axes).begin(), axes.end());
    Ints order = math::otherAxes(axes, x.rank());
    shape_ = keepsRank ? math::keptShape(x.shape(), axes) : math::pick(x.shape(), order);
    length_ = elementCount(math::pick(x.shape(), axes));
    order.insert(order.end(), axes.begin(), axes.end());
    values_ = math::transpose(x, order);
  }

  int64_t length() const { return length_; }
  ElementType type() const { return values_.type(); }

  // `fold` takes a span of T.
  template <class T, class Fold>
  Tensor map(ElementType result, Fold fold) const {
    const std::vector<T> values = toVector<T>(values_);
    Tensor folded(elementTypeOf<T>(), shape_);
    for (int64_t start = 0; T& value : folded.mutableElements<T>()) {
      value = static_cast<T>(fold(std::span(values).subspan(start, length_)));
      start += length_;
    }
    return convert(folded, result);
  }

 private:
  Tensor values_;
  Shape shape_;
  int64_t length_;
};

template <class Reduce>
Kernel reducing(OpView& op, Reduce reduce) {
  return [reduce, keepsRank = op.attr("keep_dims", false)](const Tensor& x, const Tensor& axes) {
    return reduce(Rows(x, axes, keepsRank));
  };
}

// `fold` takes a span of the compute type, and the element type.
template <TypeSet Types = kInteger | kReal, class Fold>
Kernel plain(OpView& op, Fold fold) {
  return reducing(op, [fold](const Rows& rows) {
    return withComputeType<Types>(rows.type(), [&]<class T>() {
      return rows.map<T>(rows.type(), [&](std::span<const T> row) { return fold(row, rows.type()); });
    });
  });
}

template <class T>
T total(std::span<const T> row) {
  T sum = 0;
  for (const T x : row) sum += x;
  return sum;
}

// The centered sum times one multiplier, into which a mean's division is folded.
Kernel rescaledSum(OpView& op, bool averages) {
  const Affine input = operandAffine(op);
  const Affine result = resultAffine(op);
  const Multiplier ratio = Multiplier::of(double{input.scale} / result.scale);
  return reducing(op, [=](const Rows& rows) {
    return rows.map<int64_t>(result.type, [&](std::span<const int64_t> row) {
      if (row.empty()) return 0;
      const int64_t count = averages ? rows.length() : 1;
      const int shift = std::min({63 - std::countl_zero(static_cast<uint64_t>(count)), 32, 31 + ratio.exponent});
      const Multiplier factor{static_cast<int32_t>((int64_t{ratio.significand} << shift) / count),
                              ratio.exponent - shift};
      return result.stored(factor(static_cast<int32_t>(total(row) - input.zeroPoint * rows.length())));
    });
  });
}

Kernel mean(OpView& op) {
  if (!isQuantized(op)) {
    return plain(op, []<class T>(std::span<const T> row, ElementType /*type*/) {
      return Integer<T> && row.empty() ? T{0} : total(row) / static_cast<T>(row.size());
    });
  }
  expectStorage(op, 1, {dtype::i8, dtype::u8, dtype::i16});
  return rescaledSum(op, true);
}

Kernel sum(OpView& op) {
  // Sums in int16 are never rescaled, and wrap.
  const ElementType type = op.operandType(0).element;
  if (!isQuantized(op) || (isStoredAs(type, {dtype::i16}) && type == op.resultType().element)) {
    return onStorage(op, plain(op, [](auto row, ElementType /*type*/) { return total(row); }));
  }
  expectStorage(op, 1, {dtype::i8, dtype::u8});
  const Affine input = operandAffine(op);
  const Affine result = resultAffine(op);
  if (input.min == 0) return rescaledSum(op, false);
  // The reference kernel reads signed values as unsigned, so this follows the optimized one, which rescales in floats.
  return reducing(op, [input, result, ratio = input.scale / result.scale](const Rows& rows) {
    const float offset = static_cast<float>(-input.zeroPoint) * ratio * static_cast<float>(rows.length());
    return rows.map<int64_t>(result.type, [&](std::span<const int64_t> row) {
      return row.empty() ? 0 : result.stored(std::llround(std::fma(static_cast<float>(total(row)), ratio, offset)));
    });
  });
}

Kernel reduceProd(OpView& op) {
  if (!isQuantized(op)) {
    return plain(op, []<class T>(std::span<const T> row, ElementType /*type*/) {
      T product = 1;
      for (const T x : row) product *= x;
      return product;
    });
  }
  expectStorage(op, 1, {dtype::i8, dtype::i16});
  // Each factor takes an equal part of the rescaling, which keeps the running product small.
  return reducing(op, [input = operandAffine(op), result = resultAffine(op)](const Rows& rows) {
    require(rows.length() > 0, "a quantized product needs a factor");
    const Multiplier part =
        Multiplier::of(input.scale / std::pow(result.scale, 1 / static_cast<double>(rows.length())));
    return rows.map<int64_t>(result.type, [&](std::span<const int64_t> row) {
      int64_t product = row[0] - input.zeroPoint;
      for (const int64_t x : row.subspan(1)) product = part.wide(product * (x - input.zeroPoint));
      return result.stored(part.wide(product));
    });
  });
}

// Starts from the far end of the finite range, and passes over NaNs.
template <bool Greatest>
Kernel extremum(OpView& op) {
  verify(op.operandType(0).element == op.resultType().element, "the operand and the result must share a type");
  return onStorage(op, plain<kBoolean | kInteger | kReal>(op, []<class T>(std::span<const T> row, ElementType type) {
                     T best = 0;
                     if constexpr (Real<T>) {
                       best = static_cast<T>(Greatest ? -type.largestFinite() : type.largestFinite());
                     } else if (type == dtype::i1) {
                       best = Greatest ? 0 : 1;
                     } else {
                       best = Greatest ? static_cast<T>(type.lowestInteger()) : static_cast<T>(type.highestInteger());
                     }
                     for (const T x : row) best = Greatest ? std::max(best, x) : std::min(best, x);
                     return best;
                   }));
}

template <math::Fold Extreme>
Kernel argExtremum(OpView& op) {
  op.ignore({"output_type"});
  return [type = op.resultType().element](const Tensor& x, const Tensor& axis) {
    return convert(math::argExtremum(x, soleAxis(axis, x.rank()), Extreme), type);
  };
}

Kernel cumsum(OpView& op) {
  if (isQuantized(op)) refuseTypes(op);
  const math::ScanOptions options{.exclusive = op.attr("exclusive", false), .reverse = op.attr("reverse", false)};
  return [options](const Tensor& x, const Tensor& axis) {
    return math::scan(x, soleAxis(axis, x.rank()), math::Fold::sum, options);
  };
}

Kernel topK(OpView& op) {
  return [indexType = op.resultType(1).element](const Tensor& x, const Tensor& k) {
    const math::TopK top = math::topK(x, soleInteger(k, "count"));
    return Tensors{top.values, convert(top.indices, indexType)};
  };
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflReduction(Registry& ops) {
  using namespace tfl;
  const OpFacts reduces = alongOperand(1);
  addOnStorage(ops, "tfl.arg_max", argExtremum<math::Fold::max>, reduces | Fact::ordering);
  addOnStorage(ops, "tfl.arg_min", argExtremum<math::Fold::min>, reduces | Fact::ordering);
  ops.add("tfl.cumsum", cumsum, accumulates({0}) | Fact::orderFree);
  ops.add("tfl.mean", mean, reduces | Fact::orderFree | Accuracy::element);
  ops.add("tfl.reduce_all", extremum<false>, {.types = kBoolean}, reduces);
  ops.add("tfl.reduce_any", extremum<true>, {.types = kBoolean}, reduces);
  ops.add("tfl.reduce_max", extremum<true>, reduces | Fact::ordering);
  ops.add("tfl.reduce_min", extremum<false>, reduces | Fact::ordering);
  ops.add("tfl.reduce_prod", reduceProd, reduces | Fact::orderFree);
  ops.add("tfl.sum", sum, reduces | Fact::orderFree);
  addOnStorage(ops, "tfl.topk_v2", topK, alongLast(1) | Fact::ordering);
}

}  // namespace assay
