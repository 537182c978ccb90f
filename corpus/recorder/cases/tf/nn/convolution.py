"""Convolutions and their gradients."""

import math
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from assay.ir.elements import FLOATS, Element, f32, i32
from recorder.cases.tf._kernels import equivalent, whole
from recorder.tf import op
from recorder.values import ramp, uniform

PLANAR = "Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter"
DEPTHWISE = "DepthwiseConv2dNative", "DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter"
VOLUME = "Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2"
ONES = [1, 1, 1, 1]


def with_gradients(
    ops: tuple[str, str, str], name: str, x: list[int], w: list[int], y: list[int], t: Element = f32, **rest: Any
) -> None:
    """`x`, `w` and `y` are the shapes of the input, the filter and the result."""
    rest = {"strides": [1] * len(x), "padding": "VALID", "exact": True} | rest
    op(ops[0], name, whole(t, *x), whole(t, *w), **rest)
    op(ops[1], name, x, whole(t, *w), whole(t, *y), **rest)
    op(ops[2], name, whole(t, *x), w, whole(t, *y), **rest)


for ops, features in ((PLANAR, 2), (DEPTHWISE, 4)):
    planar = partial(with_gradients, ops)
    for t in FLOATS:
        planar(f"valid_{t}", [1, 3, 3, 2], [2, 2, 2, 2], [1, 2, 2, features], t)
    planar("same", [2, 3, 4, 2], [2, 3, 2, 2], [2, 3, 4, features], padding="SAME")
    planar("same_strided", [1, 5, 4, 2], [3, 3, 2, 2], [1, 3, 2, features], padding="SAME", strides=[1, 2, 2, 1])
    planar("stride_leaves_a_rest", [1, 6, 5, 2], [2, 1, 2, 2], [1, 2, 2, features], strides=[1, 3, 3, 1])
    edges: dict[str, Any] = {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 2, 0, 1, 3, 0, 0]}
    planar("explicit", [1, 2, 2, 2], [2, 2, 2, 2], [1, 3, 5, features], **edges)
    planar("features_differ", [1, 3, 3, 3], [2, 2, 2, 2], [1, 2, 2, features], error=True)
    planar("filter_far_too_large", [1, 2, 2, 2], [4, 4, 2, 2], [1, 1, 1, features], error=True)
    op(
        ops[1],
        "wrong_gradient",
        [1, 3, 3, 1],
        whole(f32, 2, 2, 1, 1),
        whole(f32, 1, 3, 3, 1),
        strides=ONES,
        padding="VALID",
        error=True,
    )
with_gradients(PLANAR, "empty_batch", [0, 3, 3, 2], [2, 2, 2, 2], [0, 2, 2, 2])
op(DEPTHWISE[0], "no_features", whole(f32, 1, 2, 2, 0), whole(f32, 1, 1, 0, 2), strides=ONES, padding="VALID")
with_gradients(DEPTHWISE, "many_features", [1, 3, 4, 9], [2, 2, 9, 1], [1, 2, 3, 9])
with_gradients(PLANAR, "uneven_strides", [1, 4, 5, 1], [2, 2, 1, 2], [1, 4, 2, 2], padding="SAME", strides=[1, 1, 3, 1])

for t in FLOATS:
    with_gradients(VOLUME, f"valid_{t}", [1, 3, 2, 3, 1], [2, 1, 2, 1, 2], [1, 2, 2, 2, 2], t)
with_gradients(
    VOLUME, "same_strided", [2, 3, 2, 4, 2], [2, 2, 3, 2, 1], [2, 2, 2, 2, 1], padding="SAME", strides=[1, 2, 1, 3, 1]
)
with_gradients(VOLUME, "features_differ", [1, 1, 1, 1, 3], [1, 1, 1, 2, 1], [1, 1, 1, 1, 1], error=True)

