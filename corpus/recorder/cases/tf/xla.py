"""XLA's ops as TensorFlow wraps them. Each is compiled for the CPU."""

import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.compiler.tf2xla.ops import gen_xla_ops as xla
from tensorflow.compiler.xla import xla_data_pb2

from assay.ir import mlir
from assay.ir.elements import bf16, c64, f32, f64, i8, i32, i64, ui32, ui64
from recorder.cases.tf._kernels import whole
from recorder.tf import op, program, written
from recorder.values import ramp, uniform


def numbers(kind: str, **fields: Any) -> dict[str, Any]:
    extra = {"precision_config": ""} if kind in ("Dot", "Convolution") else {"indices_are_sorted": False}
    return {
        "dimension_numbers": getattr(xla_data_pb2, f"{kind}DimensionNumbers")(**fields).SerializeToString(),
        **extra,
    }


def compiled(name: str, case: str, function: Callable[..., Any], *inputs: Any, **checks: Any) -> None:
    program(name, case, tf.function(function, jit_compile=True, autograph=False), *inputs, **checks)


def on_scalars(function: Callable[..., Any], *dtypes: Any) -> Any:
    return tf.function(function, autograph=False).get_concrete_function(*(tf.TensorSpec([], each) for each in dtypes))


BATCHED = numbers(
    "Dot",
    lhs_batch_dimensions=[1],
    rhs_batch_dimensions=[0],
    lhs_contracting_dimensions=[0],
    rhs_contracting_dimensions=[2],
)
for t in (f32, c64):
    op("XlaDot", f"batched_{t}", whole(t, 3, 2, 2), whole(t, 2, 1, 3), **BATCHED)
op("XlaDot", "mismatch", whole(f32, 3, 2), whole(f32, 2, 1, 4), error=True, **BATCHED)
op("XlaDotV2", "widens", ramp(i8, 3, 2, start=100), ramp(i8, 2, 1, 3, start=90), preferred_element_type=i32, **BATCHED)
op("XlaEinsum", "transposed_product", whole(f32, 2, 3), whole(f32, 3, 4), equation="ab,bc->ca")

LAYOUT = numbers(
    "Convolution",
    input_batch_dimension=1,
    input_feature_dimension=0,
    input_spatial_dimensions=[2],
    kernel_input_feature_dimension=2,
    kernel_output_feature_dimension=0,
    kernel_spatial_dimensions=[1],
    output_batch_dimension=2,
    output_feature_dimension=1,
    output_spatial_dimensions=[0],
)
op("XlaConv", "dilated", whole(f32, 2, 1, 5), whole(f32, 3, 2, 2), [2], [[1, 2]], [2], [3], 1, **LAYOUT)
op("XlaConv", "feature_groups", whole(f32, 2, 1, 4), whole(f32, 4, 2, 1), [1], [[0, 0]], [1], [1], 2, **LAYOUT)
op(
    "XlaConv",
    "features_differ",
    whole(f32, 2, 1, 4),
    whole(f32, 4, 2, 3),
    [1],
    [[0, 0]],
    [1],
    [1],
    1,
    error=True,
    **LAYOUT,
)
WIDE = (ramp(i8, 1, 2, 3, start=100), ramp(i8, 2, 2, 1, start=90), [1], [[0, 0]], [1], [1], 1)
op("XlaConvV2", "widens", *WIDE, preferred_element_type=i32, **LAYOUT)
op("XlaConvV2", "batch_groups", *WIDE, preferred_element_type=i32, batch_group_count=2, **LAYOUT)

