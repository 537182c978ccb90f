"""Convolutional networks and image preprocessing."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def _convolve(x: Any, w: Any, stride: int = 1, padding: Any = "SAME", groups: int = 1) -> Any:
    layout = ("NHWC", "HWIO", "NHWC")
    return lax.conv_general_dilated(x, w, (stride, stride), padding, None, None, layout, groups)


def residual_training(x: Any, w: Any, gain: Any, shift: Any, mean: Any, variance: Any, head: Any, labels: Any) -> Any:
    def loss(w: Any, gain: Any) -> Any:
        y = _convolve(x, w)
        m, v = y.mean((0, 1, 2)), y.var((0, 1, 2))
        y = jax.nn.relu((y - m) * lax.rsqrt(v + 1e-3) * gain + shift + x)
        y = lax.reduce_window(y, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
        logits = y.mean((1, 2)) @ head
        error = -(jax.nn.log_softmax(logits) * jax.nn.one_hot(labels, 5)).sum() / 2
        return error + 1e-4 * (w * w).sum(), (m, v)

    (value, (m, v)), gradients = jax.value_and_grad(loss, (0, 1), has_aux=True)(w, gain)
    return value, gradients, 0.99 * mean + 0.01 * m, 0.99 * variance + 0.01 * v * (72 / 71)


def mobile_block(x: Any, expand: Any, depthwise: Any, mean: Any, variance: Any, squeeze: Any, project: Any) -> Any:
    y = jnp.clip(_convolve(x, expand), 0, 6)
    y = _convolve(y, depthwise, 2, "SAME", 8)
    y = (y - mean) / jnp.sqrt(variance + 1e-3)
    y = y * jnp.clip(y + 3, 0, 6) / 6
    gate = jnp.clip(0.2 * (y.mean((1, 2)) @ squeeze) + 0.5, 0, 1)
    y = _convolve(y * gate[:, None, None], project)
    window = ((1, 3, 3, 1), (1, 1, 1, 1), "SAME")
    y = lax.reduce_window(y, 0.0, lax.add, *window) / lax.reduce_window(jnp.ones_like(y), 0.0, lax.add, *window)
    return jax.nn.softmax(y.max((1, 2)))


def augment(pixels: Any, corner: Any, coin: Any, contrast: Any, hole: Any) -> Any:
    x = jnp.pad(pixels / 255, ((2, 2), (2, 2), (0, 0)), "reflect")
    x = lax.dynamic_slice(x, (corner[0], corner[1], 0), (12, 12, 3))
    x = jnp.where(coin < 0.5, x[:, ::-1], x)
    gray = (x @ jnp.array([0.299, 0.587, 0.114])).mean()
    x = jnp.clip(gray + (x - gray) * contrast, 0, 1)
    x = jnp.where(x >= 0.9, 1 - x, x)
    inside = (jnp.arange(12) >= hole[:, None]) & (jnp.arange(12) < hole[:, None] + 4)
    x = jnp.where((inside[0][:, None] & inside[1])[..., None], 0.5, x)
    x = jax.image.resize(x, (8, 8, 3), "linear", antialias=False)
    return (x - x.mean()) / jnp.maximum(x.std(), 192**-0.5)


PROGRAMS = [
    Program(
        residual_training,
        [
            Floats(2, 6, 6, 4),
            Floats(3, 3, 4, 4),
            Floats(4),
            Floats(4),
            Floats(4),
            Floats(4, signed=False),
            Floats(4, 5),
            Integers(2, among=range(5)),
        ],
        faults=[
            ("flipped kernel", "_convolve(x, w)", "_convolve(x, w[::-1, ::-1])"),
            ("padding on one side", "_convolve(x, w)", "_convolve(x, w, 1, ((2, 0), (2, 0)))"),
            ("other epsilon", "1e-3", "1e-5"),
            ("running statistics in training", "(y - m)", "(y - mean)"),
            ("no gradient through the mean", "(y - m)", "(y - lax.stop_gradient(m))"),
            ("relu6", "jax.nn.relu(", "jax.nn.relu6("),
            ("relu passes a gradient at zero", "jax.nn.relu(", "(lambda z: jnp.where(z >= 0, z, 0))("),
            (
                "pool shares the gradient among ties",
                'lax.reduce_window(y, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")',
                "y.reshape(2, 3, 2, 3, 2, 4).max((2, 4))",
            ),
            ("no weight decay", " + 1e-4 * (w * w).sum()", ""),
            ("biased running variance", " * (72 / 71)", ""),
            ("stale running mean", "0.99 * mean + 0.01 * m", "mean"),
            (
                "softmax without its maximum",
                "jax.nn.log_softmax(logits)",
                "(logits - jnp.log(jnp.exp(logits).sum(-1, keepdims=True)))",
            ),
        ],
        rewrites=[("fold the gain", "* lax.rsqrt(v + 1e-3) * gain", "* (gain / jnp.sqrt(v + 1e-3))")],
    ),
    Program(
        mobile_block,
        [
            Floats(1, 8, 8, 4),
            Floats(1, 1, 4, 8),
            Floats(3, 3, 1, 8),
            Floats(8),
            Floats(8, signed=False),
            Floats(8, 8),
            Floats(1, 1, 8, 6),
        ],
        faults=[
            ("relu for relu6", "expand), 0, 6)", "expand), 0)"),
            ("symmetric padding", '2, "SAME", 8', "2, ((1, 1), (1, 1)), 8"),
            ("transposed kernel", "(y, depthwise", "(y, depthwise.swapaxes(0, 1)"),
            ("epsilon outside the root", "jnp.sqrt(variance + 1e-3)", "(jnp.sqrt(variance) + 1e-3)"),
            ("other epsilon", "1e-3", "1e-5"),
            ("swish for hard swish", "jnp.clip(y + 3, 0, 6) / 6", "jax.nn.sigmoid(y)"),
            ("hard swish not capped", "y + 3, 0, 6", "y + 3, 0"),
            ("other hard sigmoid", "0.2 *", "1 / 6 *"),
            ("gate may be negative", "0.5, 0, 1", "0.5, None, 1"),
            ("squeeze loses the last row", "y.mean((1, 2))", "y[:, :-1].mean((1, 2))"),
            ("average counts the padding", "lax.reduce_window(jnp.ones_like(y), 0.0, lax.add, *window)", "9"),
            ("maximum starts from zero", "y.max((1, 2))", "y.max((1, 2), initial=0)"),
            ("weights in f16", "None], project", "None], lax.reduce_precision(project, 5, 10)"),
        ],
        rewrites=[
            ("multiply by the inverse root", "/ jnp.sqrt(", "* lax.rsqrt("),
            ("product for a pointwise convolution", "_convolve(x, expand)", "x @ expand[0, 0]"),
        ],
    ),
    Program(
        augment,
        [
            Integers(12, 12, 3, among=range(256)),
            Integers(2, among=range(5)),
            Floats(signed=False),
            Floats(signed=False),
            Integers(2, among=range(12)),
        ],
        faults=[
            ("divides by 256", "/ 255", "/ 256"),
            ("symmetric padding", '"reflect"', '"symmetric"'),
            ("corner swapped", "corner[0], corner[1]", "corner[1], corner[0]"),
            ("flips at one half", "coin < 0.5", "coin <= 0.5"),
            ("flips rows", "x[:, ::-1]", "x[::-1]"),
            ("channels reversed", "0.299, 0.587, 0.114", "0.114, 0.587, 0.299"),
            ("no upper clip", "contrast, 0, 1", "contrast, 0"),
            ("no lower clip", "contrast, 0, 1", "contrast, None, 1"),
            ("other solarize threshold", "x >= 0.9", "x >= 0.91"),
            ("hole one wider", ") < hole", ") <= hole"),
            ("antialiased", "antialias=False", "antialias=True"),
            ("flat image not guarded", "192**-0.5", "1e-3"),
            ("unbiased deviation", "x.std()", "x.std(ddof=1)"),
        ],
        rewrites=[
            (
                "gray of the mean",
                "(x @ jnp.array([0.299, 0.587, 0.114])).mean()",
                "x.mean((0, 1)) @ jnp.array([0.299, 0.587, 0.114])",
            )
        ],
    ),
]
