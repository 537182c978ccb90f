// Datasets that tune threads and buffers. Nothing is made before it is asked for, so they hand their input on.
#include "interpreter/ops/tf/data/kernel.h"
#include "interpreter/value/protobuf.h"

namespace assay {
namespace {

Tensor unchanged(const Tensor& dataset, const Tensors& /*settings*/) {
  const DatasetPointer source = datasetIn(dataset);
  return makeDataset(source->cardinality, [source] {
    return [input = Cursor(source)](Traversal& traversal, Tensors& element) mutable {
      return input.next(traversal, element);
    };
  });
}

Kernel tuning(OpView& op) {
  op.ignore({"algorithm", "cpu_budget", "has_captured_ref", "optimization_configs", "ram_budget"});
  return unchanged;
}

// The options are a protocol buffer, in which field 1 is `deterministic`.
Kernel options(OpView& op) {
  const auto serialized = op.attr<std::string>("serialized_options");
  return [sloppy = protobuf::Message(serialized).integers(1) == Ints{0}](const Tensor& dataset) {
    const Tensor result = unchanged(dataset, {});
    auto& open = result.object<Dataset>("a dataset").open;
    open = [sloppy, inner = open] { return withOrder(sloppy, inner()); };
    return result;
  };
}

Kernel prefetch(OpView& op) {
  op.ignore({"buffer_size_min", "legacy_autotune", "slack_period"});
  return [](const Tensor& dataset, int64_t bufferSize) {
    require(bufferSize >= -1, "the buffer size cannot be ", bufferSize);
    return unchanged(dataset, {});
  };
}

}  // namespace

void addTfDatasetTuning(Registry& ops) {
  addDataset(ops, "tf.FinalizeDataset", tuning);
  addDataset(ops, "tf.MaxIntraOpParallelismDataset", tuning);
  addDataset(ops, "tf.ModelDataset", tuning);
  addDataset(ops, "tf.OptimizeDatasetV2", tuning);
  addDataset(ops, "tf.OptionsDataset", options);
  addDataset(ops, "tf.PrefetchDataset", prefetch);
  addDataset(ops, "tf.PrivateThreadPoolDataset", tuning);
  addDataset(ops, "tf.RewriteDataset", tuning);
}

}  // namespace assay