ROWS = numbers("Gather", offset_dims=[1], collapsed_slice_dims=[0], start_index_map=[0, 1], index_vector_dim=1)
op("XlaGather", "clamps", ramp(f32, 3, 4), [[1, 1], [-1, 9]], [1, 2], **ROWS)
op("XlaGather", "too_wide", ramp(f32, 3, 4), [[1, 1]], [1, 5], error=True, **ROWS)
op("XlaDynamicSlice", "clamps", ramp(bf16, 3, 4), i64([-1, 3]), i64([2, 2]))
op("XlaDynamicSlice", "too_long", ramp(i32, 3), [0], [4], error=True)
op("XlaDynamicUpdateSlice", "clamps", ramp(i32, 3, 3), [[0, -1]], [1, 7])
op("XlaPad", "edges_and_interior", ramp(f32, 2, 3), 0, [1, 0], [0, 2], [0, 1])
op("XlaPad", "negative_edge", ramp(i32, 4), 9, [-1], [1], [0])
op("XlaBroadcastHelper", "left", ramp(i32, 2), ramp(i32, 3, 2, 1), [1])
op("XlaBroadcastHelper", "right", ramp(i32, 1, 2, 3), ramp(i32, 2, 3), [1, 2])
op("XlaBroadcastHelper", "scalar", ramp(i32, 2), 5, i32([]))
op("XlaBroadcastHelper", "axes_missing", ramp(i32, 2), ramp(i32, 2, 2), i32([]), error=True)

op("XlaSort", "total_order", [[1, math.nan, 0.0, -0.0, -math.inf], [3, 2, 1, 0, -1]], signed_zeros=True)
op("XlaKeyValueSort", "rows", [[3, 1, 2], [0, -1, 5]], ramp(f32, 2, 3))
op("XlaReducePrecision", "half", [1.0007, 70000, 1e-6], exponent_bits=5, mantissa_bits=10, exact=True)
op("XlaOptimizationBarrier", "two", [[1, 2], 0.5])
for name, algorithm, state in (("philox", 1, [1, 2, 3]), ("threefry", 2, [1, 2]), ("automatic", 3, [1, 2, 3])):
    for t in (ui32, ui64):
        op("XlaRngBitGenerator", f"{name}_{t}", algorithm, ui64(state), [2, 3], dtype=t)

INTEGER_PAIR = (tf.int32, tf.int32)
TO_ROWS = numbers(
    "Scatter", update_window_dims=[1], inserted_window_dims=[0], scatter_dims_to_operand_dims=[0], index_vector_dim=1
)


def scatter(x: Any, indices: Any, updates: Any) -> Any:
    return xla.xla_scatter(x, indices, updates, on_scalars(tf.subtract, *INTEGER_PAIR), **TO_ROWS)


def reduce(x: Any) -> Any:
    return xla.xla_reduce(x, 1, [2, 0], on_scalars(tf.multiply, *INTEGER_PAIR))


def sum_and_product(x: Any, y: Any) -> Any:
    reducer = on_scalars(lambda a, b, c, d: (a + c, b * d), *INTEGER_PAIR * 2)
    return xla.xla_variadic_reduce([x, y], [0, 1], [0], reducer)


def greatest_with_index(x: Any, indices: Any) -> Any:
    reducer = on_scalars(lambda a, i, b, j: (tf.maximum(a, b), tf.where(a > b, i, j)), *(tf.float32, tf.int32) * 2)
    return xla.xla_variadic_reduce_v2([x, indices], [-math.inf, -1], [1], reducer)


def window_sums(x: Any) -> Any:
    return xla.xla_reduce_window(
        x, 0, [2, 2], [1, 2], [1, 2], [2, 1], [[1, 0], [0, 1]], on_scalars(tf.add, *INTEGER_PAIR)
    )


def to_greatest(x: Any, source: Any) -> Any:
    select, add = (on_scalars(each, *INTEGER_PAIR) for each in (tf.greater_equal, tf.add))
    return xla.xla_select_and_scatter(x, [3], [2], [[1, 1]], source, 0, select, add)


def by_keys(keys: Any, values: Any) -> Any:
    comparator = on_scalars(lambda a, b, _c, _d: a > b, *INTEGER_PAIR, tf.float32, tf.float32)
    return xla.xla_variadic_sort([keys, values], 0, comparator, is_stable=True)