x, w = whole(f32, 1, 4, 5, 2), whole(f32, 2, 2, 2, 2)
valid: dict[str, Any] = {"strides": ONES, "padding": "VALID"}
same: dict[str, Any] = {"strides": ONES, "padding": "SAME"}
dilated = same | {"dilations": [1, 2, 3, 1]}
op("Conv2D", "rounds", uniform(f32, 1, 4, 4, 3), uniform(f32, 3, 3, 3, 2), **same, atol=2e-5)
op("Conv2D", "i32", whole(i32, 1, 3, 3, 2), whole(i32, 2, 2, 2, 2), **valid)
op("Conv2D", "dilated", x, w, **dilated, exact=True)
op("Conv2D", "groups", whole(f32, 1, 3, 3, 4), whole(f32, 2, 2, 2, 6), **valid, exact=True)
op("Conv2D", "filter_just_too_large", whole(f32, 1, 1, 3, 2), w, **valid)
op(
    "Conv2D",
    "too_large_within_two_strides",
    whole(f32, 1, 1, 4, 1),
    whole(f32, 4, 1, 1, 1),
    strides=[1, 2, 2, 1],
    padding="VALID",
)
op("Conv2D", "infinite_weight_on_padding", f32(np.ones([1, 1, 2, 1])), f32([1, math.inf]).reshape(1, 2, 1, 1), **same)
op("Conv2D", "no_output_features", x, whole(f32, 2, 2, 2, 0), **valid)
op("Conv2D", "no_taps", x, whole(f32, 0, 2, 2, 1), **valid, error=True)
op(
    "Conv3D",
    "no_features",
    whole(f32, 1, 1, 1, 1, 1),
    whole(f32, 1, 1, 1, 1, 0),
    strides=[1] * 5,
    padding="SAME",
    error=True,
)
op("Conv2D", "batch_stride", x, w, strides=[2, 1, 1, 1], padding="VALID", error=True)
op("Conv2D", "zero_stride", x, w, strides=[1, 0, 1, 1], padding="VALID", error=True)
op(
    "Conv2D",
    "negative_padding",
    x,
    w,
    strides=ONES,
    padding="EXPLICIT",
    explicit_paddings=[0, 0, -1, 0, 0, 0, 0, 0],
    error=True,
)
op("Conv2D", "rank_3", x[0], w, **valid, error=True)
op("Conv2DBackpropInput", "i32", [1, 3, 3, 1], whole(i32, 2, 2, 1, 2), whole(i32, 1, 2, 2, 2), **valid)
op("Conv2DBackpropInput", "spatial_sizes_only", [4, 5], w, x, **same, exact=True)


def to_first(tensor: Any) -> Any:
    return tf.experimental.numpy.moveaxis(tensor, -1, 1)


def to_last(tensor: Any) -> Any:
    return tf.experimental.numpy.moveaxis(tensor, 1, -1)


def by_forward_op(ops: tuple[str, str, str], name: str, x: Any, w: Any, y: Any, attributes: Any, forward: Any) -> None:
    """For attributes that the kernels on CPUs refuse or pass over. `forward` spells the convolution in other ops."""

    def gradient(index: int, operands: list[Any], weights: Any) -> Any:
        tensors = [tf.convert_to_tensor(operand) for operand in operands]
        with tf.GradientTape() as tape:
            tape.watch(tensors)
            result = forward(*tensors)
        return tape.gradient(result, tensors[index], weights)

    equivalent(ops[0], name, [x, w], attributes, forward, exact=True)
    equivalent(ops[1], name, [x.shape, w, y], attributes, lambda _, w, y: gradient(0, [x, w], y), exact=True)
    equivalent(ops[2], name, [x, w.shape, y], attributes, lambda x, _, y: gradient(1, [x, w], y), exact=True)


