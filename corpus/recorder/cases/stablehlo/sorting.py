"""sort and topk."""

from math import inf, nan

from jax import lax

from assay.ir.elements import bf16, c64, f32, i1, i32, ui64
from recorder.hlo import op, program, region
from recorder.values import ramp, uniform

SPECIAL = [1, nan, -0.0, -inf, 0, -nan, 1, -0.0]


def comparing(direction: str, compare_type: str = "") -> str:
    suffix = f", {compare_type}" if compare_type else ""
    text = f"%0 = stablehlo.compare {direction}, %a, %b{suffix} : (tensor<f32>, tensor<f32>) -> tensor<i1>"
    return region([f32, f32, i32, i32], f"{text}\nstablehlo.return %0 : tensor<i1>")


for axis in (0, -1):
    x = f32(uniform(i32, 3, 4, low=0, high=2))
    name = f"descending_axis_{axis % 2}"
    op("sort", name, x, ramp(i32, 3, 4), dimension=axis, is_stable=True, regions=[comparing("GT")], result=[f32, i32])
op(
    "sort",
    "total_order",
    f32(SPECIAL),
    ramp(i32, 8),
    dimension=0,
    is_stable=True,
    regions=[comparing("LT", "TOTALORDER")],
    result=[f32, i32],
    signed_zeros=True,
)
for t in (f32, bf16):
    program("sort", f"merged_zeros_and_nans_{t}", lambda x, i: lax.sort((x, i)), t(SPECIAL), ramp(i32, 8))
for x in (ui64([2**63, 1, 0]), i1([1, 0, 1]), c64([1 + 1j, 1 - 1j, 0]), f32([])):
    program("sort", f"{x.dtype}_{x.size}", lax.sort, x)
program("sort", "two_keys", lambda x, y: lax.sort((x, y), num_keys=2), i32([2, 1, 2, 1]), f32([4, 3, 2, 5]))

op("mhlo.topk", "mhlo_largest", f32([SPECIAL]), k=5, largest=True, result=["tensor<1x5xf32>", "tensor<1x5xi32>"])
op("mhlo.topk", "mhlo_smallest", i32([3, 1, 2, 1]), k=3, largest=False, result=["tensor<3xi32>", "tensor<3xi32>"])