def singular_values(x: Any) -> Any:
    values, u, v = xla.xla_svd(x, max_iter=100, epsilon=1e-7, precision_config="")
    return values, tf.shape(u), tf.shape(v)


compiled("XlaScatter", "skips_outside", scatter, ramp(i32, 3, 2), [[2], [5], [2]], ramp(i32, 3, 2))
compiled("XlaReduce", "products", reduce, ramp(i32, 2, 2, 2))
compiled("XlaVariadicReduce", "sum_and_product", sum_and_product, ramp(i32, 3, 2), ramp(i32, 3, 2))
compiled("XlaVariadicReduceV2", "greatest_with_index", greatest_with_index, uniform(f32, 2, 3), ramp(i32, 2, 3))
compiled("XlaReduceWindow", "dilated", window_sums, ramp(i32, 3, 3))
compiled("XlaSelectAndScatter", "to_greatest", to_greatest, [1, 5, 2, 2, 0], [10, 20, 30])
compiled("XlaVariadicSort", "stable_columns", by_keys, [[1, 2], [3, 2], [1, 4]], ramp(f32, 3, 2))
compiled("XlaSvd", "tall", singular_values, uniform(f32, 3, 2), rtol=1e-4)
compiled(
    "XlaSelfAdjointEig",
    "upper",
    lambda x: xla.xla_self_adjoint_eig(x, lower=False, max_iter=100, epsilon=1e-7)[0],
    uniform(f64, 3, 3),
    rtol=1e-5,
)
compiled("XlaSetBound", "range", lambda n: tf.reduce_sum(tf.range(xla.xla_set_bound(n, 9))), 4)
compiled(
    "XlaSetDynamicDimensionSize",
    "sum_of_first_columns",
    lambda x, n: tf.reduce_sum(xla.xla_set_dynamic_dimension_size(x, 1, n), 1),
    ramp(i32, 2, 4),
    3,
)

CALLER = """
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {{
  %0 = "tf.{op}"(%x, %y) {{{attributes}}} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}}
func.func private @callee({leading}%x: tensor<2xi32>, %y: tensor<2xi32>) -> ({token_type}tensor<2xi32>) {{
  %0 = stablehlo.subtract %x, %y : tensor<2xi32>
  return {token}%0 : {token_type}tensor<2xi32>
}}
"""
PLAIN = {"leading": "", "token": "", "token_type": ""}
WITH_TOKEN = {
    "leading": "%platform: tensor<i32>, %t: !stablehlo.token, ",
    "token": "%t, ",
    "token_type": "!stablehlo.token, ",
}
MODULE = 'Sout = [#tf_type.shape<2>], _entry_function = @callee, module = "", version = 9 : i64'
for name, case, attributes, form in (
    ("XlaLaunch", "constant_first", "function = @callee, operandSegmentSizes = array<i32: 1, 1, 0>", PLAIN),
    ("XlaLaunchV2", "constant_last", "function = @callee, constants = [1], resources = []", PLAIN),
    ("XlaCallModule", "entry_function", MODULE, PLAIN),
    ("XlaCallModule", "platform_and_token", f'{MODULE}, platforms = ["TPU", "CPU"]', WITH_TOKEN),
):
    written(name, case, CALLER.format(op=name, attributes=attributes, **form), tf.subtract, [5, 1], [2, 3])

# The escape hides the inner entry from the recorder, which names the outer one after the case.
INNER = mlir.quoted(CALLER.format(op="XlaLaunch", attributes="function = @callee", **PLAIN)).replace("@", "\\40")
EMBEDDED = """
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %0 = "tf.MlirPassthroughOp"(%y, %x) {mlir_module = MODULE} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
""".replace("MODULE", INNER)
written("MlirPassthroughOp", "with_a_callee", EMBEDDED, lambda x, y: y - x, [5, 1], [2, 3])
