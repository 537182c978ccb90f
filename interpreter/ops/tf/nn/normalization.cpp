// Biases, batch normalization and local response normalization, and their gradients.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/math/softmax.h"
#include "interpreter/ops/tf/nn/fusion.h"
#include "interpreter/value/concrete_shape.h"

namespace assay {
namespace {

using math::Elementwise;

Kernel biasAddGradient(OpView& op) {
  return [features = featureChannels(op)](const Tensor& gradient) {
    math::requireRankAtLeast(gradient, 2, "the gradient");
    return math::reduce(gradient, features.otherAxes(gradient), math::Fold::sum);
  };
}

struct BatchNormAttributes {
  explicit BatchNormAttributes(OpView& op)
      : features(featureChannels(op)), epsilon(op.attr("epsilon", 0.0001)), training(op.attr("is_training", true)) {}

  // The axes that statistics are taken over.
  Ints batchAxes(const Tensor& x) const {
    require(x.rank() == 4 || x.rank() == 5, "the input must have rank 4 or 5, got ", x);
    return features.otherAxes(x);
  }

  // In f64, ready to broadcast against `x`.
  Tensor spread(const Tensor& values, const Tensor& x, const char* what) const {
    return features.spread(convert(values, dtype::f64), x, what);
  }

  Channels features;
  double epsilon;
  bool training;
};

Tensor difference(const Tensor& a, const Tensor& b) {
  static const auto kSubtract = Elementwise::binary([](Real auto x, Real auto y) { return x - y; });
  return kSubtract(a, b);
}

Tensor product(const Tensor& a, const Tensor& b) {
  static const auto kMultiply = Elementwise::binary([](Real auto x, Real auto y) { return x * y; });
  return kMultiply(a, b);
}

// What an engine keeps in the last result of version 3 is its own affair, so that has any shape that is declared.
Tensor reserveSpace(const Type& declared) { return {declared.element, concreteShape(declared.shape, 0)}; }

// Gives y, the running mean and variance, and those of the batch. The running variance is the unbiased one.
template <bool IsV3>
Kernel fusedBatchNorm(OpView& op) {
  const Type* reserved = IsV3 ? &op.resultType(5) : nullptr;
  return [attributes = BatchNormAttributes(op), factor = op.attr("exponential_avg_factor", 1.0), reserved](
             const Tensor& x, const Tensor& scale, const Tensor& offset, const Tensor& mean, const Tensor& variance) {
    const Ints axes = attributes.batchAxes(x);
    BatchNorm norm{scale, offset, mean, variance, attributes.epsilon};
    Tensors results{Tensor(), mean, variance, mean, variance};
    if (attributes.training) {
      const Tensor wide = convert(x, dtype::f64);
      norm.mean = math::mean(wide, axes);
      const Tensor centered = difference(wide, attributes.spread(norm.mean, x, "the mean"));
      norm.variance = math::mean(product(centered, centered), axes);
      const auto count = static_cast<double>(elementCount(math::pick(x.shape(), axes)));
      const Tensor unbiased = product(norm.variance, Tensor::scalar(count / std::max(count - 1, 1.0)));
      const auto updated = [&](const Tensor& running, const Tensor& batch) {
        if (factor == 1) return batch;
        attributes.features.requireParameter(running, x, "a running statistic");
        const auto blend =
            Elementwise::binary([&](Real auto old, Real auto now) { return (1 - factor) * old + factor * now; });
        return blend(convert(running, dtype::f64), batch);
      };
      results = {Tensor(), updated(mean, norm.mean), updated(variance, unbiased), norm.mean, norm.variance};
      for (Tensor& statistic : std::span(results).subspan(1)) statistic = convert(statistic, scale.type());
    } else {
      // The engine leaves these unwritten.
      results[3].markUnspecified();
      results[4].markUnspecified();
    }
    results[0] = convert(norm.normalize(x, attributes.features), x.type());
    if (reserved != nullptr) results.push_back(reserveSpace(*reserved));
    return results;
  };
}

// With respect to x, the scale and the offset, and then two empty placeholders.
template <bool IsV3>
Kernel fusedBatchNormGradient(OpView& op) {
  verify(op.operandCount() == (IsV3 ? 6 : 5), "cannot take ", counted(op.operandCount(), "operand"));
  return [attributes = BatchNormAttributes(op)](const Tensor& gradient, const Tensor& x, const Tensor& scale,
                                                const Tensor& mean, const Tensor& variance,
                                                const Tensor* /*reserved*/) -> Tensors {
    const Ints axes = attributes.batchAxes(x);
    math::requireSameShape(gradient, x);
    const auto invert = Elementwise::unary([&](Real auto v) { return 1 / std::sqrt(v + attributes.epsilon); });
    const Tensor inverseDeviation = invert(attributes.spread(variance, x, "the variance"));
    const Tensor normalized =
        product(difference(convert(x, dtype::f64), attributes.spread(mean, x, "the mean")), inverseDeviation);
    const Tensor wide = convert(gradient, dtype::f64);
    const Tensor weighted = product(wide, normalized);

    Tensor passed = wide;
    if (attributes.training) {
      const auto meanOf = [&](const Tensor& terms) { return attributes.spread(math::mean(terms, axes), x, "a mean"); };
      passed = difference(difference(wide, meanOf(wide)), product(normalized, meanOf(weighted)));
    }
    passed = product(passed, product(attributes.spread(scale, x, "the scale"), inverseDeviation));
    const auto sum = [&](const Tensor& terms) {
      return convert(math::reduce(terms, axes, math::Fold::sum), mean.type());
    };
    const Tensor empty(mean.type(), {0});
    return {convert(passed, x.type()), sum(weighted), sum(wide), empty, empty};
  };
}

Kernel globalNormalization(OpView& op) {
  return [epsilon = op.attr<double>("variance_epsilon"), scales = op.attr<bool>("scale_after_normalization")](
             const Tensor& x, const Tensor& mean, const Tensor& variance, const Tensor& beta, const Tensor& gamma) {
    math::requireRank(x, 4, "the input");
    const Tensor scale = scales ? gamma : math::broadcastTo(Tensor::scalar(1.0), {x.dim(3)});
    return convert(BatchNorm{scale, beta, mean, variance, epsilon}.normalize(x, Channels(-1)), x.type());
  };
}

math::LocalResponse localResponse(OpView& op) {
  return {op.attr("depth_radius", 5), op.attr("bias", 1.0), op.attr("alpha", 1.0), op.attr("beta", 0.5)};
}

Kernel localResponseNormalization(OpView& op) {
  return [response = localResponse(op)](const Tensor& x) {
    math::requireRank(x, 4, "the input");
    return response.normalize(x);
  };
}

Kernel localResponseGradient(OpView& op) {
  return [response = localResponse(op)](const Tensor& gradient, const Tensor& x, const Tensor& y) {
    math::requireRank(x, 4, "the input");
    return response.gradient(x, y, gradient);
  };
}

OpFacts factsOfFormat(ir::Op op) {
  const ir::Attribute format = op.attribute("data_format");
  return format && format.as<std::string>().starts_with("NC") ? vectorsAlong(1) : OpFacts();
}

OpFacts factsOfBatchNorm(ir::Op op) {
  const ir::Attribute trains = op.attribute("is_training");
  return !trains || trains.as<bool>() ? OpFacts(Fact::orderFree) : Flow::elementwise | factsOfFormat(op);
}

}  // namespace

void addTfNormalization(Registry& ops) {
  constexpr OpTraits kFloats{.types = kReal};
  const OpFacts normalizes = Accuracy::one | needsNonNegative({4});
  ops.add("tf.BatchNormWithGlobalNormalization", globalNormalization, kFloats,
          Flow::elementwise | Accuracy::one | needsNonNegative({2}));
  ops.add("tf.BiasAdd", biasAdd, {.types = kNumeric}, Flow::elementwise | refinedBy(factsOfFormat));
  ops.add("tf.BiasAddGrad", biasAddGradient, {.types = kNumeric}, accumulates({0}) | Fact::orderFree);
  ops.add("tf.BiasAddV1", biasAdd, {.types = kNumeric}, Flow::elementwise | refinedBy(factsOfFormat));
  ops.add("tf.FusedBatchNorm", fusedBatchNorm<false>, kFloats, normalizes | refinedBy(factsOfBatchNorm));
  ops.add("tf.FusedBatchNormGrad", fusedBatchNormGradient<false>, kFloats, normalizes | Fact::orderFree);
  ops.add("tf.FusedBatchNormGradV2", fusedBatchNormGradient<false>, kFloats, normalizes | Fact::orderFree);
  ops.add("tf.FusedBatchNormGradV3", fusedBatchNormGradient<true>, kFloats, normalizes | Fact::orderFree);
  ops.add("tf.FusedBatchNormV2", fusedBatchNorm<false>, kFloats, normalizes | refinedBy(factsOfBatchNorm));
  ops.add("tf.FusedBatchNormV3", fusedBatchNorm<true>, kFloats, normalizes | refinedBy(factsOfBatchNorm));
  ops.add("tf.LRN", localResponseNormalization, kFloats, alongLast(1, OperandSet::all) | Accuracy::element);
  ops.add("tf.LRNGrad", localResponseGradient, kFloats, alongLast(1, OperandSet::all) | Accuracy::element);
}

}  // namespace assay