first = {
    "strides": [1, 1, 2, 2],
    "padding": "EXPLICIT",
    "explicit_paddings": [0, 0, 0, 0, 1, 0, 0, 1],
    "data_format": "NCHW",
}
last = {"strides": [1, 2, 2, 1], "padding": [[0, 0], [1, 0], [0, 1], [0, 0]]}
image = whole(f32, 1, 2, 4, 5)
by_forward_op(
    PLANAR, "nchw", image, w, whole(f32, 1, 2, 2, 3), first, lambda x, w: to_first(tf.nn.conv2d(to_last(x), w, **last))
)
by_forward_op(
    DEPTHWISE,
    "nchw",
    image,
    w,
    whole(f32, 1, 4, 2, 3),
    first,
    lambda x, w: to_first(tf.nn.depthwise_conv2d(to_last(x), w, **last)),
)
by_forward_op(
    PLANAR,
    "atrous",
    x,
    w,
    x,
    dilated,
    lambda x, w: tf.nn.with_space_to_batch(
        x, [2, 3], "SAME", lambda x, _, padding: tf.nn.conv2d(x, w, 1, padding), filter_shape=w.shape
    ),
)
by_forward_op(
    DEPTHWISE,
    "atrous",
    x,
    w,
    whole(f32, 1, 4, 5, 4),
    dilated,
    lambda x, w: tf.nn.depthwise_conv2d(x, w, ONES, "SAME", dilations=[2, 3]),
)
by_forward_op(
    PLANAR,
    "two_groups",
    x,
    whole(f32, 2, 2, 1, 4),
    whole(f32, 1, 3, 4, 4),
    valid,
    lambda x, w: tf.concat([tf.nn.conv2d(x[..., g : g + 1], w[..., 2 * g : 2 * g + 2], 1, "VALID") for g in (0, 1)], 3),
)
by_forward_op(
    VOLUME,
    "ncdhw_atrous",
    whole(f32, 1, 2, 3, 2, 2),
    whole(f32, 2, 1, 2, 2, 1),
    whole(f32, 1, 1, 1, 2, 1),
    {"strides": [1] * 5, "padding": "VALID", "dilations": [1, 1, 2, 1, 1], "data_format": "NCDHW"},
    lambda x, w: to_first(tf.nn.conv3d(to_last(x)[:, ::2], w, [1] * 5, "VALID")),
)

bias = uniform(f32, 2)
for steps in (["BiasAdd"], *(["BiasAdd", name] for name in ("Relu", "Relu6", "Elu", "LeakyRelu"))):
    op("_FusedConv2D", "_".join(steps), x, w, [bias], [], **valid, num_args=1, fused_ops=steps, leakyrelu_alpha=0.3)
statistics = [*uniform(f32, 3, 2), f32([0.5, 2])]
op(
    "_FusedConv2D",
    "batch_norm",
    x,
    w,
    statistics,
    [],
    **valid,
    num_args=4,
    fused_ops=["FusedBatchNorm", "Relu"],
    epsilon=0.01,
    atol=2e-5,
)
op("_FusedConv2D", "too_many_arguments", x, w, [bias, bias], [], **valid, num_args=2, fused_ops=["BiasAdd"], error=True)

equivalent(
    "FusedConv2DBiasActivation",
    "side_input",
    [x, w, bias, x, 0.5, 2.0],
    same | {"activation_mode": "Relu"},
    lambda x, w, bias, side, scale, side_scale: tf.nn.relu(
        scale * tf.nn.conv2d(x, w, 1, "SAME") + side_scale * side + bias
    ),
)
equivalent(
    "FusedConv2DBiasActivation",
    "oihw",
    [x, w, bias, f32([]), [0.5, 2.0], 0.0],
    valid | {"activation_mode": "None", "filter_format": "OIHW"},
    lambda x, w, bias, _, scales, __: scales * tf.nn.conv2d(x, tf.transpose(w, [2, 3, 1, 0]), 1, "VALID") + bias,
)

op("Conv", "planar", ramp(f32, 1, 4, 3, 2), ramp(f32, 2, 2, 2, 1), strides=[1, 2, 1, 1], padding="SAME")
op("Conv", "volume", ramp(f32, 1, 3, 2, 3, 1), ramp(f32, 2, 1, 2, 1, 2), strides=[1] * 5, padding="VALID")
op(
    "Conv",
    "two_batch_axes",
    ramp(f32, 2, 2, 3, 2, 1),
    ramp(f32, 2, 2, 1, 1),
    strides=[1] * 4,
    padding="VALID",
    batch_dims=2,
)
op(
    "Conv",
    "dilated_and_padded",
    ramp(f32, 1, 4, 3, 1),
    ramp(f32, 2, 2, 1, 1),
    strides=[1] * 4,
    dilations=[1, 2, 1, 1],
    padding="EXPLICIT",
    explicit_paddings=[0, 0, 1, 0, 0, 2, 0, 0],
)
op(
    "Conv",
    "groups",
    ramp(f32, 1, 2, 2, 2),
    ramp(f32, 1, 1, 1, 2),
    strides=[1] * 4,
    padding="VALID",
    groups=2,
    error=True,
)
