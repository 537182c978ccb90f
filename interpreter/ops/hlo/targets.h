// The binders of the custom_call targets that live beside the ops that they resemble.
#pragma once

#include "interpreter/exec/kernel.h"
#include "interpreter/exec/op_view.h"

namespace assay::hlo {

// An entry of a custom call's backend_config or mhlo.backend_config, or an absent attribute.
ir::Attribute backendOption(OpView& op, std::string_view name);
// The one function in called_computations.
Routine calledComputation(OpView& op);

// The functions that MHLO has as CHLO defines them. StableHLO carries them as custom calls such as @mhlo.erf.
inline constexpr std::array<std::string_view, 8> kSharedWithChlo{"acos",  "acosh", "asin", "asinh",
                                                                 "atanh", "cosh",  "erf",  "sinh"};
// Binds an op as the op of another name.
Kernel bindAs(OpView& op, std::string_view name);

Kernel dynamicReduceWindow(OpView& op);
Kernel dynamicRngBitGenerator(OpView& op);
Kernel topKTarget(OpView& op);
Kernel dynamicTopK(OpView& op);
Kernel approximateTopK(OpView& op);
Kernel dynamicApproximateTopK(OpView& op);

// For a target such as lapack_sgetrf_ffi.
bool isLapackRoutine(std::string_view target);
Kernel lapackRoutine(OpView& op, std::string_view target);
// By its name for real numbers, such as getrf, for any element type.
Kernel lapackRoutineNamed(OpView& op, std::string_view name);

// For a GPU's target such as cusolver_getrf_ffi, or a TPU's such as Qr.
bool isAcceleratorRoutine(std::string_view target);
Kernel acceleratorRoutine(OpView& op, std::string_view target);

}  // namespace assay::hlo
