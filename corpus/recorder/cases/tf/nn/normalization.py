"""Biases, batch and local response normalization, softmax and the cross entropies."""

import math
from typing import Any

import tensorflow as tf

from assay.ir.elements import FLOATS, bf16, c64, f16, f32, i8, i32, i64, ui8
from recorder.cases.tf._kernels import equivalent, whole
from recorder.tf import op, program
from recorder.values import uniform

for t in (*FLOATS, c64, i8, i64, ui8):
    op("BiasAdd", f"nhwc_{t}", uniform(t, 2, 2, 3), uniform(t, 3), exact=True)
    op("BiasAddGrad", f"nhwc_{t}", whole(t, 2, 2, 3), exact=True)
for shape in ([2, 3], [2, 3, 2], [1, 3, 2, 2], [2, 3, 1, 2, 2]):
    op("BiasAdd", f"nchw_rank_{len(shape)}", whole(f32, *shape), uniform(f32, 3), data_format="NCHW", exact=True)
    op("BiasAddGrad", f"nchw_rank_{len(shape)}", whole(f32, *shape), data_format="NCHW", exact=True)
op("BiasAdd", "does_not_broadcast", [[1, 2]], [1], error=True)
op("BiasAdd", "vector", [1, 2], [1, 2], error=True)
op("BiasAddV1", "matrix", uniform(f32, 2, 3), uniform(f32, 3), exact=True)
op("BiasAddV1", "matrix_bias", [[1]], [[1]], error=True)
op("BiasAddGrad", "empty", whole(f32, 0, 3))
op("BiasAddGrad", "vector", [1], error=True)

CLOSE: dict[str, Any] = {"rtol": 1e-5, "atol": 1e-5}
NONE = f32([])
scale, offset, mean = uniform(f32, 3, 2)
variance = f32([0.5, 3])


def inference(forward: str, layout: str) -> Any:
    """The results after the third are left unwritten."""

    def normalize(x: Any, scale: Any, offset: Any, mean: Any, variance: Any) -> Any:
        operands = {"x": x, "scale": scale, "offset": offset, "mean": mean, "variance": variance}
        return getattr(tf.raw_ops, forward)(**operands, data_format=layout, is_training=False, epsilon=0.01)[:3]

    return normalize


for version in ("", "V2", "V3"):
    forward, backward = f"FusedBatchNorm{version}", f"FusedBatchNormGrad{version}"
    reserved = [f32(0)] if version == "V3" else []
    layouts = {"NHWC": [2, 1, 3, 2], "NCHW": [2, 2, 1, 3]}
    if version == "V3":
        layouts |= {"NDHWC": [1, 2, 1, 3, 2], "NCDHW": [1, 2, 2, 1, 3]}
    for layout, shape in layouts.items():
        for mode in ("training", "inference"):
            x, gradient = uniform(f32, 2, *shape)
            rest = {"data_format": layout, "is_training": mode == "training", "epsilon": 0.01} | CLOSE
            operands = x, scale, offset, mean, variance
            if mode == "training":
                op(forward, f"training_{layout.lower()}", *operands, **rest)
            else:
                program(forward, f"inference_{layout.lower()}", inference(forward, layout), *operands, **CLOSE)
            if mode == "training" or layout.endswith("C"):
                op(backward, f"{mode}_{layout.lower()}", gradient, x, scale, mean, variance, *reserved, **rest)
    x = uniform(f32, 2, 1, 2, 2)
    op(forward, "no_running_statistics", x, scale, offset, NONE, NONE, **CLOSE)
    op(forward, "running_average", x, scale, offset, mean, variance, exponential_avg_factor=0.25, **CLOSE)
    op(forward, "one_sample", x[:1, :, :1], scale, offset, NONE, NONE, **CLOSE)
    op(forward, "inference_without_statistics", x, scale, offset, NONE, NONE, is_training=False, error=True)
    op(forward, "rank_3", x[0], scale, offset, NONE, NONE, error=True)
    op(backward, "shapes_differ", x[:1], x, scale, mean, variance, *reserved, error=True)
    for t in (f16, bf16) if version else ():
        op(forward, str(t), t(x), scale, offset, NONE, NONE)
        op(backward, str(t), uniform(t, *x.shape), t(x), scale, mean, variance, *reserved)

for scales in (False, True):
    equivalent(
        "BatchNormWithGlobalNormalization",
        "scaled" if scales else "unscaled",
        [uniform(f32, 1, 2, 2, 2), mean, variance, offset, scale],
        {"variance_epsilon": 0.25, "scale_after_normalization": scales},
        lambda *operands, scales=scales: tf.compat.v1.nn.batch_norm_with_global_normalization(*operands, 0.25, scales),
        **CLOSE,
    )

RESPONSES: dict[str, dict[str, Any]] = {
    "defaults": {},
    "narrow": {"depth_radius": 1, "bias": 2, "alpha": 0.3, "beta": 0.75},
    "alone": {"depth_radius": 0, "beta": 1},
}
for name, rest in RESPONSES.items():
    x, gradient = uniform(f32, 2, 1, 1, 2, 7)
    op("LRN", name, x, **rest, **CLOSE)
    op("LRNGrad", name, gradient, x, tf.raw_ops.LRN(input=x, **rest).numpy(), **rest, **CLOSE)
op("LRN", "f16", uniform(f16, 1, 1, 1, 4))
op("LRN", "rank_3", uniform(f32, 1, 1, 2), error=True)
op("LRNGrad", "shapes_differ", x, x, x[..., :1], error=True)

INF = math.inf
EXTREME = f32([[1000, 0, -1000], [-INF, 0, 1], [-INF, -INF, -INF], [INF, 0, 0], [math.nan, 0, 0], [3e38, -3e38, 0]])
for name in ("Softmax", "LogSoftmax"):
    for t in FLOATS:
        op(name, f"rank_3_{t}", uniform(t, 2, 1, 4, low=-1, high=1))
    op(name, "vector", uniform(f32, 5))
    op(name, "extreme", EXTREME)
    op(name, "empty", uniform(f32, 2, 0))
    op(name, "scalar", 1.0, error=True)

dense, sparse = "SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits"
for t in FLOATS:
    op(dense, str(t), uniform(t, 2, 3, low=-1, high=1), t([[0, 1, 0], [0.5, 0.25, 0.5]]))
    op(sparse, str(t), uniform(t, 2, 3, low=-1, high=1), i32([2, 0]))
op(dense, "broadcast_labels", uniform(f32, 2, 3), [[0, 1, 0]])
op(dense, "broadcast_logits", uniform(f32, 1, 3), [[0, 1, 0], [1, 0, 0]])
op(dense, "extreme", EXTREME[:5], [[0, 1, 0]] * 5)
op(dense, "empty_batch", uniform(f32, 0, 3), uniform(f32, 0, 3))
op(dense, "do_not_broadcast", uniform(f32, 2, 3), uniform(f32, 2, 2), error=True)
op(dense, "vectors", uniform(f32, 3), uniform(f32, 3), error=True)
op(sparse, "extreme", EXTREME, i64([1, 1, 0, 1, 1, 1]))
op(sparse, "label_too_large", uniform(f32, 1, 3), [3], error=True)
op(sparse, "negative_label", uniform(f32, 1, 3), [-1], error=True)
op(sparse, "too_few_labels", uniform(f32, 2, 3), [0], error=True)
op(sparse, "no_classes", uniform(f32, 0, 0), i32([]), error=True)
