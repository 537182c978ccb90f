// Uniformly quantized dots and convolutions. The hybrid ones quantize their float operand as they run.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/convolve.h"
#include "interpreter/math/lists.h"
#include "interpreter/math/quantize.h"
#include "interpreter/math/reduce.h"
#include "interpreter/ops/tf/quantization/uniform_parameters.h"
#include "interpreter/value/protobuf.h"

namespace assay {
namespace {

// The i32 sums of products of two operands without zero points, and where the batch and the output features are.
struct Contraction {
  std::function<Tensor(const Tensor& lhs, const Tensor& rhs)> sums;
  int64_t lhsBatch = 0;
  int64_t rhsFeature = 1;
  int64_t outputBatch = 0;
  int64_t outputFeature = 1;
  int64_t batchGroups = 1;
};
// Made for the rank of the operands.
using Contractor = std::function<Contraction(int64_t rank)>;

Contractor dot(OpView& /*op*/) {
  return [](int64_t rank) -> Contraction {
    require(rank == 2, "the operands must be matrices, got rank ", rank);
    return {[](const Tensor& lhs, const Tensor& rhs) { return math::matrixProduct(lhs, rhs, dtype::i32); }};
  };
}

// Without dimension numbers, all three tensors have their spatial axes last.
void readAxes(const std::string& bytes, int64_t rank, math::Convolution& convolution) {
  if (bytes.empty()) {
    convolution.inputAxes = convolution.outputAxes = math::joined(math::otherAxes(Ints{1}, rank), Ints{1});
    convolution.filterAxes = math::joined(math::otherAxes(Ints{0, 1}, rank), Ints{1, 0});
    return;
  }
  const protobuf::Message numbers(bytes);
  convolution.inputAxes = numbers.between({1}, 3, {2});
  convolution.filterAxes = numbers.between({}, 6, {4, 5});
  convolution.outputAxes = numbers.between({7}, 9, {8});
}

Ints listOfLength(const Ints& given, int64_t length, int64_t fallback, const char* name) {
  require(given.empty() || std::ssize(given) == length, name, " ", given, " must have the length ", length);
  return given.empty() ? Ints(length, fallback) : given;
}

Contractor convolution(OpView& op) {
  const auto padding = op.attr<std::string>("padding");
  const auto edges = op.attr("explicit_padding", Ints{});
  require(padding == "EXPLICIT" || ((padding == "SAME" || padding == "VALID") && edges.empty()),
          "padding must be EXPLICIT, or SAME or VALID without explicit_padding");
  require(std::ranges::none_of(edges, [](int64_t edge) { return edge < 0; }), "explicit_padding must not be negative");
  return
      [padding, edges, strides = op.attr("window_strides", Ints{}), lhsDilation = op.attr("lhs_dilation", Ints{}),
       rhsDilation = op.attr("rhs_dilation", Ints{}), dimensions = op.attr("dimension_numbers", ""),
       featureGroups = op.attr("feature_group_count", 1), batchGroups = op.attr("batch_group_count", 1)](int64_t rank) {
        require(rank >= 2, "the operands must have rank 2 or more, got rank ", rank);
        math::Convolution layout{.featureGroups = featureGroups, .batchGroups = batchGroups};
        readAxes(dimensions, rank, layout);
        for (const Ints* axes : {&layout.inputAxes, &layout.filterAxes}) math::requirePermutation(*axes, rank);
        const Ints steps = listOfLength(strides, rank - 2, 1, "window_strides");
        const Ints holes = listOfLength(lhsDilation, rank - 2, 1, "lhs_dilation");
        const Ints taps = listOfLength(rhsDilation, rank - 2, 1, "rhs_dilation");
        const Ints pads = listOfLength(edges, 2 * (rank - 2), 0, "explicit_padding");
        for (int64_t i = 0; i < rank - 2; ++i)
          layout.window.push_back({1, steps[i], taps[i], holes[i], pads[2 * i], pads[2 * i + 1]});
        const auto sums = [layout, same = padding == "SAME"](const Tensor& lhs, const Tensor& rhs) {
          math::Convolution padded = layout;
          for (size_t i = 0; same && i < padded.window.size(); ++i) {
            padded.window[i].size = rhs.dim(layout.filterAxes[i]);
            padded.window[i].padSame(lhs.dim(layout.inputAxes[i + 1]));
          }
          return math::convolve(lhs, rhs, padded, dtype::i32);
        };
        return Contraction{
            sums,       layout.inputAxes[0], layout.filterAxes.back(), layout.outputAxes[0], layout.outputAxes.back(),
            batchGroups};
      };
}

Contraction prepare(const Contractor& contractor, const Tensor& lhs, const Tensor& rhs,
                    const UniformAttributes& weights) {
  math::requireRank(rhs, lhs.rank(), "rhs");
  Contraction contraction = contractor(lhs.rank());
  require(weights.channels.axis().value_or(contraction.rhsFeature) == contraction.rhsFeature,
          "rhs must be quantized as a whole or along its output features");
  return contraction;
}

template <Contractor (*Read)(OpView&)>
Kernel quantized(OpView& op) {
  const UniformAttributes left(op, "lhs_");
  require(!left.channels.axis(), "lhs must be quantized as a whole");
  return [contractor = Read(op), left, right = UniformAttributes(op, "rhs_"), to = UniformAttributes(op, "output_"),
          type = resultElement(op, kQint)](
             const Tensor& lhs, const Tensor& rhs, const Tensor& lhsScales, const Tensor& lhsZeroPoints,
             const Tensor& rhsScales, const Tensor& rhsZeroPoints, const Tensor& scales, const Tensor& zeroPoints) {
    const Contraction contraction = prepare(contractor, lhs, rhs, right);
    const UniformParameters input(left, lhs, lhsScales, lhsZeroPoints);
    const UniformParameters weights(right, rhs, rhsScales, rhsZeroPoints);
    const Tensor sums = contraction.sums(input.centered(lhs), weights.centered(rhs));
    const UniformParameters output(to, sums, scales, zeroPoints);
    require(!to.channels.axis() || (right.channels.axis() && to.channels.axis() == contraction.outputFeature),
            "the result must be quantized as a whole, or along its features if rhs is");
    std::vector<Rescale> rescales;
    for (int64_t feature = 0; feature < std::ssize(weights.scales); ++feature) {
      rescales.emplace_back(static_cast<double>(input.scale(0)) * weights.scale(feature) / output.scale(feature));
    }
    const Channels features = right.channels.axis() ? Channels(contraction.outputFeature) : Channels();
    const auto store = [&](int32_t sum, int64_t feature) { return output.store(rescales[feature](sum), feature); };
    return convert(features.map<int32_t>(sums, store), type);
  };
}

// Spreads the range of one batch element, with zero in it, over 8 signed bits.
struct DynamicRange {
  static constexpr double kLowest = -128;
  static constexpr double kHighest = 127;

