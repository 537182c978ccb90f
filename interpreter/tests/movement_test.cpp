// Holds the fast paths of data movement and batch normalization to plain loops.
#include "interpreter/math/movement.h"

#include <cmath>

#include <gtest/gtest.h>

#include "interpreter/math/axes.h"
#include "interpreter/math/batch_norm.h"
#include "interpreter/math/copy.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

constexpr std::array kWidths{dtype::i8, dtype::i16, dtype::f32, dtype::i64, dtype::c128};

// Each element is its position, plus `first`.
Tensor numbered(ElementType type, const Shape& shape, int64_t first = 0) {
  Ints values = sequence(elementCount(shape));
  for (int64_t& value : values) value += first;
  return fromVector(type, shape, values);
}

TEST(Movement, TransposesInSquares) {
  for (const ElementType type : kWidths) {
    for (const Shape& shape : {Shape{2, 16, 32}, Shape{1, 17, 35}, Shape{3, 2, 15}}) {
      const Tensor x = numbered(type, shape);
      Ints expected;
      forEachIndex(Shape{shape[0], shape[2], shape[1]}, [&](const Ints& at) {
        expected.push_back(elementAt<int64_t>(x, positionOf(Ints{at[0], at[2], at[1]}, shape)));
      });
      EXPECT_EQ(toVector<int64_t>(transpose(x, {0, 2, 1})), expected) << concat(x);
    }
  }
}

TEST(Movement, PadsAroundABox) {
  const Tensor x = numbered(dtype::i32, {2, 3});
  forEachIndex(Shape{4, 4, 4, 4}, [&](const Ints& edges) {
    const Ints low{edges[0] - 1, edges[1] - 1};
    const Tensor padded = pad(x, Tensor::scalar(-7), low, {edges[2] - 1, edges[3] - 1});
    Ints expected;
    forEachIndex(Shape{edges[0] + edges[2], edges[1] + edges[3] + 1}, [&](const Ints& at) {
      const int64_t row = at[0] - low[0];
      const int64_t column = at[1] - low[1];
      expected.push_back(row >= 0 && row < 2 && column >= 0 && column < 3 ? row * 3 + column : -7);
    });
    EXPECT_EQ(toVector<int64_t>(padded), expected) << concat(edges);
  });
}

TEST(Movement, SelectsWithoutBranches) {
  Ints chosen;
  Ints expected;
  for (int64_t i = 0; i < 70; ++i) {
    chosen.push_back(i * i % 7 < 2 ? 1 : 0);
    expected.push_back(chosen[i] == 1 ? i : i - 100);
  }
  for (const ElementType type : kWidths) {
    const Tensor got = select(fromVector(dtype::i1, chosen), numbered(type, {70}), numbered(type, {70}, -100));
    EXPECT_EQ(toVector<int64_t>(got), expected) << type.name();
  }
}

TEST(BatchNorm, EqualsThePlainLoopAlongEachAxis) {
  const Shape shape{11, 11, 11};
  FeatureStatistics statistics;
  for (int f = 0; f < 11; ++f) {
    statistics.means.push_back(f * 100.1);
    statistics.deviations.push_back(std::sqrt(f + 2));
    statistics.scales.push_back(f / 7.0);
    statistics.offsets.push_back(f / 3.0);
  }
  const auto& [means, deviations, scales, offsets] = statistics;
  for (const ElementType type : {dtype::f16, dtype::f32, dtype::f64}) {
    for (const int64_t axis : {0, 1, 2}) {
      std::vector<double> expected;
      forEachIndex(shape, [&](const Ints& at) {
        const int64_t f = at[axis];
        expected.push_back(scales[f] * ((static_cast<double>(expected.size()) - means[f]) / deviations[f]) +
                           offsets[f]);
      });
      EXPECT_EQ(toVector<double>(normalizeFeatures(numbered(type, shape), axis, statistics)),
                toVector<double>(fromVector(type, shape, expected)));
    }
  }
}

}  // namespace
}  // namespace assay::math
