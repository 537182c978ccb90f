// Padding with a constant or with a mirror image.
#include "interpreter/math/movement.h"
#include "interpreter/math/rearrange.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"

namespace assay {
namespace {

Tensor padV2(const Tensor& x, const Tensor& paddings, const Tensor& value) {
  const auto [low, high] = math::edgesOf(paddings, x.rank(), "the paddings");
  return math::pad(x, value, low, high);
}

Tensor pad(const Tensor& x, const Tensor& paddings) { return padV2(x, paddings, Tensor(x.type())); }

math::Mirror mirrorMode(OpView& op) { return static_cast<math::Mirror>(op.choice("mode", {"REFLECT", "SYMMETRIC"})); }

Kernel mirrorPad(OpView& op) {
  return [mirror = mirrorMode(op)](const Tensor& x, const Tensor& paddings) {
    return math::mirrorPad(x, math::edgesOf(paddings, x.rank(), "the paddings"), mirror);
  };
}

// Cuts the padding off one axis, and adds each edge to the elements that it shows.
Tensor foldEdges(const Tensor& padded, int64_t axis, int64_t low, int64_t high, math::Mirror mirror) {
  static const auto kAdd = tf::binary([](Numeric auto x, Numeric auto y) { return x + y; });
  const int64_t skipped = mirror == math::Mirror::reflect ? 1 : 0;
  const int64_t length = padded.dim(axis) - checkedAdd(low, high);
  require(length >= std::max(low, high) + skipped, "axis ", axis, " of ", padded, " is too short to have mirrors of ",
          low, " and ", high, " elements");
  Tensor result = math::sliceAlong(padded, axis, low, length);
  const auto addEdge = [&](int64_t from, int64_t to, int64_t count) {
    const Tensor edge = math::reverse(math::sliceAlong(padded, axis, from, count), {axis});
    const Tensor sum = kAdd(math::sliceAlong(result, axis, to, count), edge);
    Ints starts(padded.rank());
    starts[axis] = to;
    result = math::updateSlice(std::move(result), sum, starts);
  };
  addEdge(0, skipped, low);
  addEdge(low + length, length - skipped - high, high);
  return result;
}

Kernel mirrorPadGradient(OpView& op) {
  return [mirror = mirrorMode(op)](Tensor gradient, const Tensor& paddings) {
    const auto [low, high] = math::edgesOf(paddings, gradient.rank(), "the paddings");
    for (int64_t axis = 0; axis < gradient.rank(); ++axis) {
      gradient = foldEdges(gradient, axis, low[axis], high[axis], mirror);
    }
    return gradient;
  };
}

}  // namespace

void addTfPadding(Registry& ops) {
  ops.add("tf.MirrorPad", mirrorPad, moves({0}) | Fact::pad);
  ops.add("tf.MirrorPadGrad", mirrorPadGradient, {.types = kNumeric}, accumulates({0}) | Fact::orderFree);
  ops.add("tf.Pad", pad, {.types = kBoolean | kNumeric | kQint | kString}, moves({0}) | Fact::pad);
  ops.add("tf.PadV2", padV2, moves({0, 2}) | Fact::pad);
}

}  // namespace assay
