// `linalg.generic` and the named ops. MLIR gives each named op its loops, its maps and a body, so one kernel serves
// all.
#include <numeric>

#include "interpreter/math/movement.h"
#include "interpreter/ops/linalg/destination.h"
#include "interpreter/ops/linalg/nest.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using linalg::Body;
using linalg::Nest;

// clang-format off
constexpr std::string_view kStructuredOps[] = {
    "abs", "add", "batch_matmul", "batch_matvec", "batch_mmt4d", "batch_reduce_matmul", "batch_vecmat", "broadcast",
    "ceil", "contract", "conv_1d", "conv_1d_ncw_fcw", "conv_1d_nwc_wcf", "conv_2d", "conv_2d_nchw_fchw",
    "conv_2d_nchw_fchw_q", "conv_2d_ngchw_fgchw", "conv_2d_ngchw_gfchw", "conv_2d_ngchw_gfchw_q", "conv_2d_nhwc_fhwc",
    "conv_2d_nhwc_fhwc_q", "conv_2d_nhwc_hwcf", "conv_2d_nhwc_hwcf_q", "conv_2d_nhwgc_gfhwc", "conv_2d_nhwgc_gfhwc_q",
    "conv_3d", "conv_3d_ncdhw_fcdhw", "conv_3d_ndhwc_dhwcf", "conv_3d_ndhwc_dhwcf_q", "copy",
    "depthwise_conv_1d_ncw_cw", "depthwise_conv_1d_nwc_wc", "depthwise_conv_1d_nwc_wcm", "depthwise_conv_2d_nchw_chw",
    "depthwise_conv_2d_nhwc_hwc", "depthwise_conv_2d_nhwc_hwc_q", "depthwise_conv_2d_nhwc_hwcm",
    "depthwise_conv_2d_nhwc_hwcm_q", "depthwise_conv_3d_ncdhw_cdhw", "depthwise_conv_3d_ndhwc_dhwc",
    "depthwise_conv_3d_ndhwc_dhwcm", "div", "div_unsigned", "dot", "elementwise", "erf", "exp", "fill", "fill_rng_2d",
    "floor", "generic", "log", "map", "matmul", "matvec", "max", "min", "mmt4d", "mul", "negf", "pooling_nchw_max",
    "pooling_nchw_sum", "pooling_ncw_max", "pooling_ncw_sum", "pooling_ndhwc_max", "pooling_ndhwc_min",
    "pooling_ndhwc_sum", "pooling_nhwc_max", "pooling_nhwc_max_unsigned", "pooling_nhwc_min",
    "pooling_nhwc_min_unsigned", "pooling_nhwc_sum", "pooling_nwc_max", "pooling_nwc_max_unsigned", "pooling_nwc_min",
    "pooling_nwc_min_unsigned", "pooling_nwc_sum", "powf", "quantized_batch_matmul", "quantized_matmul", "reciprocal",
    "reduce", "round", "rsqrt", "select", "sqrt", "square", "sub", "tanh", "transpose", "vecmat"};
// clang-format on

Tensors runNest(Context& context, const Body& body, Tensors operands) {
  Nest nest(context, body, std::move(operands));
  if (!nest.isEmpty() && !linalg::runInBulk(nest)) linalg::runPointByPoint(nest);
  Tensors results;
  for (size_t i = body.inputCount; i < body.operandCount(); ++i) {
    if (!nest.isBuffer(i)) results.push_back(std::move(nest.operands[i]));
  }
  return results;
}

// Where a shape is open, so are the loops, and with them every element of the results and any error.
Tensors runUnderShapes(Context& context, const Body& body, Tensors operands) {
  std::vector<Mark> onShapes;
  for (Tensor& operand : operands) {
    onShapes.push_back(coversShape(operand.worstMark()) ? operand.worstMark() : Mark::defined);
    if (onShapes.back() != Mark::defined) operand.setMarks(Mark::defined);
  }
  const Mark onLoops = loosened(std::ranges::max(onShapes));
  try {
    Tensors results = runNest(context, body, std::move(operands));
    for (size_t i = 0; i < results.size(); ++i) addMark(results[i], std::max(onLoops, onShapes[body.inputCount + i]));
    return results;
  } catch (Error& error) {
    error.isOptional = error.isOptional || isOpen(onLoops);
    throw;
  }
}

Kernel structured(OpView& op) {
  // The maps, the loops and the body say all that these do.
  op.ignore({"cast", "dilations", "dimensions", "doc", "indexing_maps", "iterator_types", "kind", "library_call",
             "operandSegmentSizes", "permutation", "strides"});
  return [body = std::make_shared<const Body>(op)](Context& context, Tensors operands) {
    return operands.empty() ? runNest(context, *body, {}) : runUnderShapes(context, *body, std::move(operands));
  };
}

Kernel loopIndex(OpView& op) {
  return [loop = op.attr<int64_t>("dim")](Context& context) {
    const linalg::Points* points = context.state<linalg::InnermostNest>().points;
    verify(points != nullptr && loop >= 0 && loop < std::ssize(points->starts), "is in no op that has loop ", loop);
    const int64_t start = points->starts[loop];
    if (points->sizes.empty() || points->sizes[loop] == 1) return fromScalar(dtype::index, start);
    Ints indices(points->sizes[loop]);
    std::iota(indices.begin(), indices.end(), start);
    const Tensor box = math::broadcastInAxes(fromVector(dtype::index, indices), points->sizes, {loop});
    return box.reshaped({box.size()});
  };
}

OpFacts factsOfNest(ir::Op op) {
  const OpFacts facts = linalg::factsOnBuffers(op);
  return ir::isStructured(op) && ir::hasReductionLoop(op) ? facts | Fact::orderFree : facts;
}

}  // namespace

void addLinalgStructured(Registry& ops) {
  for (const std::string_view name : kStructuredOps)
    ops.add(concat("linalg.", name), structured, Flow::forwarding | Fact::appliesToElements | refinedBy(factsOfNest));
  ops.add("linalg.index", loopIndex);
  ops.addTerminator("linalg.yield");
}

}  // namespace assay
