#include "interpreter/read/vhlo/properties.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace assay::ir {
namespace {

struct Row {
  std::string_view ops;  // between spaces
  std::string_view properties;
};

constexpr std::string_view kWithAccuracy =
    "cbrt cosine exponential exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan tanh";

// The first version of these has what StableHLO's op has, with nothing optional.
constexpr auto kAlike = std::to_array<Row>({
    {"abs add after_all and async_done async_start atan2 bitcast_convert case ceil clamp complex convert "
     "count_leading_zeros create_token divide dynamic_pad dynamic_reshape dynamic_update_slice floor if imag is_finite "
     "maximum minimum multiply negate not optimization_barrier or partition_id popcnt power real real_dynamic_slice "
     "remainder replica_id reshape return round_nearest_afz round_nearest_even select shift_left "
     "shift_right_arithmetic shift_right_logical sign subtract tuple uniform_dequantize uniform_quantize while xor",
     ""},
    {"batch_norm_grad batch_norm_inference batch_norm_training", "epsilon feature_index"},
    {"broadcast", "broadcast_sizes"},
    {"broadcast_in_dim", "broadcast_dimensions"},
    {"cholesky", "lower?"},
    {"compare", "compare_type? comparison_direction"},
    {"composite", "composite_attributes? decomposition name version?"},
    {"concatenate get_dimension_size set_dimension_size", "dimension"},
    {"constant", "value"},
    {"cross-replica-sum", "replica_groups"},
    {"custom_call",
     "api_version? backend_config? call_target_name called_computations? has_side_effect? operand_layouts? "
     "output_operand_aliases? result_layouts?"},
    {"dot", "precision_config?"},
    {"dynamic_broadcast_in_dim", "broadcast_dimensions known_expanding_dimensions? known_nonexpanding_dimensions?"},
    {"dynamic_iota iota", "iota_dimension"},
    {"dynamic_slice", "slice_sizes"},
    {"einsum unary_einsum", "einsum_config"},
    {"fft", "fft_length fft_type"},
    {"get_tuple_element", "index"},
    {"infeed", "infeed_config? layout?"},
    {"map reduce reverse", "dimensions"},
    {"outfeed", "outfeed_config?"},
    {"pad", "edge_padding_high edge_padding_low interior_padding"},
    {"reduce_precision", "exponent_bits mantissa_bits"},
    {"reduce_window", "base_dilations? padding? window_dilations? window_dimensions window_strides?"},
    {"rng", "rng_distribution"},
    {"rng_bit_generator", "rng_algorithm"},
    {"select_and_scatter", "padding? window_dimensions? window_strides?"},
    {"slice", "limit_indices start_indices strides"},
    {"sort", "dimension? is_stable?"},
    {"torch_index_select", "batch_dims dim"},
    {"transpose", "permutation"},
    {"triangular_solve", "left_side lower transpose_a unit_diagonal"},
});

constexpr auto kStablehlo = std::to_array<Row>({
    {kWithAccuracy, "result_accuracy?"},
    {"all_gather", "all_gather_dim channel_handle? replica_groups use_global_device_ids?"},
    {"all_reduce", "channel_handle? replica_groups use_global_device_ids?"},
    {"all_to_all", "channel_handle? concat_dimension replica_groups split_count split_dimension"},
    {"collective_broadcast", "channel_handle? replica_groups"},
    {"collective_permute", "channel_handle? source_target_pairs"},
    {"convolution",
     "batch_group_count dimension_numbers feature_group_count lhs_dilation? padding? precision_config? rhs_dilation? "
     "window_reversal? window_strides?"},
    {"dot_general", "algorithm? dot_dimension_numbers precision_config?"},
    {"dynamic_conv",
     "batch_group_count dimension_numbers feature_group_count lhs_dilation? precision_config? rhs_dilation? "
     "window_reversal? window_strides?"},
    {"dynamic_gather", "dimension_numbers indices_are_sorted?"},
    {"gather", "dimension_numbers indices_are_sorted? slice_sizes"},
    {"recv send", "channel_handle is_host_transfer? source_target_pairs?"},
    {"reduce_scatter", "channel_handle? replica_groups scatter_dimension use_global_device_ids?"},
    {"scatter", "indices_are_sorted? scatter_dimension_numbers unique_indices?"},
});

constexpr auto kVhlo = std::to_array<Row>({
    {"all_gather_v1 all_gather_v2", "all_gather_dim channel_id replica_groups use_global_device_ids"},
    {"all_reduce_v1 all_reduce_v2", "channel_id replica_groups use_global_device_ids"},
    {"all_to_all_v1 all_to_all_v2", "channel_id concat_dimension replica_groups split_count split_dimension"},
    {"call_v1", "callee"},
    {"collective_broadcast_v1", "channel_id replica_groups"},
    {"collective_permute_v1", "channel_id source_target_pairs"},
    {"composite_v2", "composite_attributes decomposition name version"},
    {"convolution_v1 dynamic_conv_v1",
     "batch_group_count feature_group_count input_batch_dimension input_feature_dimension input_spatial_dimensions "
     "kernel_input_feature_dimension kernel_output_feature_dimension kernel_spatial_dimensions lhs_dilation "
     "output_batch_dimension output_feature_dimension output_spatial_dimensions padding precision_config rhs_dilation "
     "window_reversal window_strides"},
    {"dot_general_v1",
     "lhs_batching_dimensions lhs_contracting_dimensions precision_config rhs_batching_dimensions "
     "rhs_contracting_dimensions"},
    {"dot_general_v2",
     "accumulation_type allow_imprecise_accumulation lhs_batching_dimensions lhs_component_count "
     "lhs_contracting_dimensions lhs_precision_type num_primitive_operations precision_config rhs_batching_dimensions "
     "rhs_component_count rhs_contracting_dimensions rhs_precision_type"},
    {"dynamic_conv_v2",
     "batch_group_count feature_group_count input_batch_dimension input_feature_dimension input_spatial_dimensions "
     "kernel_input_feature_dimension kernel_output_feature_dimension kernel_spatial_dimensions lhs_dilation "
     "output_batch_dimension output_feature_dimension output_spatial_dimensions precision_config rhs_dilation "
     "window_reversal window_strides"},
    {"dynamic_gather_v1", "collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims start_index_map"},
    {"dynamic_gather_v2",
     "collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims operand_batching_dims start_index_map "
     "start_indices_batching_dims"},
    {"func_v1", "arg_attrs function_type res_attrs sym_name sym_visibility"},
    {"gather_v1", "collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims slice_sizes start_index_map"},
    {"gather_v2",
     "collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims operand_batching_dims slice_sizes "
     "start_index_map start_indices_batching_dims"},
    {"recv_v1 send_v1", "channel_id channel_type is_host_transfer"},
    {"recv_v2 send_v2", "channel_id channel_type is_host_transfer source_target_pairs"},
    {"reduce_scatter_v1", "channel_id replica_groups scatter_dimension use_global_device_ids"},
    {"scatter_v1",
     "index_vector_dim indices_are_sorted inserted_window_dims scatter_dims_to_operand_dims unique_indices "
     "update_window_dims"},
    {"scatter_v2",
     "index_vector_dim indices_are_sorted input_batching_dims inserted_window_dims scatter_dims_to_operand_dims "
     "scatter_indices_batching_dims unique_indices update_window_dims"},
});

constexpr auto kChloBroadcasting = std::to_array<Row>({
    {"add and atan2 complex divide maximum minimum multiply next_after or polygamma power remainder shift_left "
     "shift_right_arithmetic shift_right_logical subtract xor zeta",
     "broadcast_dimensions?"},
    {"compare", "broadcast_dimensions? compare_type? comparison_direction"},
});

constexpr auto kChlo = std::to_array<Row>({
    {"constant constant_like", "value"},
    {"ragged_dot", "precision_config? ragged_dot_dimension_numbers"},
    {"scan", "dimension is_associative? is_reverse? scan_dim_size? operandSegmentSizes resultSegmentSizes"},
    {"top_k", "k"},
});

constexpr auto kSdy = std::to_array<Row>({
    {"manual_computation", "in_shardings manual_axes out_shardings"},
    {"mesh", "mesh sym_name"},
    {"reshard sharding_constraint", "sharding"},
    {"sharding_group", "group_id"},
});

llvm::StringMap<std::string_view> makeTable() {
  llvm::StringMap<std::string_view> table;
  const auto add = [&](llvm::StringRef prefix, llvm::ArrayRef<Row> rows, llvm::StringRef suffix = "") {
    for (const Row& row : rows) {
      for (const llvm::StringRef op : llvm::split(row.ops, ' ')) table[(prefix + op + suffix).str()] = row.properties;
    }
  };
  add("stablehlo.", kAlike);
  add("stablehlo.", kStablehlo);
  add("vhlo.", kAlike, "_v1");
  add("vhlo.", kVhlo);
  add("vhlo.", Row{kWithAccuracy, ""}, "_v1");
  add("vhlo.", Row{kWithAccuracy, "result_accuracy"}, "_v2");
  add("chlo.broadcast_", kChloBroadcasting);
  add("chlo.", kChlo);
  add("sdy.", kSdy);
  return table;
}

}  // namespace

std::optional<std::string_view> propertiesOf(std::string_view op) {
  static const llvm::StringMap<std::string_view> table = makeTable();
  const auto found = table.find(op);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace assay::ir
