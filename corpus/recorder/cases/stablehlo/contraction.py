"""Dot products and convolutions."""

import math
from typing import Any

from jax import lax

from assay.ir.elements import bf16, c64, f8E4M3FN, f16, f32, f64, i1, i8, i32, i64, ui8
from recorder.cases.stablehlo._types import quantized
from recorder.hlo import derived_op, op, program, record, typed
from recorder.values import ramp, uniform

MATRICES = record("dot", lhs_contracting_dimensions=[1], rhs_contracting_dimensions=[0])
NWC = "#stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>"


def algorithm(operands: str, products: int) -> str:
    return record(
        "dot_algorithm",
        lhs_precision_type=operands,
        rhs_precision_type=operands,
        accumulation_type="f32",
        lhs_component_count=1,
        rhs_component_count=1,
        num_primitive_operations=products,
        allow_imprecise_accumulation="false",
    )


def convolution(name: str, x: Any, kernel: Any, result: Any, **attributes: Any) -> None:
    defaults: dict[str, Any] = {"dimension_numbers": NWC, "feature_group_count": 1, "batch_group_count": 1}
    op("convolution", name, x, kernel, result=result, **(defaults | attributes))


for t, into in (
    (f32, f32),
    (f64, f64),
    (c64, c64),
    (bf16, bf16),
    (f16, f32),
    (f8E4M3FN, f32),
    (i8, i32),
    (ui8, ui8),
    (i1, i1),
):
    x, y = (uniform(t, *shape, high=4 if t.kind in ("float", "complex") else 100) for shape in ((2, 3), (3, 2)))
    op("dot_general", f"{t}_to_{into}", x, y, dot_dimension_numbers=MATRICES, result=f"tensor<2x2x{into.mlir}>")
op(
    "dot_general",
    "batched",
    ramp(i32, 2, 3, 2, 2),
    ramp(i32, 2, 2, 3),
    dot_dimension_numbers=record(
        "dot",
        lhs_batching_dimensions=[2],
        rhs_batching_dimensions=[0],
        lhs_contracting_dimensions=[1, 0],
        rhs_contracting_dimensions=[2, 1],
    ),
    result=(2, 2),
)
op("dot_general", "outer", ramp(f32, 2), ramp(f32, 3), dot_dimension_numbers=record("dot"), result=(2, 3))
op("dot_general", "empty_sum", ramp(f32, 2, 0), ramp(f32, 0, 2), dot_dimension_numbers=MATRICES, result=(2, 2))
for operands, products, product, how in (
    ("bf16", 1, 1.0, "both factors round to 1"),
    ("bf16", 3, 1 + 2**-9, "of (1 + e)(1 + e), with e = 2^-10, the term e e is left out"),
    ("bf16", 6, 1 + 2**-9 + 2**-20, "all four terms of (1 + e)(1 + e), with e = 2^-10, are summed"),
    ("tf32", 1, 1 + 2**-9 + 2**-20, "tf32 holds 1 + 2^-10"),
):
    derived_op(
        "dot_general",
        f"algorithm_{operands}_x{products}",
        f32([[1 + 2**-10]]),
        f32([[1 + 2**-10]]),
        dot_dimension_numbers=MATRICES,
        algorithm=algorithm(operands, products),
        how=how,
        expect=[f32([[product]])],
        exact=True,
    )
derived_op(
    "dot_general",
    "quantized",
    typed(i8([[3, 5]]), quantized(0.5, 1)),
    typed(i8([[2], [4]]), quantized(0.25)),
    dot_dimension_numbers=MATRICES,
    result=f"tensor<1x1x{quantized(0.125, 0, 'i32')}>",
    how="1 * 0.5 + 2 * 1 is 20 steps of 0.125",
    expect=[i32([[20]])],
)
derived_op(
    "dot_general",
    "hybrid_per_axis",
    f32([[1, 2]]),
    typed(i8([[1, 2], [3, 4]]), "!quant.uniform<i8:f32:1, {0.5, 2.0}>"),
    dot_dimension_numbers=MATRICES,
    how="the weights are [[0.5, 4], [1.5, 8]]",
    expect=[f32([[3.5, 20]])],
    exact=True,
)

