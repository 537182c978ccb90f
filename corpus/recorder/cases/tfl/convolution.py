from typing import Any

import numpy as np

from assay.ir.elements import f32, i8
from recorder.cases.tfl._quantized import LAYERS, STORAGES, bias, drawn, spanning, weights
from recorder.tfl import const, op
from recorder.values import uniform

GEOMETRIES: dict[str, dict[str, Any]] = {
    "same": {"padding": "SAME"},
    "valid_relu6": {"padding": "VALID", "fused_activation_function": "RELU6"},
    "strided": {"padding": "SAME", "stride_h": 2, "stride_w": 3},
    "dilated": {"padding": "SAME", "dilation_h_factor": 2, "dilation_w_factor": 3},
}


def floats(*shape: int) -> Any:
    return const(uniform(f32, *shape, low=-1, high=1))


for name, options in GEOMETRIES.items():
    op("conv_2d", name, uniform(f32, 2, 4, 5, 2), floats(2, 2, 3, 2), floats(2), atol=1e-5, **options)
    op(
        "depthwise_conv_2d",
        name,
        uniform(f32, 1, 4, 5, 2),
        floats(1, 3, 2, 4),
        floats(4),
        depth_multiplier=2,
        atol=1e-5,
        **options,
    )
    op("conv_3d", name, uniform(f32, 1, 3, 3, 4, 2), floats(2, 2, 2, 2, 2), floats(2), stride_d=2, atol=1e-5, **options)
op("conv_2d", "grouped", uniform(f32, 1, 3, 3, 4), floats(6, 2, 2, 2), floats(6), padding="VALID", atol=1e-5)
op("conv_3d", "no_bias", uniform(f32, 1, 3, 2, 2, 1), floats(2, 1, 2, 1, 2), None, dilation_d_factor=2, atol=1e-5)

for kind, (t, stored, per_channel) in LAYERS.items():
    x, w = drawn(t, 1, 12, 12, 2), weights(stored, 16, 3, 2, 2, axis=0 if per_channel else None)
    op("conv_2d", kind, x, w, bias(x, w, 16), result=spanning(t, 14), **GEOMETRIES["same"])
    x, w = drawn(t, 1, 12, 12, 2), weights(stored, 1, 3, 2, 16, axis=3 if per_channel else None)
    op(
        "depthwise_conv_2d",
        kind,
        x,
        w,
        bias(x, w, 16),
        result=spanning(t, 10),
        depth_multiplier=8,
        **GEOMETRIES["dilated"],
    )
    if stored in STORAGES:
        x, w = drawn(t, 1, 6, 6, 3), weights(stored, 16, 3, 3, 3, axis=0 if per_channel else None)
        size = const([1, 12, 11, 16])
        op("transpose_conv", kind, size, w, x, bias(x, w, 16), result=spanning(t, 10), stride_h=2, stride_w=2)
x, w = drawn(i8, 2, 5, 5, 4), weights(i8, 6, 2, 2, 2, axis=0)
op("conv_2d", "int8_grouped", x, w, bias(x, w, 6), result=spanning(i8, 14), **GEOMETRIES["valid_relu6"])

# The two images differ in range, because each is quantized on its own.
IMAGES = uniform(f32, 2, 3, 4, 4, low=-1) * f32([1, 0.1]).reshape(2, 1, 1, 1)
op("conv_2d", "hybrid", IMAGES, weights(i8, 3, 2, 2, 4), floats(3), atol=1e-5)
op("conv_2d", "hybrid_per_channel", IMAGES, weights(i8, 3, 2, 2, 4, axis=0), floats(3), atol=1e-5)
op("conv_2d", "hybrid_grouped", IMAGES, weights(i8, 4, 2, 2, 2, axis=0), floats(4), atol=1e-5)
op("depthwise_conv_2d", "hybrid", IMAGES, weights(i8, 1, 2, 2, 4, axis=3), floats(4), depth_multiplier=1, atol=1e-5)
op(
    "transpose_conv",
    "hybrid",
    const([2, 6, 4, 3]),
    weights(i8, 3, 2, 2, 4, axis=0),
    IMAGES,
    floats(3),
    result=f32,
    stride_h=2,
    atol=1e-5,
)

for name, padding, height, width in (
    ("same", "SAME", 6, 5),
    ("valid", "VALID", 7, 6),
    ("larger_than_reached", "VALID", 10, 7),
    ("smaller_than_reached", "SAME", 3, 4),
):
    x, shape = uniform(f32, 1, 3, 3, 2), [1, height, width, 2]
    op(
        "transpose_conv",
        name,
        shape,
        floats(2, 3, 2, 2),
        x,
        floats(2),
        result=f32,
        padding=padding,
        stride_h=2,
        stride_w=2,
        atol=1e-5,
    )
x = uniform(f32, 1, 2, 2, 1)
op(
    "transpose_conv",
    "relu",
    const([1, 3, 3, 2]),
    floats(2, 2, 2, 1),
    x,
    result=f32,
    padding="VALID",
    fused_activation_function="RELU",
    atol=1e-5,
)
x = uniform(f32, 1, 2, 2, 2, 3)
op(
    "conv_3d_transpose",
    "same",
    const([1, 4, 3, 2, 3]),
    floats(2, 3, 2, 3, 3),
    x,
    floats(3),
    result=f32,
    stride_d=2,
    stride_h=2,
    atol=1e-5,
)
op(
    "conv_3d_transpose",
    "dilated",
    const([1, 4, 3, 3, 1]),
    floats(2, 2, 2, 1, 3),
    x,
    None,
    result=f32,
    padding="VALID",
    dilation_d_factor=2,
    atol=1e-5,
)

for pool in ("average_pool_2d", "max_pool_2d"):
    for name in ("same", "valid_relu6", "strided"):
        op(pool, name, uniform(f32, 1, 4, 5, 2, high=9), filter_height=2, filter_width=3, atol=1e-6, **GEOMETRIES[name])
    for t in STORAGES:
        op(pool, f"quantized_{t}", drawn(t, 1, 8, 8, 8), filter_height=2, filter_width=3)
        op(
            pool,
            f"quantized_{t}_relu6",
            drawn(t, 1, 5, 5, 2, width=30),
            filter_height=2,
            filter_width=2,
            **GEOMETRIES["valid_relu6"],
        )
op(
    "max_pool_2d",
    "special",
    f32([np.nan, 1, np.nan, -np.inf, np.inf]).reshape(1, 1, 5, 1),
    filter_height=1,
    filter_width=2,
    padding="VALID",
)
