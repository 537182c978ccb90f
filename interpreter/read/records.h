// StableHLO's attributes that have named fields, built from formats that keep the fields apart. Only files that include
// MLIR anyway include this.
#pragma once

#include <mlir/IR/OperationSupport.h>

namespace assay::ir {

struct Record {
  llvm::StringRef start;   // up to the first field
  llvm::StringRef fields;  // in the order of the dialect's bytecode; a list's name ends in []
  llvm::StringRef dialect = "stablehlo";
};

inline constexpr Record kChannel{"channel_handle<", "handle type"};
inline constexpr Record kConvolutionAxes{
    "conv<raw ",
    "input_batch_dimension input_feature_dimension input_spatial_dimensions[] kernel_input_feature_dimension "
    "kernel_output_feature_dimension kernel_spatial_dimensions[] output_batch_dimension output_feature_dimension "
    "output_spatial_dimensions[]"};
inline constexpr Record kDotAlgorithm{"dot_algorithm<",
                                      "lhs_precision_type rhs_precision_type accumulation_type lhs_component_count "
                                      "rhs_component_count num_primitive_operations allow_imprecise_accumulation"};
inline constexpr Record kDotAxes{
    "dot<",
    "lhs_batching_dimensions[] rhs_batching_dimensions[] lhs_contracting_dimensions[] rhs_contracting_dimensions[]"};
inline constexpr Record kGatherAxes{"gather<",
                                    "offset_dims[] collapsed_slice_dims[] operand_batching_dims[] "
                                    "start_indices_batching_dims[] start_index_map[] index_vector_dim"};
inline constexpr Record kScatterAxes{"scatter<",
                                     "update_window_dims[] inserted_window_dims[] input_batching_dims[] "
                                     "scatter_indices_batching_dims[] scatter_dims_to_operand_dims[] index_vector_dim"};

// Takes the record's fields out of the list, where they are integers, arrays of i64, booleans or types.
mlir::Attribute takeRecord(mlir::NamedAttrList& fields, const Record& record, mlir::MLIRContext* context);

// Such as #stablehlo<precision HIGH>.
mlir::Attribute enumeration(mlir::MLIRContext* context, llvm::StringRef kind, llvm::StringRef name,
                            llvm::StringRef dialect = "stablehlo");

}  // namespace assay::ir
