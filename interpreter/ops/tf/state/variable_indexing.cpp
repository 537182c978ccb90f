// Reads and updates parts of a variable.
#include "interpreter/exec/marking.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/gather.h"
#include "interpreter/ops/tf/indexing/bad_indices.h"
#include "interpreter/ops/tf/indexing/races.h"
#include "interpreter/ops/tf/shapes/slicing.h"
#include "interpreter/ops/tf/state/resources.h"

namespace assay {
namespace {

using math::Combine;

Tensor readIndexable(const Tensor& handle, ElementType type) {
  Tensor value = readVariable(handle);
  requireVariableType(value, type);
  math::requireRankAtLeast(value, 1, "the variable");
  return value;
}

Kernel gather(OpView& op) {
  op.ignore({"validate_indices"});
  const int64_t batchRank = op.attr("batch_dims", 0);
  verify(batchRank >= 0, "batch_dims must not be negative, got ", batchRank);
  return [batchRank, type = op.resultType().element](const Tensor& handle, const Tensor& indices) {
    return math::gather(readIndexable(handle, type), indices, batchRank, batchRank);
  };
}

Kernel gatherNd(OpView& op) {
  return [type = op.resultType().element](const Tensor& handle, const Tensor& indices) {
    return math::gatherNd(readIndexable(handle, type), indices);
  };
}

void verifyUpdates(OpView& op, Combine combine) {
  op.ignore({"use_locking"});
  const bool compares = combine == Combine::min || combine == Combine::max;
  const ElementType type = op.operandType(2).element;
  verify(combine == Combine::replace || type.is(compares ? kInteger | kReal : kNumeric),
         "does not take elements of type ", type);
}

template <Combine How>
Kernel scatter(OpView& op) {
  verifyUpdates(op, How);
  return [](Context& context, const Tensor& handle, const Tensor& indices, const Tensor& updates) {
    updateVariable(handle, [&](Tensor value) {
      requireVariableType(value, updates.type());
      value = tf::scatterUnordered(std::move(value), indices, updates, How);
      noteMarks(context, value);
      return value;
    });
  };
}

template <Combine How>
Kernel scatterNd(OpView& op) {
  verifyUpdates(op, How);
  return [policy = tf::badIndexPolicy(op)](Context& context, const Tensor& handle, const Tensor& indices,
                                           const Tensor& updates) {
    updateVariable(handle, [&](Tensor value) {
      requireVariableType(value, updates.type());
      math::requireRankAtLeast(value, 1, "the variable");
      // TensorFlow checks a vector as a list of rows, but then updates only the first.
      if (indices.rank() == 1 && indices.size() > 1) unsupported("a vector of several indices is not supported");
      const Tensor vectors = indices.rank() == 1 ? indices.reshaped({indices.size(), 1}) : indices;
      value = tf::scatterNdUnordered(std::move(value), vectors, updates, How, policy);
      noteMarks(context, value);
      return value;
    });
  };
}

Kernel stridedSliceAssign(OpView& op) {
  return [masks = tf::sliceMasks(op)](const Tensor& handle, const Tensor& begin, const Tensor& end,
                                      const Tensor& strides, const Tensor& update) {
    updateVariable(handle, [&](Tensor value) {
      requireVariableType(value, update.type());
      const math::StridedSlice slice = tf::resolveSlice(value.shape(), begin, end, strides, masks);
      return tf::assignSlice(std::move(value), slice, update);
    });
  };
}

}  // namespace

void addTfVariableIndexing(Registry& ops) {
  const OpFacts gathers = Fact::variable | moves({0}) | indexedBy({1}) | givesContent(0, OpFacts::Content::flat);
  const OpFacts scatters = indexedBy({1}) | takesContent(2, OpFacts::Content::flat);
  const OpFacts combines = scatters | accumulates({0, 2});
  const auto addUpdate = [&](const std::string& name, const Binder& binder, const OpFacts& facts) {
    addWithReferenceTwin(ops, "tf.Resource" + name, "tf." + name, binder, facts);
  };
  ops.add("tf.ResourceGather", gather, {.types = kResource}, gathers);
  ops.add("tf.ResourceGatherNd", gatherNd, {.types = kResource}, gathers);
  addUpdate("ScatterAdd", scatter<Combine::add>, combines | Fact::orderFree);
  addUpdate("ScatterDiv", scatter<Combine::divide>, scatters | dividesBy({2}));
  addUpdate("ScatterMax", scatter<Combine::max>, combines);
  addUpdate("ScatterMin", scatter<Combine::min>, combines);
  addUpdate("ScatterMul", scatter<Combine::multiply>, combines | Fact::orderFree);
  addUpdate("ScatterNdAdd", scatterNd<Combine::add>, combines | Fact::orderFree);
  addUpdate("ScatterNdMax", scatterNd<Combine::max>, combines);
  addUpdate("ScatterNdMin", scatterNd<Combine::min>, combines);
  addUpdate("ScatterNdSub", scatterNd<Combine::subtract>, combines | Fact::orderFree);
  addUpdate("ScatterNdUpdate", scatterNd<Combine::replace>, scatters | moves({0, 2}));
  addUpdate("ScatterSub", scatter<Combine::subtract>, combines | Fact::orderFree);
  addUpdate("ScatterUpdate", scatter<Combine::replace>, scatters | moves({0, 2}));
  addUpdate("StridedSliceAssign", stridedSliceAssign, moves({0, 4}) | takesContent(4, OpFacts::Content::flat));
}

}  // namespace assay
