"""The passes that take a program of MLIR's own dialects to the `llvm` dialect, with no optimisation among them."""

import re

# The ops that only the transform dialect lowers.
TRANSFORMS = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @linalg(%root: !transform.any_op {transform.readonly}) {
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
    %0 = transform.structured.decompose_interface %softmax : (!transform.any_op) -> !transform.any_op
    %winograd = transform.structured.match ops{["linalg.winograd_filter_transform", "linalg.winograd_input_transform",
        "linalg.winograd_output_transform"]} in %root : (!transform.any_op) -> !transform.any_op
    %3 = transform.structured.decompose_winograd_op %winograd : (!transform.any_op) -> !transform.any_op
    %packs = transform.structured.match ops{["linalg.pack"]} in %root
        : (!transform.any_op) -> !transform.op<"linalg.pack">
    %1:3 = transform.structured.lower_pack %packs {lowerPadLikeWithInsertSlice = false} : (!transform.op<"linalg.pack">)
        -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root
        : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %2:4 = transform.structured.lower_unpack %unpacks {lowerUnpadLikeWithExtractSlice = false}
        : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
            !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
  transform.named_sequence @vector(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root {
      transform.apply_patterns.vector.lower_scan
    } : !transform.any_op
    transform.yield
  }
}
"""

_ALWAYS = ""
# Each step runs if the program's text matches its pattern.
_STEPS = (
    (r"tosa\.transpose_conv2d", "func.func(tosa-optional-decompositions)"),
    (r"tosa\.variable", "tosa-to-mlprogram"),
    (r"tosa\.", "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg)"),
    (r"tosa\.", "tosa-to-arith{include-apply-rescale},tosa-to-tensor,cse"),
    (r"quant\.", "func.func(lower-quant-ops),strip-func-quant-types,canonicalize"),
    (r"\bshape\.", "func.func(shape-to-shape-lowering),convert-shape-to-std,convert-shape-constraints"),
    (r"shape\.(cstr_|assuming|const_witness)", "canonicalize"),
    (r"linalg\.(softmax|pack|unpack|winograd)", "transform-interpreter{entry-point=linalg}"),
    (r"vector\.mask\b", "func.func(lower-vector-mask)"),
    (r"tensor<", "convert-elementwise-to-linalg"),
    (r"tensor<", "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "
                 "function-boundary-type-conversion=identity-layout-map}"),
    (r"memref\.realloc", "expand-realloc"),
    (r"bufferization\.", "convert-bufferization-to-memref"),
    (_ALWAYS, "convert-linalg-to-loops"),
    (r"scf\.forall", "scf-forall-to-for"),
    (r"affine\.(de)?linearize_index", "affine-expand-index-ops"),
    (r"affine\.vector_", "lower-affine"),
    (r"vector\.multi_reduction", "func.func(lower-vector-multi-reduction)"),
    (r"vector\.scan", "transform-interpreter{entry-point=vector}"),
    (r"vector\.", "convert-vector-to-scf"),
    (r"memref\.reshape|tensor\.reshape", "memref-expand"),
    (r"arith\.scaling_", "arith-expand"),
    (r"math\.clampf", "math-expand-ops{ops=clampf}"),
    (_ALWAYS, "expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-math-to-funcs"),
    (_ALWAYS, "convert-math-to-llvm,convert-math-to-libm,convert-scf-to-cf"),
    (_ALWAYS, "convert-vector-to-llvm{force-32bit-vector-indices=false}"),
    (_ALWAYS, "finalize-memref-to-llvm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts"),
)  # fmt: skip


def pipeline(text: str, first: str, transforms: str) -> str:
    """For `--pass-pipeline`. It starts with the passes in `first`. `transforms` is a file that holds TRANSFORMS."""
    steps = [step for pattern, step in _STEPS if re.search(pattern, text)]
    if any(step.startswith("transform-") for step in steps):
        steps.insert(0, f'transform-preload-library{{transform-library-paths="{transforms}"}}')
    return f"builtin.module({','.join(filter(None, [first, *steps]))})"