op("dot", "matrices", ramp(f32, 2, 3), ramp(f32, 3, 2), result=(2, 2))
op("dot", "vector_by_matrix", ramp(i32, 3), ramp(i32, 3, 2), result=(2,))
op("dot", "vectors", ramp(i32, 3), ramp(i32, 3), result=())
op("einsum", "batched", ramp(i32, 2, 2, 3), ramp(i32, 2, 3), einsum_config='"bij,bj->ib"', result=(2, 2))
derived_op(
    "unary_einsum",
    "sums_rows",
    ramp(i32, 2, 3),
    einsum_config='"ij->j"',
    result=(3,),
    how="the rows are added",
    expect=[i32([5, 7, 9])],
)

convolution(
    "strided", uniform(f32, 1, 6, 2), uniform(f32, 3, 2, 2), (1, 3, 2), window_strides=[2], padding=[[1, 1]], atol=1e-5
)
convolution("dilated", ramp(i32, 1, 4, 1), ramp(i32, 2, 1, 1), (1, 4, 1), lhs_dilation=[2], rhs_dilation=[3])
convolution("cropped", ramp(i32, 1, 5, 1), ramp(i32, 2, 1, 1), (1, 4, 1), padding=[[-1, 1]], on="interpreter")
convolution("reversed", ramp(i32, 1, 4, 1), ramp(i32, 3, 1, 1), (1, 2, 1), window_reversal=[True], on="interpreter")
convolution("feature_groups", ramp(f32, 1, 3, 4), ramp(f32, 2, 2, 4), (1, 2, 4), feature_group_count=2)
convolution("batch_groups", ramp(f32, 4, 3, 1), ramp(f32, 2, 1, 4), (2, 2, 4), batch_group_count=2)
convolution("widens", uniform(i8, 1, 3, 2, high=127), uniform(i8, 2, 2, 1, high=127), "tensor<1x2x1xi32>")
convolution("complex", ramp(c64, 1, 3, 1), ramp(c64, 2, 1, 1), (1, 2, 1))
convolution("kernel_too_large", ramp(f32, 1, 2, 1), ramp(f32, 3, 1, 1), (1, 0, 1))
convolution(
    "permuted",
    ramp(f32, 3, 2, 1, 3),
    ramp(f32, 2, 2, 2, 2),
    (2, 2, 1, 2),
    dimension_numbers="#stablehlo.conv<[1, f, b, 0]x[o, 0, i, 1]->[f, 1, b, 0]>",
)
derived_op(
    "convolution",
    "hybrid_per_axis",
    f32([[[1], [2]]]),
    typed(i8([[[1, 2]], [[3, 4]]]), "!quant.uniform<i8:f32:2, {0.5, 2.0:1}>"),
    dimension_numbers=NWC,
    feature_group_count=1,
    batch_group_count=1,
    result=(1, 1, 2),
    how="the kernels are [0.5, 1.5] and [2, 6]",
    expect=[f32([[[3.5, 14]]])],
    exact=True,
)
program(
    "dynamic_conv",
    "exported",
    lambda x, kernel: lax.conv(x, kernel, [2], "SAME"),
    ramp(f32, 1, 1, 5),
    ramp(f32, 1, 1, 2),
    shapes=["1, 1, n", "1, 1, 2"],
    mhlo=False,
)
derived_op(
    "mhlo.dynamic_conv",
    "mhlo_flat_padding",
    ramp(f32, 1, 2, 1),
    ramp(f32, 2, 1, 1),
    i64([1, 0]),
    dimension_numbers=NWC,
    feature_group_count=1,
    batch_group_count=1,
    how="[1, 2] slides over [0, 1, 2]",
    expect=[f32([[[2], [5]]])],
)
for products in (3, 6, 9):
    op(
        "dot_general",
        f"algorithm_x{products}_keeps_infinities",
        f32([[math.inf, 1], [-math.inf, math.inf], [math.nan, 1], [3.4e38, 0]]),
        f32([[1], [1]]),
        dot_dimension_numbers=MATRICES,
        algorithm=algorithm("bf16", products),
        result=(4, 1),
        rtol=2e-5,
    )
