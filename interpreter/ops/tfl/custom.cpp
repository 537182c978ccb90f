// tfl.custom, and the one custom op that is implemented: the last stage of a single-shot detector.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/quantize.h"
#include "interpreter/math/sort.h"
#include "interpreter/math/suppression.h"
#include "interpreter/ops/tfl/custom_options.h"
#include "interpreter/value/marks.h"

namespace assay::tfl {
namespace {

Tensor asFloats(const Tensor& x) { return convert(x.type().is(kQuantized) ? math::dequantize(x) : x, dtype::f32); }

class DetectionPostProcess {
 public:
  explicit DetectionPostProcess(const CustomOptions& options) {
    const auto number = [&](std::string_view name, double fallback = 0) {
      const auto found = options.find(name);
      return found == options.end() ? fallback : found->second;
    };
    const auto count = [&](std::string_view name, double fallback = 0) {
      const double value = number(name, fallback);
      verify(value >= 1 && value <= INT32_MAX, "the option ", name, " is ", value);
      return static_cast<int64_t>(value);
    };
    classes_ = count("num_classes");
    limit_ = count("max_detections");
    classesPerBox_ = count("max_classes_per_detection");
    byClass_ = number("use_regular_nms") != 0;
    suppression_.limit = byClass_ ? count("detections_per_class", 100) : limit_;
    // A score may equal its threshold.
    suppression_.scoreThreshold = std::nextafter(static_cast<float>(number("nms_score_threshold")), -INFINITY);
    suppression_.overlapThreshold = static_cast<float>(number("nms_iou_threshold"));
    require(suppression_.overlapThreshold > 0 && suppression_.overlapThreshold <= 1,
            "nms_iou_threshold must be in (0, 1]");
    scales_ = {number("y_scale"), number("x_scale"), number("h_scale"), number("w_scale")};
  }

  // Gives the boxes, classes and scores of the detections, and their number, all as floats.
  Tensors operator()(const Tensor& encodings, const Tensor& predictions, const Tensor& anchors) const {
    math::requireRank(encodings, 3, "the box encodings");
    math::requireRank(predictions, 3, "the class predictions");
    const int64_t count = encodings.dim(1);
    const int64_t background = predictions.dim(2) - classes_;
    require(encodings.dim(0) == 1 && encodings.dim(2) >= 4 && anchors.shape() == Shape{count, 4} &&
                predictions.dim(0) == 1 && predictions.dim(1) == count && (background == 0 || background == 1),
            encodings, ", ", predictions, " and ", anchors, " are not one image's boxes in ", classes_, " classes");
    const std::vector<float> boxes = decoded(asFloats(encodings), asFloats(anchors));
    const Tensor scores = math::sliceAlong(math::itemAlong(asFloats(predictions), 0, 0), 1, background, classes_);

    const int64_t slots = limit_ * classesPerBox_;
    Tensors results{{dtype::f32, {1, slots, 4}}, {dtype::f32, {1, slots}}, {dtype::f32, {1, slots}}};
    const std::vector<Detection> found = byClass_ ? bestOfEachClass(boxes, scores) : bestBoxes(boxes, scores);
    for (size_t slot = 0; slot < found.size(); ++slot) {
      std::copy_n(&boxes[4 * found[slot].box], 4, &results[0].mutableElements<float>()[4 * slot]);
      results[1].mutableElements<float>()[slot] = static_cast<float>(found[slot].label);
      results[2].mutableElements<float>()[slot] = found[slot].score;
    }
    // TFLite leaves the other slots as it finds them.
    const int64_t written = byClass_ ? limit_ : std::ssize(found);
    for (Tensor& result : results)
      markWhere(result, Mark::free, [&](int64_t at) { return at / (result.size() / slots) >= written; });
    results.push_back(fromVector(dtype::f32, Ints{std::ssize(found) / (byClass_ ? 1 : classesPerBox_)}));
    return results;
  }

 private:
  struct Detection {
    int64_t box;
    int64_t label;
    float score;
  };

  // From a center and a size relative to the anchor's, to two corners.
  std::vector<float> decoded(const Tensor& encodings, const Tensor& anchors) const {
    std::vector<float> corners(anchors.size());
    for (int64_t box = 0; box < anchors.dim(0); ++box) {
      const auto code = encodings.elements<float>().subspan(box * encodings.dim(2), 4);
      const auto anchor = anchors.elements<float>().subspan(4 * box, 4);
      for (const int64_t axis : {0, 1}) {
        const auto center = static_cast<float>(code[axis] / scales_[axis] * anchor[axis + 2] + anchor[axis]);
        const auto half = static_cast<float>(0.5 * std::exp(code[axis + 2] / scales_[axis + 2]) * anchor[axis + 2]);
        require(!(half < 0), "box ", box, " has a negative size");
        corners[4 * box + axis] = center - half;
        corners[4 * box + axis + 2] = center + half;
      }
    }
    return corners;
  }

  Ints survivors(const std::vector<float>& boxes, const Tensor& scores) const {
    const auto overlap = [&](int64_t a, int64_t b) { return math::intersectionOverUnion(boxes, a, b); };
    return math::suppress(scores.elements<float>(), overlap, suppression_).indices;
  }

  std::vector<Detection> bestOfEachClass(const std::vector<float>& boxes, const Tensor& scores) const {
    std::vector<Detection> found;
    for (int64_t label = 0; label < classes_; ++label) {
      const Tensor column = math::itemAlong(scores, 1, label);
      for (const int64_t box : survivors(boxes, column)) found.push_back({box, label, elementAt<float>(column, box)});
    }
    std::ranges::stable_sort(found, std::greater(), &Detection::score);
    found.resize(std::min(std::ssize(found), limit_));
    return found;
  }

  // Boxes compete by their best class, and each that survives is reported with its best few.
  std::vector<Detection> bestBoxes(const std::vector<float>& boxes, const Tensor& scores) const {
    if (classesPerBox_ > classes_) unsupported("more classes for each detection than there are classes");
    const math::TopK best = math::topK(scores, classesPerBox_);
    std::vector<Detection> found;
    for (const int64_t box : survivors(boxes, math::itemAlong(best.values, 1, 0))) {
      for (int64_t at = box * classesPerBox_; at < (box + 1) * classesPerBox_; ++at) {
        found.push_back({box, elementAt<int64_t>(best.indices, at), elementAt<float>(best.values, at)});
      }
    }
    return found;
  }

  int64_t classes_;
  int64_t limit_;
  int64_t classesPerBox_;
  bool byClass_;
  math::Suppression suppression_;
  std::array<double, 4> scales_;
};

Kernel custom(OpView& op) {
  const auto code = op.attr<std::string>("custom_code");
  if (code != "TFLite_Detection_PostProcess") unsupported("the custom op ", quoted(code));
  return DetectionPostProcess(readCustomOptions(op.attr<ir::Attribute>("custom_option")));
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflCustom(Registry& ops) { ops.add("tfl.custom", tfl::custom, Fact::readsBits); }

}  // namespace assay
