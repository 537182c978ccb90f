// The tf_device dialect, on one host: placement changes no value, and replicas take turns.
#include <algorithm>
#include <utility>

#include "interpreter/exec/registry.h"
#include "interpreter/ops/hlo/process_grid.h"
#include "interpreter/ops/tf/control/calling.h"

namespace assay {
namespace {

// Where a computation runs, and how it is compiled for and spread over the cores there.
bool isPlacement(const ir::Attribute& attribute) {
  constexpr std::array<std::string_view, 23> kNames{"allow_soft_placement",
                                                    "cluster_attr",
                                                    "computation_shape",
                                                    "device",
                                                    "device_assignment",
                                                    "devices",
                                                    "host_compute_core",
                                                    "input_sharding_configuration",
                                                    "name",
                                                    "num_cores_per_replica",
                                                    "num_replicas",
                                                    "output_sharding_configuration",
                                                    "padding_map",
                                                    "policy",
                                                    "step_marker_location",
                                                    "topology",
                                                    "tpu_compile_options_proto",
                                                    "use_shardy_partitioner",
                                                    "use_spmd_for_xla_partitioning",
                                                    "use_tpu",
                                                    "arg_attrs",
                                                    "res_attrs",
                                                    "is_stateless"};
  return std::ranges::find(kNames, attribute.name()) != kNames.end();
}

Kernel inPlace(OpView& op) {
  const Routine body = op.region(0);
  body.verifySignature("the body", 0, op.resultCount());
  return [body](Context& context) { return body(context, {}); };
}

Kernel call(OpView& op) { return tf::calling(op, op.function("func"), "the function"); }

// The regions may run in any order, so they run in the one that they are written in.
Kernel parallelExecute(OpView& op) {
  std::vector<Routine> bodies;
  for (size_t index = 0; index < op.regionCount(); ++index) bodies.push_back(op.region(index));
  return [bodies](Context& context) {
    Tensors results;
    for (const Routine& body : bodies) std::ranges::move(body(context, {}), std::back_inserter(results));
    return results;
  };
}

// The operands are `n` for each replicated argument and then one for each packed argument. The results are likewise
// `n` for each value that the body returns.
Kernel replicate(OpView& op) {
  const auto n = static_cast<size_t>(op.attr<int64_t>("n"));
  const Ints segments = op.attr("operandSegmentSizes", op.attr("operand_segment_sizes", Ints()));
  verify(segments.size() == 2 && segments[0] >= 0 && segments[1] >= 0 &&
             std::cmp_equal(segments[0] + segments[1], op.operandCount()),
         "operandSegmentSizes must count the replicated and the packed operands");
  const size_t replicated = segments[0];
  verify(n > 0 && n <= INT32_MAX && replicated % n == 0 && op.resultCount() % n == 0,
         "needs an operand of each replicated input, and a result of each output, for each of its replicas");
  const Routine body = op.region(0);
  body.verifySignature("the body", replicated / n + segments[1], op.resultCount() / n);
  return [=, resultCount = op.resultCount()](Context& context, const Tensors& operands) {
    Tensors results(resultCount);
    const Routine closure = body.captured(context);
    hlo::ProcessGrid(static_cast<int64_t>(n), 1).run(context, [&](size_t replica) {
      Tensors values;
      for (size_t i = replica; i < replicated; i += n) values.push_back(operands[i]);
      values.insert(values.end(), operands.begin() + segments[0], operands.end());
      values = closure(context, std::move(values));
      for (size_t i = 0; i < values.size(); ++i) results[i * n + replica] = std::move(values[i]);
    });
    return results;
  };
}

}  // namespace

void addTfDevice(Registry& ops) {
  constexpr OpTraits kCall{.references = ~uint64_t{0}};
  ops.ignoreAttributes("tf_device", isPlacement);
  ops.add("tf_device.cluster", inPlace, kCall, Flow::forwarding | Fact::wrapper);
  ops.add("tf_device.cluster_func", call, kCall, calls("func"));
  ops.add("tf_device.launch", inPlace, kCall, Flow::forwarding | Fact::wrapper);
  ops.add("tf_device.launch_func", call, kCall, calls("func"));
  ops.add("tf_device.parallel_execute", parallelExecute, kCall, Flow::forwarding);
  ops.add("tf_device.replicate", replicate, kCall, Flow::forwarding);
  ops.addTerminator("tf_device.return");
}

}  // namespace assay
