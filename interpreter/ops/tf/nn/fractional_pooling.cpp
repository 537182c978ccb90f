// Pools over cells whose sizes are drawn at random, after Graham, "Fractional max-pooling" (2014).
#include <algorithm>
#include <numeric>

#include "interpreter/exec/code.h"
#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/nn/sliding.h"
#include "interpreter/ops/tf/random/random_floats.h"
#include "interpreter/ops/tf/unspecified.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// Evenly spaced from a random start, which is small enough to leave the first and the last cell their sizes.
Ints spacedBoundaries(int64_t length, int64_t cells, math::PhiloxStream& stream) {
  const double step = static_cast<double>(length) / static_cast<double>(cells);
  const double least = std::floor(step);
  const double latest = std::min((least + 2) / step - 1,
                                 (static_cast<double>(length) + 1 - least) / step - static_cast<double>(cells - 1));
  const double start = tf::nextFraction<double>(stream) * latest;
  stream.skip(0);
  Ints boundaries{0};
  for (int64_t i = 1; i < cells; ++i)
    boundaries.push_back(static_cast<int64_t>(std::ceil(step * (static_cast<double>(i) + start))) - 1);
  boundaries.push_back(length);
  return boundaries;
}

// Cells of the two nearest sizes, shuffled.
Ints shuffledBoundaries(int64_t length, int64_t cells, math::PhiloxStream& stream) {
  math::PhiloxStream words = stream;
  stream.skip((cells + 3) / 4);
  Ints sizes(cells, length / cells);
  for (int64_t i = 0; i < length % cells; ++i) ++sizes[i];
  for (int64_t i = 0; i + 1 < cells; ++i) std::swap(sizes[i], sizes[i + words.nextWord() % (cells - i)]);
  Ints boundaries(cells + 1);
  std::partial_sum(sizes.begin(), sizes.end(), boundaries.begin() + 1);
  return boundaries;
}

struct Cells {
  Shape pooled() const { return {image[0], std::ssize(rows) - 1, std::ssize(columns) - 1, image[3]}; }

  void requireFits(const Tensor& gradient) const {
    require(image.size() == 4 && elementCount(image) > 0, "the images must have 4 positive dimensions, got ", image);
    require(gradient.shape() == pooled(), "the gradient must have the shape ", pooled(), ", got ", gradient);
    for (const auto& [boundaries, length] : {std::pair(rows, image[1]), std::pair(columns, image[2])}) {
      require(std::ranges::all_of(boundaries, [&](int64_t at) { return at >= 0 && at <= length; }), "the boundaries ",
              boundaries, " must be in [0, ", length, "]");
    }
  }

  // Calls `visit` for each pooled element in turn, with the positions of those that it stands for.
  template <class Visitor>
  void forEach(Visitor visit) const {
    const int64_t shared = overlapping ? 1 : 0;
    Ints positions;
    math::forEachIndex(pooled(), [&](const Ints& at) {
      positions.clear();
      for (int64_t row = rows[at[1]]; row < std::min(rows[at[1] + 1] + shared, image[1]); ++row) {
        for (int64_t column = columns[at[2]]; column < std::min(columns[at[2] + 1] + shared, image[2]); ++column)
          positions.push_back(((at[0] * image[1] + row) * image[2] + column) * image[3] + at[3]);
      }
      require(!positions.empty(), "the cell ", at, " is empty");
      visit(positions);
    });
  }

  // The position of each cell's first maximum.
  Ints maxima(const Tensor& x) const {
    Ints chosen;
    withComputeType<kSigned | kReal>(x.type(), [&]<class T>() {
      const std::vector<T> values = toVector<T>(x);
      forEach([&](const Ints& cell) {
        chosen.push_back(std::ranges::max(cell, {}, [&](int64_t at) { return values[at]; }));
      });
    });
    return chosen;
  }

  Shape image;
  Ints rows;
  Ints columns;
  bool overlapping;
};

Tensor maxPool(const Tensor& x, const Cells& cells) {
  Tensor result = math::takeAlong(x.reshaped({x.size()}), 0, cells.maxima(x)).reshaped(cells.pooled());
  if (tf::hasNaN(x)) result.markUnspecified();
  return result;
}

Tensor averagePool(const Tensor& x, const Cells& cells) {
  return withComputeType<kSigned | kReal>(x.type(), [&]<class T>() {
    const std::vector<T> values = toVector<T>(x);
    std::vector<T> means;
    cells.forEach([&](const Ints& cell) {
      T sum = 0;
      for (const int64_t at : cell) sum += values[at];
      means.push_back(elementAt<T>(fromScalar(x.type(), sum), 0) / static_cast<T>(cell.size()));
    });
    return fromVector(x.type(), cells.pooled(), means);
  });
}

