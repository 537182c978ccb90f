// Batch normalization, computed in f64 and rounded once.
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/batch_norm.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/quantized.h"

namespace assay {
namespace hlo {
namespace {

using Values = std::vector<double>;

// An operand whose elements each belong to one feature.
class Features {
 public:
  Features(const Tensor& x, int64_t axis) : x_(x), split_(x.shape(), axis) {}

  // The mean of term(position, feature) for each feature.
  template <class Term>
  Values means(Term term) const {
    Values sums(split_.length);
    for (int64_t i = 0; i < x_.size(); ++i) sums[featureOf(i)] += term(i, featureOf(i));
    for (double& sum : sums) sum /= count();
    return sums;
  }

  // A tensor like the operand, of term(position, feature).
  template <class Term>
  Tensor map(Term term) const {
    Values values(x_.size());
    for (int64_t i = 0; i < x_.size(); ++i) values[i] = term(i, featureOf(i));
    return fromVector(x_.type(), x_.shape(), values);
  }

  double count() const { return static_cast<double>(split_.outer * split_.inner); }

 private:
  int64_t featureOf(int64_t position) const { return position / split_.inner % split_.length; }

  const Tensor& x_;
  math::AxisSplit split_;
};

struct BatchNorm {
  explicit BatchNorm(OpView& op) : axis(op.attr<int64_t>("feature_index")), epsilon(op.attr<double>("epsilon")) {}

  // The operands after the first, up to `end`, have one element for each feature. Gives their type.
  TensorType perFeature(const TensorTypes& in, size_t end) const {
    verifyAxis(axis, in[0].rank(), "feature_index");
    for (const TensorType& type : in) verifyCompatibleElements(in[0].element, type.element, "the operands");
    Shape shape{in[0].shape[axis]};
    for (size_t i = 1; i < end; ++i) shape = mergeShapes(shape, in[i].shape, "the features and each vector operand");
    return {in[0].element, shape};
  }

  Values deviations(Values variances) const {
    for (double& value : variances) value = std::sqrt(value + epsilon);
    return variances;
  }

  Tensor normalize(Tensor x, const Tensor& scale, const Tensor& offset, const Values& means,
                   const Values& variances) const {
    return math::normalizeFeatures(std::move(x), axis,
                                   {means, deviations(variances), toVector<double>(scale), toVector<double>(offset)});
  }

  int64_t axis;
  double epsilon;
};

Kernel inference(OpView& op) {
  const BatchNorm norm(op);
  const auto rule = [=](const TensorTypes& in) {
    norm.perFeature(in, 5);
    return TensorTypes{in[0]};
  };
  const Kernel kernel = [=](Tensor x, const Tensor& scale, const Tensor& offset, const Tensor& mean,
                            const Tensor& variance) {
    return norm.normalize(std::move(x), scale, offset, toVector<double>(mean), toVector<double>(variance));
  };
  return constrained(op, rule, dequantizing(op, kernel));
}

Kernel training(OpView& op) {
  const BatchNorm norm(op);
  const auto rule = [=](const TensorTypes& in) {
    const TensorType vector = norm.perFeature(in, 3);
    return TensorTypes{in[0], vector, vector};
  };
  const Kernel kernel = [=](const Tensor& x, const Tensor& scale, const Tensor& offset) {
    const Features features(x, norm.axis);
    const Values values = toVector<double>(x);
    const Values means = features.means([&](int64_t i, int64_t /*f*/) { return values[i]; });
    const Values variances =
        features.means([&](int64_t i, int64_t f) { return (values[i] - means[f]) * (values[i] - means[f]); });
    return Tensors{norm.normalize(x, scale, offset, means, variances), fromVector(x.type(), means),
                   fromVector(x.type(), variances)};
  };
  return constrained(op, rule, dequantizing(op, kernel));
}

Kernel gradient(OpView& op) {
  const BatchNorm norm(op);
  const auto rule = [=](const TensorTypes& in) {
    const TensorType vector = norm.perFeature(in, 4);
    return TensorTypes{
        {in[0].element, mergeShapes(in[0].shape, in[4].shape, "the operand and the gradient")}, vector, vector};
  };
  const Kernel kernel = [=](const Tensor& x, const Tensor& scale, const Tensor& mean, const Tensor& variance,
                            const Tensor& outputGradient) {
    const Features features(x, norm.axis);
    const Values values = toVector<double>(x);
    const Values scales = toVector<double>(scale);
    const Values means = toVector<double>(mean);
    const Values spread = norm.deviations(toVector<double>(variance));
    const Values given = toVector<double>(outputGradient);
    const auto normalized = [&](int64_t i, int64_t f) { return (values[i] - means[f]) / spread[f]; };
    Values byScale = features.means([&](int64_t i, int64_t f) { return given[i] * normalized(i, f); });
    Values byOffset = features.means([&](int64_t i, int64_t /*f*/) { return given[i]; });
    const Tensor byOperand = features.map([&](int64_t i, int64_t f) {
      return scales[f] / spread[f] * (given[i] - byOffset[f] - normalized(i, f) * byScale[f]);
    });
    for (Values* averages : {&byScale, &byOffset}) {
      for (double& value : *averages) value = x.size() == 0 ? 0 : value * features.count();
    }
    return Tensors{byOperand, fromVector(x.type(), byScale), fromVector(x.type(), byOffset)};
  };
  return constrained(op, rule, dequantizing(op, kernel));
}

}  // namespace

}  // namespace hlo

void addHloNormalization(Registry& ops) {
  using namespace hlo;
  constexpr OpTraits kFloats{.types = kReal | kQuantized};
  const auto featureAxis = [](ir::Op op) { return vectorsAlong(op.attribute("feature_index").as<int64_t>()); };
  add(ops, "batch_norm_inference", inference, kFloats,
      Flow::elementwise | Accuracy::one | needsNonNegative({4}) | refinedBy(featureAxis));
  add(ops, "batch_norm_training", training, kFloats, Accuracy::one | Fact::orderFree);
  add(ops, "batch_norm_grad", gradient, kFloats, Accuracy::one | Fact::orderFree | needsNonNegative({3}));
}

}  // namespace assay
