"""Pooling, patches and grayscale dilation, and their gradients."""

import math
from typing import Any

import numpy as np
import tensorflow as tf

from assay.ir.elements import FLOATS, Array, bf16, c64, f32, f64, i8, i32, i64, ui8
from recorder.cases.tf._kernels import equivalent, whole
from recorder.tf import op
from recorder.values import ramp, uniform

ONES = [1, 1, 1, 1]
# The attributes, and the height and width that they make of 4 by 5 pixels.
WINDOWS: dict[str, tuple[dict[str, Any], list[int]]] = {
    "valid": ({"ksize": [1, 2, 3, 1], "strides": ONES, "padding": "VALID"}, [3, 3]),
    "same": ({"ksize": [1, 3, 2, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}, [2, 3]),
    "gaps": ({"ksize": [1, 1, 2, 1], "strides": [1, 3, 3, 1], "padding": "VALID"}, [2, 2]),
    "larger_than_input": ({"ksize": [1, 7, 9, 1], "strides": [1, 2, 3, 1], "padding": "SAME"}, [2, 2]),
}
VALID, SAME = WINDOWS["valid"][0], WINDOWS["same"][0]


def maxima(x: Array, window: dict[str, Any]) -> Array:
    pool = tf.raw_ops.MaxPool if x.ndim == 4 else tf.raw_ops.MaxPool3D
    return np.asarray(pool(input=tf.constant(x), **window))


for name, (window, sides) in WINDOWS.items():
    x, gradient = whole(f32, 2, 4, 5, 1), uniform(f32, 2, *sides, 1)
    y = maxima(x, window)
    operands, padding = (window["ksize"], window["strides"]), window["padding"]
    op("MaxPool", name, x, **window)
    op("MaxPoolV2", name, x, *operands, padding=padding)
    op("MaxPoolWithArgmax", name, x, **window)
    op("MaxPoolGrad", name, x, y, gradient, **window)
    op("MaxPoolGradV2", name, x, y, gradient, *operands, padding=padding)
    op("MaxPoolGradGrad", name, x, y, ramp(f32, *x.shape), **window)
    op("MaxPoolGradGradV2", name, x, y, ramp(f32, *x.shape), *operands, padding=padding)
    op("AvgPool", name, x, **window)
    op("AvgPoolGrad", name, x.shape, gradient, **window)
    taps = {"strides": window["strides"], "padding": padding, "rates": ONES}
    weights = whole(f32, *window["ksize"][1:])
    op("Dilation2D", name, x, weights, **taps, exact=True)
    op("Dilation2DBackpropInput", name, x, weights, gradient, **taps)
    op("Dilation2DBackpropFilter", name, x, weights, gradient, **taps)

for t in (*FLOATS, i8, i32, i64, ui8):
    x = uniform(t, 1, 3, 3, 2)
    op("MaxPool", f"features_{t}", x, **SAME)
    op("MaxPoolWithArgmax", f"features_{t}", x, **SAME, Targmax=i32)
    op("MaxPoolGrad", f"features_{t}", x, maxima(x, SAME), whole(t, 1, 2, 2, 2), **SAME)
    op("Dilation2D", f"rates_{t}", x, whole(t, 2, 2, 2), strides=ONES, rates=[1, 2, 1, 1], padding="SAME", exact=True)
for t in FLOATS:
    op("AvgPool", f"features_{t}", whole(t, 1, 3, 3, 2), **SAME)
    op("AvgPoolGrad", f"features_{t}", [1, 3, 3, 2], whole(t, 1, 2, 2, 2), **SAME)

x = whole(f32, 2, 2, 3, 4)
explicit = VALID | {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 2, 1, 0, 0]}
pairs = {"ksize": [1, 1, 2, 1], "strides": [1, 1, 2, 1], "padding": "VALID"}
special = f32([math.nan, 1, 1, math.nan, math.nan, math.nan, -math.inf, -math.inf, math.inf, 1]).reshape(1, 1, 10, 1)
op("MaxPool", "explicit", x - 4, **explicit)
op("MaxPool", "special", special, **pairs, exact=True)
op("MaxPool", "special_in_many_features", np.repeat(special, 9, axis=3), **pairs, exact=True)
op("MaxPool", "over_features", x, ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID")
op("MaxPool", "empty_batch", x[:0], **VALID)
op("MaxPool", "window_just_too_large", x[:, :1], **VALID)
op("MaxPool", "window_far_too_large", x[:, :, :1], **VALID, error=True)
op("MaxPool", "over_features_and_space", x, ksize=[1, 2, 1, 2], strides=[1, 1, 1, 2], padding="VALID", error=True)
op("MaxPool", "over_the_batch", x, ksize=[2, 1, 1, 1], strides=ONES, padding="VALID", error=True)
op("MaxPool", "zero_size", x, ksize=[1, 0, 1, 1], strides=ONES, padding="VALID", error=True)
op("MaxPoolV2", "three_sizes", x, [1, 1, 1], ONES, padding="VALID", error=True)
op("MaxPoolGrad", "explicit", x, maxima(x, explicit), whole(f32, 2, 2, 4, 4), **explicit)
op("MaxPoolGrad", "special", special, maxima(special, pairs), ramp(f32, 1, 1, 5, 1), **pairs)
op("MaxPoolGrad", "wrong_gradient", x, x, x, **VALID, error=True)
op("MaxPoolWithArgmax", "special", special, **pairs)
op("MaxPoolWithArgmax", "counts_the_batch", x, **VALID, include_batch_in_index=True)
small, gradient = whole(f32, 2, 1, 4, 1), ramp(f32, 2, 1, 2, 1)
for name, indices in {"within_image": [1, 1, 0, 3], "counts_the_batch": [1, 2, 4, 7]}.items():
    argmax = i64(indices).reshape(gradient.shape)
    op("MaxPoolGradWithArgmax", name, small, gradient, argmax, **pairs, include_batch_in_index=max(indices) > 3)
op("AvgPool", "special", special, **pairs)
op("AvgPool", "over_features", x, ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID", error=True)
op("AvgPool", "rank_3", x[0], **VALID, error=True)
op("AvgPoolGrad", "three_sizes", [1, 2, 3], x, **VALID, error=True)
op("Dilation2D", "features_differ", x, whole(f32, 1, 1, 3), strides=ONES, rates=ONES, padding="SAME", error=True)
op("Dilation2D", "special", special, f32([[[0], [1]]]), strides=[1, 1, 2, 1], rates=ONES, padding="VALID", exact=True)

nchw = {"ksize": [1, 1, 3, 2], "strides": [1, 1, 2, 2], "padding": "SAME", "data_format": "NCHW"}


def in_nhwc(kernel: Any, *tensors: Any) -> Any:
    return tf.transpose(kernel(*(tf.transpose(tensor, [0, 2, 3, 1]) for tensor in tensors)), [0, 3, 1, 2])


equivalent("MaxPool", "nchw", [x], nchw, lambda x: in_nhwc(lambda x: tf.raw_ops.MaxPool(input=x, **SAME), x))
equivalent("AvgPool", "nchw", [x], nchw, lambda x: in_nhwc(lambda x: tf.raw_ops.AvgPool(value=x, **SAME), x))
equivalent(
    "AvgPoolGrad",
    "nchw",
    [x.shape, uniform(f32, 2, 2, 2, 2)],
    nchw,
    lambda _, y: in_nhwc(lambda y: tf.raw_ops.AvgPoolGrad(orig_input_shape=[2, 3, 4, 2], grad=y, **SAME), y),
)

for padding, sides in {"VALID": [1, 1, 2], "SAME": [2, 2, 2]}.items():
    window = {"ksize": [1, 2, 2, 2, 1], "strides": [1, 2, 1, 2, 1], "padding": padding}
    for t in (f32, bf16):
        name = f"{padding.lower()}_{t}"
        x, gradient = whole(t, 1, 3, 2, 4, 2), whole(t, 1, *sides, 2)
        op("MaxPool3D", name, x, **window)
        op("MaxPool3DGrad", name, x, maxima(x, window), gradient, **window)
        op("MaxPool3DGradGrad", name, x, maxima(x, window), ramp(t, *x.shape), **window)
        op("AvgPool3D", name, x, **window)
        op("AvgPool3DGrad", name, x.shape, gradient, **window)
    op(
        "ExtractVolumePatches",
        padding.lower(),
        ramp(i32, 1, 3, 2, 4, 2),
        ksizes=window["ksize"],
        strides=window["strides"],
        padding=padding,
    )
    for t in (f64, ui8, c64):
        patches = {"ksizes": [1, 2, 2, 1], "strides": [1, 2, 3, 1], "rates": [1, 1, 2, 1], "padding": padding}
        op("ExtractImagePatches", f"{padding.lower()}_{t}", ramp(t, 1, 3, 5, 2), **patches)
op(
    "MaxPool3D",
    "infinities",
    special[None, :, :, 6:],
    ksize=[1, 1, 1, 2, 1],
    strides=[1, 1, 1, 2, 1],
    padding="VALID",
    exact=True,
)
op("MaxPool3D", "rank_4", special, ksize=[1] * 5, strides=[1] * 5, padding="VALID", error=True)
op(
    "ExtractImagePatches",
    "over_features",
    special,
    ksizes=[1, 1, 1, 2],
    strides=ONES,
    rates=ONES,
    padding="SAME",
    error=True,
)
