#include "interpreter/math/reduce.h"

#include <algorithm>
#include <functional>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"
#include "interpreter/math/special.h"

namespace assay::math {
namespace {

constexpr TypeSet kFoldable = kBoolean | kNumeric | kQuantized | kQint;
constexpr int64_t kLanes = 8;
constexpr int64_t kLeaf = 128;  // the most steps that one accumulator takes

template <class T>
using Wide = std::conditional_t<Real<T>, double, std::conditional_t<Complex<T>, Complex128, T>>;

template <Ordered T>
std::pair<T, T> endsOf(ElementType type) {
  if constexpr (Real<T>) {
    return {-std::numeric_limits<T>::infinity(), std::numeric_limits<T>::infinity()};
  } else {
    if (type.is(kBoolean)) return {0, 1};
    return {static_cast<T>(type.lowestInteger()), static_cast<T>(type.highestInteger())};
  }
}

// Calls `visit` with the fold's operation and identity. Sums and products are taken in Accumulator.
template <class T, class Accumulator, class Visitor>
Tensor withOperation(Fold fold, ElementType type, Visitor visit) {
  if (fold == Fold::sum) return visit(std::plus<Accumulator>(), Accumulator(0));
  if (fold == Fold::product) return visit(std::multiplies<Accumulator>(), Accumulator(1));
  if constexpr (Ordered<T>) {
    const auto [lowest, highest] = endsOf<T>(type);
    if (fold == Fold::min || fold == Fold::all) return visit([](T x, T y) { return minimum(x, y); }, highest);
    if (fold == Fold::max || fold == Fold::any) return visit([](T x, T y) { return maximum(x, y); }, lowest);
    if constexpr (Real<T>) {
      return visit([](double x, double y) { return static_cast<Accumulator>(logAddExp(x, y)); }, Accumulator{lowest});
    }
  }
  invalid("does not take elements of type ", type);
}

template <class T, class Operation, class A>
A foldRun(const T* in, int64_t length, Operation combine, A identity) {
  if (length > kLeaf * kLanes) {
    const int64_t half = length / 2 / kLanes * kLanes;
    return combine(foldRun(in, half, combine, identity), foldRun(in + half, length - half, combine, identity));
  }
  A total = identity;
  int64_t i = 0;
  if (length >= 2 * kLanes) {
    std::array<A, kLanes> lanes;
    lanes.fill(identity);
    for (; i + kLanes <= length; i += kLanes) {
      for (int64_t lane = 0; lane < kLanes; ++lane) lanes[lane] = combine(lanes[lane], in[i + lane]);
    }
    for (const A lane : lanes) total = combine(total, lane);
  }
  for (; i < length; ++i) total = combine(total, in[i]);
  return total;
}

template <class T, class Operation, class A>
void foldRows(const T* in, int64_t rows, int64_t width, Operation combine, A identity, A* __restrict out) {
  if (rows > kLeaf) {
    const int64_t half = rows / 2;
    std::vector<A> later(width);
    foldRows(in, half, width, combine, identity, out);
    foldRows(in + half * width, rows - half, width, combine, identity, later.data());
    std::transform(out, out + width, later.begin(), out, combine);
    return;
  }
  std::fill_n(out, width, identity);
  for (int64_t row = 0; row < rows; ++row, in += width) {
    for (int64_t i = 0; i < width; ++i) out[i] = combine(out[i], in[i]);
  }
}

// The same elements as [outer, reduced, inner].
Tensor grouped(const Tensor& x, Ints axes) {
  std::ranges::sort(axes);
  const int64_t length = elementCount(pick(x.shape(), axes));
  const std::span<const int64_t> shape = x.shape();
  if (!axes.empty() && axes.back() - axes.front() + 1 == std::ssize(axes)) {
    return x.reshaped({elementCount(shape.first(axes.front())), length, elementCount(shape.subspan(axes.back() + 1))});
  }
  Ints order = otherAxes(axes, x.rank());
  const int64_t outer = elementCount(pick(shape, order));
  order.insert(order.end(), axes.begin(), axes.end());
  return transpose(x, order).reshaped({outer, length, 1});
}

// In the type of the accumulators.
Tensor reduceUnrounded(const Tensor& x, const Ints& axes, Fold fold) {
  requireDistinctAxes(axes, x.rank(), "reduced axes");
  const Shape shape = pick(x.shape(), otherAxes(axes, x.rank()));
  return withComputeType<kFoldable>(x.type(), [&]<class T>() {
    const Tensor values = convert(grouped(x, axes), elementTypeOf<T>());
    const int64_t length = values.dim(1);
    const int64_t inner = values.dim(2);
    return withOperation<T, Wide<T>>(fold, x.type(), [&]<class A>(auto combine, A identity) {
      Tensor result = Tensor::uninitialized(elementTypeOf<A>(), shape);
      const T* in = values.elements<T>().data();
      A* const out = result.mutableElements<A>().data();
      for (int64_t at = 0; at < result.size(); at += inner, in += length * inner) {
        if (inner == 1) {
          out[at] = foldRun(in, length, combine, identity);
        } else {
          foldRows(in, length, inner, combine, identity, out + at);
        }
      }
      return result;
    });
  });
}

template <class T>
void roundTo(ElementType type, std::span<T> values, std::vector<std::byte>& scratch) {
  scratch.resize(values.size() * type.bytes());
  convertElements(elementTypeOf<T>(), values.data(), type, scratch.data(), values.size());
  convertElements(type, scratch.data(), elementTypeOf<T>(), values.data(), values.size());
}

}  // namespace

Tensor reduce(const Tensor& x, const Ints& axes, Fold fold) {
  return convert(reduceUnrounded(x, axes, fold), x.type());
}

Tensor mean(const Tensor& x, const Ints& axes) {
  Tensor sums = reduceUnrounded(x, axes, Fold::sum);
  const int64_t count = elementCount(pick(x.shape(), axes));
  withComputeType(sums.type(), [&]<class T>() {
    for (T& sum : sums.mutableElements<T>()) {
      if constexpr (Complex<T>) {
        sum /= static_cast<T::value_type>(count);
      } else if (Real<T> || count != 0) {
        sum /= static_cast<T>(count);
      }
    }
  });
  return convert(sums, x.type());
}

Shape keptShape(Shape shape, const Ints& axes) {
  for (const int64_t axis : axes) shape.at(axis) = 1;
  return shape;
}

Tensor argExtremum(const Tensor& x, int64_t axis, Fold extreme) {
  const auto [outer, length, inner] = AxisSplit(x.shape(), axis);
  require(length > 0, "axis ", axis, " of ", x, " is empty");
  Shape shape = x.shape();
  shape.erase(shape.begin() + wrapAxis(axis, x.rank()));
  Tensor result = Tensor::uninitialized(dtype::i64, std::move(shape));
  withComputeType<kFoldable & ~kComplex>(x.type(), [&]<class T>() {
    const Tensor values = convert(x, elementTypeOf<T>());
    const T* const in = values.elements<T>().data();
    for (int64_t at = 0; int64_t& found : result.mutableElements<int64_t>()) {
      const T* const line = in + at / inner * length * inner + at % inner;
      int64_t best = 0;
      for (int64_t i = 1; i < length; ++i) {
        if (extreme == Fold::max ? line[i * inner] > line[best * inner] : line[i * inner] < line[best * inner])
          best = i;
      }
      found = best;
      ++at;
    }
  });
  return result;
}

Tensor scan(const Tensor& x, int64_t axis, Fold fold, ScanOptions options) {
  const auto [outer, length, inner] = AxisSplit(x.shape(), axis);
  if (x.size() == 0) return x;
  return withComputeType<kFoldable>(x.type(), [&]<class T>() {
    const bool narrow = Real<T> && x.type() != elementTypeOf<T>();
    return withOperation<T, T>(fold, x.type(), [&](auto combine, T identity) {
      Tensor result = convert(x, elementTypeOf<T>());
      T* const elements = result.mutableElements<T>().data();
      std::vector<T> totals;
      std::vector<std::byte> scratch;
      for (int64_t block = 0; block < outer; ++block) {
        totals.assign(inner, identity);
        for (int64_t step = 0; step < length; ++step) {
          T* const row = elements + (block * length + (options.reverse ? length - 1 - step : step)) * inner;
          for (int64_t i = 0; i < inner; ++i) {
            const T before = totals[i];
            totals[i] = combine(before, row[i]);
            row[i] = options.exclusive ? before : totals[i];
          }
          if (narrow) roundTo<T>(x.type(), totals, scratch);
        }
      }
      return convert(result, x.type());
    });
  });
}

}  // namespace assay::math
