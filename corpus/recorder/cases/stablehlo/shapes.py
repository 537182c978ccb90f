"""Constants, iota, broadcasts, reshapes, transposes and the sizes of dimensions."""

import jax.numpy as jnp

from assay.ir.elements import bf16, c64, f32, i1, i4, i8, i32, i64
from recorder.cases.stablehlo._types import quantized
from recorder.hlo import derived_op, op, program, typed, written
from recorder.values import ramp

PER_ROW = "!quant.uniform<i8:f32:0, {0.5, 2.0}>"
PER_COLUMN = "!quant.uniform<i8:f32:1, {0.5, 2.0}>"

for t in (f32, i1, i4, c64):
    op("constant", f"{t}", value=ramp(t, 3), result=f"tensor<3x{t.mlir}>")

for t in (i32, bf16, c64):
    op("iota", f"{t}", iota_dimension=1, result=f"tensor<2x3x2x{t.mlir}>")
op("iota", "empty", iota_dimension=0, result="tensor<2x0xf32>")
program("dynamic_iota", "exported", lambda x: x + jnp.arange(x.shape[1]), ramp(i64, 2, 3), shapes=["m, n"])
derived_op(
    "dynamic_iota",
    "negative_size",
    i32([-1]),
    iota_dimension=0,
    result="tensor<?xf32>",
    how="a size is negative",
    error=True,
)

op("broadcast", "leading_axes", ramp(f32, 2), broadcast_sizes=[2, 1])
op("broadcast_in_dim", "transposes", ramp(f32, 2, 3), broadcast_dimensions=[2, 0], result=(3, 2, 2))
op("broadcast_in_dim", "expands", ramp(i1, 1, 2), broadcast_dimensions=[0, 1], result=(3, 2))
op("broadcast_in_dim", "to_nothing", f32(1), broadcast_dimensions=[], result=(0, 2))
derived_op(
    "broadcast_in_dim",
    "quantized_per_axis",
    typed(i8([1, 2]), PER_ROW),
    broadcast_dimensions=[1],
    result=f"tensor<2x2x{PER_COLUMN}>",
    how="the stored integers are repeated",
    expect=[i8([[1, 2], [1, 2]])],
)
program("dynamic_broadcast_in_dim", "exported", lambda x, y: x + y, ramp(f32, 2, 3), ramp(f32, 3), shapes=["m, n", "n"])
derived_op(
    "dynamic_broadcast_in_dim",
    "does_not_fit",
    ramp(f32, 2),
    i32([3]),
    broadcast_dimensions=[0],
    result="tensor<?xf32>",
    how="a size of 2 does not broadcast to 3",
    error=True,
)

op("reshape", "matrix", ramp(f32, 2, 3), result=(3, 1, 2))
op("reshape", "to_scalar", ramp(c64, 1, 1), result=())
derived_op(
    "reshape",
    "bounded",
    typed(ramp(f32, 3, 2), "tensor<?x2xf32, #stablehlo.bounds<5, ?>>"),
    result="tensor<2x?xf32, #stablehlo.bounds<?, 5>>",
    how="the dynamic dimension takes the size that keeps the elements",
    expect=[ramp(f32, 2, 3)],
)
program("dynamic_reshape", "exported", lambda x: x.reshape(2, -1), ramp(f32, 3, 4), shapes=["n, 4"])
derived_op(
    "dynamic_reshape", "wrong_count", ramp(f32, 4), i32([3]), result="tensor<?xf32>", how="4 is not 3", error=True
)

op("transpose", "rank_3", ramp(f32, 2, 3, 2), permutation=[1, 2, 0])
derived_op(
    "transpose",
    "quantized_per_axis",
    typed(ramp(i8, 2, 2), PER_ROW),
    permutation=[1, 0],
    result=PER_COLUMN,
    how="the stored integers move with their scales",
    expect=[i8([[1, 3], [2, 4]])],
)
derived_op(
    "mhlo.bitcast",
    "mhlo_column_major",
    ramp(f32, 2, 3),
    source_layout="dense<[0, 1]> : tensor<2xindex>",
    result_layout="dense<[1, 0]> : tensor<2xindex>",
    how="memory that was written by columns is read by rows",
    expect=[f32([[1, 4, 2], [5, 3, 6]])],
)

op("get_dimension_size", "static", ramp(f32, 2, 3), dimension=1)
derived_op(
    "get_dimension_size",
    "dynamic",
    typed(ramp(i8, 2, 3), f"tensor<?x3x{quantized(0.5)}>"),
    dimension=0,
    result="tensor<i32>",
    how="the input has 2 rows",
    expect=[2],
)
BOUNDED = "tensor<?xf32, #stablehlo.bounds<4>>"
written(
    "set_dimension_size",
    "hides_the_rest",
    f"""
    func.func @main(%x: tensor<4xf32>, %size: tensor<i32>) -> (tensor<f32>, tensor<i32>) {{
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %0 = stablehlo.set_dimension_size %x, %size, dim = 0 : (tensor<4xf32>, tensor<i32>) -> {BOUNDED}
      %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0]
          : ({BOUNDED}, tensor<f32>) -> tensor<f32>
      %2 = stablehlo.get_dimension_size %0, dim = 0 : ({BOUNDED}) -> tensor<i32>
      return %1, %2 : tensor<f32>, tensor<i32>
    }}""",
    ramp(f32, 4),
    3,
    mhlo=False,
)
derived_op(
    "set_dimension_size",
    "shrinks",
    ramp(f32, 4),
    2,
    dimension=0,
    result=BOUNDED,
    how="the first two elements remain",
    expect=[f32([1, 2])],
    mhlo=True,
)
derived_op(
    "set_dimension_size", "past_the_bound", ramp(f32, 4), 5, dimension=0, result=BOUNDED, how="5 > 4", error=True
)