  DynamicRange(double least, double most) {
    const double min = std::min(0.0, least);
    const double max = std::max(0.0, most);
    const auto step = static_cast<float>((max - min) / (kHighest - kLowest));
    const auto inverse = static_cast<float>((kHighest - kLowest) / (max - min));
    if (step == 0 || !std::isfinite(inverse)) return;
    scale = step;
    perUnit = inverse;
    const bool fromMin = -kLowest - min / scale < kHighest + max / scale;
    zeroPoint = std::round(std::clamp(fromMin ? kLowest - min / scale : kHighest - max / scale, kLowest, kHighest));
  }

  double centeredLevel(float x) const {
    return std::clamp(math::roundToInteger(x * perUnit, math::Ties::up) + zeroPoint, kLowest, kHighest) - zeroPoint;
  }

  float scale = 1;
  float perUnit = 0;
  double zeroPoint = 0;
};

template <Contractor (*Read)(OpView&)>
Kernel hybrid(OpView& op) {
  return [contractor = Read(op), right = UniformAttributes(op, "rhs_")](
             const Tensor& lhs, const Tensor& rhs, const Tensor& scales, const Tensor& zeroPoints) {
    const Contraction contraction = prepare(contractor, lhs, rhs, right);
    const UniformParameters weights(right, rhs, scales, zeroPoints);
    const Channels batch(contraction.lhsBatch);
    const std::vector<double> least = toVector<double>(math::reduce(lhs, batch.otherAxes(lhs), math::Fold::min));
    const std::vector<double> most = toVector<double>(math::reduce(lhs, batch.otherAxes(lhs), math::Fold::max));
    std::vector<DynamicRange> ranges;
    for (size_t i = 0; i < least.size(); ++i) ranges.emplace_back(least[i], most[i]);
    const Tensor levels = storeLevels(
        batch.map<float>(lhs, [&](float x, int64_t i) { return ranges[i].centeredLevel(x); }), dtype::qint32);

    Tensor result = convert(contraction.sums(levels, weights.centered(rhs)), dtype::f32);
    const math::AxisSplit rows(result.shape(), contraction.outputBatch);
    const math::AxisSplit features(result.shape(), contraction.outputFeature);
    const std::span<float> values = result.mutableElements<float>();
    for (int64_t i = 0; i < result.size(); ++i) {
      const int64_t feature = i / features.inner % features.length;
      const int64_t group = feature / (features.length / contraction.batchGroups);
      values[i] = values[i] * ranges[group * rows.length + i / rows.inner % rows.length].scale * weights.scale(feature);
    }
    if (levels.unspecified()) result.markUnspecified();
    return result;
  };
}

}  // namespace

void addTfUniformContract(Registry& ops) {
  const Registry::Shared all(ops, contracts(0, 1) | Flow::whole);
  ops.add("tf.UniformQuantizedConvolution", quantized<convolution>, {.types = kQint});
  ops.add("tf.UniformQuantizedConvolutionHybrid", hybrid<convolution>, {.types = kReal});
  ops.add("tf.UniformQuantizedDot", quantized<dot>, {.types = kQint});
  ops.add("tf.UniformQuantizedDotHybrid", hybrid<dot>, {.types = kReal});
}

}  // namespace assay
