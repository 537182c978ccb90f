// Calls that TensorFlow hands to another device or to a batching queue. Here they run in place.
#include <algorithm>
#include <utility>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

Kernel remoteCall(OpView& op) {
  return [callee = op.function("f")](Context& context, const Tensor& /*target*/, Tensors arguments) {
    return callee(context, std::move(arguments));
  };
}

Kernel partitionedCall(OpView& op) {
  op.ignore({"autotuner_thresh", "config", "config_proto", "executor_type"});
  return [callee = op.function("f")](Context& context, Tensors arguments, const Tensor& /*core*/) {
    return callee(context, std::move(arguments));
  };
}

Tensor rowsOf(const Tensor& batch, const Ints& rows) {
  Tensor taken = math::takeAlong(batch, 0, rows);
  if (batch.unspecified()) addMask(taken, math::takeAlong(maskOf(batch), 0, rows));
  return taken;
}

// The only request makes a batch by itself, padded with its first row to the next size that is allowed.
Kernel batchFunction(OpView& op) {
  op.ignore({"batch_timeout_micros", "batching_queue", "container", "low_priority_allowed_batch_sizes",
             "low_priority_batch_timeout_micros", "low_priority_max_batch_size", "low_priority_max_enqueued_batches",
             "max_enqueued_batches", "mixed_priority_policy", "num_batch_threads", "shared_name"});
  if (op.attr("batch_padding_policy", "PAD_UP") != "PAD_UP") unsupported("only the policy PAD_UP is supported");
  const Ints segments = op.attr("operandSegmentSizes", op.attr("operand_segment_sizes", Ints()));
  verify(segments.size() == 2 && segments[0] > 0 && std::cmp_less_equal(segments[0], op.operandCount()),
         "operandSegmentSizes must count the batched and the captured operands");
  return [callee = op.function("f"), batched = segments[0], most = op.attr<int64_t>("max_batch_size"),
          splits = op.attr("enable_large_batch_splitting", false),
          allowed = op.attr("allowed_batch_sizes", Ints())](Context& context, Tensors arguments) {
    const int64_t size = arguments[0].dim(0);
    require(size <= most, "a batch of ", size, " exceeds the maximum of ", most);
    const auto next = std::ranges::find_if(allowed, [&](int64_t candidate) { return candidate >= size; });
    if (size == 0 || (splits && !allowed.empty() && next == allowed.end())) {
      unsupported("an empty batch, or one that has to be split, is not supported");
    }
    const int64_t padded = next == allowed.end() ? size : *next;
    Ints rows = integers(Tensor(dtype::i64, {padded}));
    std::ranges::copy(math::sequence(size), rows.begin());
    for (Tensor& argument : std::span(arguments).first(batched)) {
      require(argument.dim(0) == size, argument, " is not a batch of ", size);
      argument = rowsOf(argument, rows);
    }
    rows.resize(size);
    Tensors results = callee(context, std::move(arguments));
    for (Tensor& result : results) {
      require(result.dim(0) == padded, "the result ", result, " is not a batch of ", padded);
      result = rowsOf(result, rows);
    }
    return results;
  };
}

}  // namespace

void addTfLaunch(Registry& ops) {
  ops.add("tf.BatchFunction", batchFunction, calls("f"));
  ops.add("tf.RemoteCall", remoteCall, calls("f"));
  ops.add("tf.TPUPartitionedCall", partitionedCall, calls("f"));
}

}  // namespace assay
