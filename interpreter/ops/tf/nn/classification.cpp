// Softmax and the cross entropies.
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/math/softmax.h"

namespace assay {
namespace {

using math::Elementwise;

Tensor softmax(const Tensor& logits) { return math::softmax(logits); }

// The gradient of a cross entropy with respect to the logits.
Tensor excessProbabilities(const Tensor& logProbabilities, const Tensor& labels) {
  static const auto kExcess = Elementwise::binary([](Real auto x, Real auto label) { return std::exp(x) - label; });
  return kExcess(logProbabilities, labels);
}

Tensors crossEntropy(const Tensor& logits, const Tensor& labels) {
  static const auto kSurprise = Elementwise::binary([](Real auto x, Real auto label) { return -x * label; });
  math::verifySameType(logits, labels);
  const Tensor scores = math::broadcastTo(logits, math::broadcastShape(logits.shape(), labels.shape()));
  math::requireRank(scores, 2, "the logits and labels together");
  const Tensor logProbabilities = math::logSoftmax(convert(scores, dtype::f64));
  const Tensor wanted = convert(labels, dtype::f64);
  return {convert(math::reduce(kSurprise(logProbabilities, wanted), {1}, math::Fold::sum), logits.type()),
          convert(excessProbabilities(logProbabilities, wanted), logits.type())};
}

Tensors sparseCrossEntropy(const Tensor& logits, const Tensor& labels) {
  math::requireRank(logits, 2, "the logits");
  require(labels.shape() == Shape{logits.dim(0)}, "the labels ", labels, " must have one element for each row of ",
          logits);
  const int64_t classes = logits.dim(1);
  require(classes > 0, "the logits ", logits, " must have at least one class");
  const Tensor logProbabilities = math::logSoftmax(convert(logits, dtype::f64));
  Tensor wanted(dtype::f64, logits.shape());
  std::vector<double> losses;
  for (const int64_t label : integers(labels)) {
    require(label >= 0 && label < classes, "the label ", label, " is out of range for ", classes, " classes");
    const int64_t position = std::ssize(losses) * classes + label;
    wanted.mutableElements<double>()[position] = 1;
    losses.push_back(0 - logProbabilities.elements<double>()[position]);
  }
  return {fromVector(logits.type(), losses), convert(excessProbabilities(logProbabilities, wanted), logits.type())};
}

}  // namespace

void addTfClassification(Registry& ops) {
  constexpr OpTraits kFloats{.types = kReal};
  ops.add("tf.LogSoftmax", math::logSoftmax, kFloats, alongLast(1) | Fact::orderFree | Accuracy::one);
  ops.add("tf.Softmax", softmax, kFloats, alongLast(1) | Fact::orderFree | Accuracy::element);
  ops.add("tf.SoftmaxCrossEntropyWithLogits", crossEntropy, kFloats,
          alongLast(1, {0, 1}) | Fact::orderFree | Accuracy::one);
  ops.add("tf.SparseSoftmaxCrossEntropyWithLogits", sparseCrossEntropy, kFloats,
          alongLast(1) | indexedBy({1}) | Fact::orderFree | Accuracy::one);
}

}  // namespace assay