// TensorFlow infers one boundary for each cell, and its kernel gives one more. The value is not held to such a type.
void excuseInferredLengths(OpView& op) {
  static const Type kAnyLength{.element = dtype::i64, .shape = Shape{kDynamic}, .text = "tensor<?xi64>"};
  const PartialShape& pooled = op.resultType().shape;
  for (size_t axis = 1; axis <= 2 && pooled && pooled->size() == 4; ++axis) {
    const Type& declared = op.resultType(axis);
    if (declared.element == dtype::i64 && declared.shape == Shape{(*pooled)[axis]})
      op.step().results.types[axis] = &kAnyLength;
  }
}

// Each run of the op starts from its seeds again.
template <Tensor (*Pool)(const Tensor&, const Cells&)>
Kernel fractionalPool(OpView& op) {
  const auto ratios = op.attr<std::vector<double>>("pooling_ratio");
  require(ratios.size() == 4 && ratios[0] == 1 && ratios[3] == 1 && ratios[1] >= 1 && ratios[2] >= 1,
          "pooling_ratio must be [1, rows, columns, 1], with ratios of at least 1");
  excuseInferredLengths(op);
  const int64_t seed = op.attr("seed", 0);
  const int64_t seed2 = op.attr("seed2", 0);
  const bool seeded = seed != 0 || seed2 != 0;
  require(op.attr("deterministic", false) || !seeded, "seeds need 'deterministic'");
  return [=, draw = op.attr("pseudo_random", false) ? spacedBoundaries : shuffledBoundaries,
          overlapping = op.attr("overlapping", false)](Context& context, const Tensor& x) {
    math::requireRank(x, 4, "the images");
    math::PhiloxStream stream(seeded ? seed : context.options().seed, 0, seed2);
    bool open = false;
    const auto boundaries = [&](int64_t axis) {
      const auto count = static_cast<int64_t>(static_cast<float>(x.dim(axis)) / static_cast<float>(ratios[axis]));
      require(count > 0 && x.size() > 0, "a pooling ratio of ", ratios[axis], " leaves nothing of ", x);
      open = open || (!seeded && x.dim(axis) % count != 0);
      return draw(x.dim(axis), count, stream);
    };
    const Cells cells{x.shape(), boundaries(1), boundaries(2), overlapping};
    Tensors results{Pool(x, cells), fromVector(dtype::i64, cells.rows), fromVector(dtype::i64, cells.columns)};
    if (open) addMark(results, Mark::free);
    return results;
  };
}

Kernel maxPoolGradient(OpView& op) {
  return [overlapping = op.attr("overlapping", false)](const Tensor& x, const Tensor& pooled, const Tensor& gradient,
                                                       const Ints& rows, const Ints& columns) {
    const Cells cells{x.shape(), rows, columns, overlapping};
    cells.requireFits(gradient);
    math::requireSameShape(pooled, gradient);
    const Ints maxima = cells.maxima(x);
    require(toVector<double>(math::takeAlong(x.reshaped({x.size()}), 0, maxima)) == toVector<double>(pooled),
            "the second operand is not what pooling the first one gives");
    return addAt(x.shape(), maxima, gradient);
  };
}

Kernel averagePoolGradient(OpView& op) {
  return [overlapping = op.attr("overlapping", false)](const Ints& shape, const Tensor& gradient, const Ints& rows,
                                                       const Ints& columns) {
    const Cells cells{shape, rows, columns, overlapping};
    cells.requireFits(gradient);
    Tensor result(dtype::f64, shape);
    const std::span<double> sums = result.mutableElements<double>();
    int64_t next = 0;
    cells.forEach([&](const Ints& cell) {
      const double share = elementAt<double>(gradient, next++) / static_cast<double>(cell.size());
      for (const int64_t at : cell) sums[at] += share;
    });
    return convert(result, gradient.type());
  };
}

}  // namespace

void addTfFractionalPooling(Registry& ops) {
  constexpr OpTraits kImages{.types = kSigned | kReal};
  ops.add("tf.FractionalAvgPool", fractionalPool<averagePool>, kImages,
          Fact::random | Fact::orderFree | Accuracy::element);
  ops.add("tf.FractionalAvgPoolGrad", averagePoolGradient, {.types = kSigned | kReal, .typedOperand = 1},
          accumulates({1}) | indexedBy({2, 3}) | Fact::orderFree | Accuracy::element);
  ops.add("tf.FractionalMaxPool", fractionalPool<maxPool>, kImages, Fact::random | Fact::ordering);
  ops.add("tf.FractionalMaxPoolGrad", maxPoolGradient, kImages, indexedBy({3, 4}) | Fact::ordering);
}

}  // namespace assay
