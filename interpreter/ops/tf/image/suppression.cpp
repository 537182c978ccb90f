// Non-max suppression of boxes, in each of its versions.
#include "interpreter/math/suppression.h"

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"

namespace assay {
namespace {

math::Suppression rules(int64_t limit, double overlapThreshold, double scoreThreshold) {
  require(limit >= 0, "max_output_size ", limit, " must not be negative");
  return {limit, static_cast<float>(scoreThreshold), static_cast<float>(overlapThreshold)};
}

// Soft suppression only lowers scores: it drops no box for its overlap alone.
math::Survivors suppressBoxes(const Tensor& boxes, const Tensor& scores, math::Suppression options) {
  require(options.overlapThreshold >= 0 && options.overlapThreshold <= 1, "iou_threshold ", options.overlapThreshold,
          " must be from 0 to 1");
  if (options.softSigma > 0) options.overlapThreshold = INFINITY;
  math::requireRank(scores, 1, "the scores");
  require(boxes.shape() == Shape{scores.size(), 4}, "the boxes ", boxes, " must have 4 edges for each of ", scores);
  const std::vector<float> edges = toVector<float>(boxes);
  const auto overlap = [&](int64_t box, int64_t picked) { return math::intersectionOverUnion(edges, box, picked); };
  return math::suppress(toVector<float>(scores), overlap, options);
}

Tensor pickedIndices(const math::Survivors& survivors) { return fromVector(dtype::i32, survivors.indices); }

// The indices, the scores and their number. Padding is zeros.
Tensors paddedResults(const math::Survivors& survivors, ElementType scoreType, std::optional<int64_t> length) {
  Tensors results{pickedIndices(survivors), fromVector(scoreType, survivors.scores)};
  for (Tensor& list : results)
    list = math::pad(list, Tensor(list.type()), {0}, {length.value_or(list.size()) - list.size()});
  results.push_back(fromScalar(dtype::i32, std::ssize(survivors.indices)));
  return results;
}

Tensor suppressionV3(const Tensor& boxes, const Tensor& scores, int64_t limit, double overlap, double score) {
  return pickedIndices(suppressBoxes(boxes, scores, rules(limit, overlap, score)));
}

Tensor suppressionV2(const Tensor& boxes, const Tensor& scores, int64_t limit, double overlap) {
  return suppressionV3(boxes, scores, limit, overlap, -scores.type().largestFinite());
}

Kernel suppressionV1(OpView& op) {
  return [overlap = op.attr("iou_threshold", 0.5)](const Tensor& boxes, const Tensor& scores, int64_t limit) {
    return suppressionV2(boxes, scores, limit, overlap);
  };
}

Kernel suppressionV4(OpView& op) {
  return [pads = op.attr("pad_to_max_output_size", false)](const Tensor& boxes, const Tensor& scores, int64_t limit,
                                                           double overlap, double score) -> Tensors {
    const Tensors results = paddedResults(suppressBoxes(boxes, scores, rules(limit, overlap, score)), scores.type(),
                                          pads ? std::optional(limit) : std::nullopt);
    return {results[0], results[2]};
  };
}

Kernel suppressionV5(OpView& op) {
  return [pads = op.attr("pad_to_max_output_size", false)](const Tensor& boxes, const Tensor& scores, int64_t limit,
                                                           double overlap, double score, double sigma) {
    require(sigma >= 0, "soft_nms_sigma ", sigma, " must not be negative");
    math::Suppression options = rules(limit, overlap, score);
    options.softSigma = static_cast<float>(sigma);
    return paddedResults(suppressBoxes(boxes, scores, options), scores.type(),
                         pads ? std::optional(limit) : std::nullopt);
  };
}

Tensor suppressionWithOverlaps(const Tensor& overlaps, const Tensor& scores, int64_t limit, double overlap,
                               double score) {
  math::requireRank(scores, 1, "the scores");
  const int64_t count = scores.size();
  require(overlaps.shape() == Shape{count, count}, "the overlaps ", overlaps,
          " must have a row and a column for each of ", scores);
  const std::span<const float> table = overlaps.elements<float>();
  const auto lookUp = [&](int64_t item, int64_t picked) { return table[item * count + picked]; };
  return pickedIndices(math::suppress(scores.elements<float>(), lookUp, rules(limit, overlap, score)));
}

}  // namespace

void addTfSuppression(Registry& ops) {
  const Registry::Shared all(ops, Fact::ordering | Fact::sizedByValues);
  constexpr OpTraits kScores{.types = kReal, .typedOperand = 1};
  ops.add("tf.NonMaxSuppression", suppressionV1, kScores);
  ops.add("tf.NonMaxSuppressionV2", suppressionV2, kScores);
  ops.add("tf.NonMaxSuppressionV3", suppressionV3, kScores);
  ops.add("tf.NonMaxSuppressionV4", suppressionV4, kScores);
  ops.add("tf.NonMaxSuppressionV5", suppressionV5, kScores);
  ops.add("tf.NonMaxSuppressionWithOverlaps", suppressionWithOverlaps, kScores);
}

}  // namespace assay
