"""Segmentation, diffusion and the geometry of images."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def shifted_windows(x: Any, bias: Any, gain: Any) -> Any:
    def windows(y: Any) -> Any:
        return y.reshape(2, 2, 2, 2, -1).transpose(0, 2, 1, 3, 4).reshape(4, 4, -1)

    tiles = windows(jnp.roll(x, (-1, -1), (0, 1)))
    unit = tiles / jnp.maximum(jnp.linalg.norm(tiles, axis=-1, keepdims=True), 1e-3)
    side = jnp.arange(4) >= 3
    region = windows(2 * side[:, None] + side)
    row, column = jnp.divmod(jnp.arange(4), 2)
    scores = unit @ unit.mT * jnp.exp(jnp.minimum(gain, 3)) + bias[row[:, None] - row + 1, column[:, None] - column + 1]
    mixed = jax.nn.softmax(scores - 100.0 * (region != region.mT)) @ tiles
    return x + jnp.roll(windows(mixed).reshape(4, 4, 3), (1, 1), (0, 1))


def denoise(x: Any, plain: Any, guided: Any, noise: Any, t: Any) -> Any:
    levels = jnp.cumprod(1 - jnp.linspace(0.02, 0.3, 12))
    now, then = levels[t], jnp.where(t >= 2, levels[t - 2], 1)
    estimate = plain + jnp.where(t > 8, 1, 5) * (guided - plain)
    image = (x - jnp.sqrt(1 - now) * estimate) / jnp.sqrt(now)
    limit = jnp.maximum(jnp.sort(jnp.abs(image), 1)[:, -2:-1], 1)
    image = jnp.clip(image, -limit, limit) / limit
    spread = 0.5 * jnp.sqrt((1 - then) / (1 - now) * (1 - now / then))
    return jnp.sqrt(then) * image + jnp.sqrt(1 - then - spread**2) * estimate + spread * noise


def segmentation_loss(logits: Any, labels: Any) -> Any:
    def loss(logits: Any) -> Any:
        large = jax.image.resize(logits, (4, 4, 3), "bilinear")
        valid, truth = labels != 255, jax.nn.one_hot(labels, 3)
        p = jax.nn.softmax(large) * valid[..., None]
        entropy = -(truth * jax.nn.log_softmax(large) * jnp.array([0.5, 1, 2])).sum(-1)
        hard = valid & ((p * truth).sum(-1) < 0.7)
        dice = (2 * (p * truth).sum((0, 1)) + 1) / ((p + truth).sum((0, 1)) + 1)
        present = truth.sum((0, 1)) > 0
        return (entropy * hard).sum() / jnp.maximum(hard.sum(), 4) + ((1 - dice) * present)[1:].sum()

    return jax.value_and_grad(loss)(logits)


def warp(image: Any, flow: Any, target: Any) -> Any:
    y, x = jnp.arange(4)[:, None] + flow[..., 0], jnp.arange(5) + flow[..., 1]
    inside = (y >= 0) & (y <= 3) & (x >= 0) & (x <= 4)
    top, left = jnp.clip(jnp.floor(y), 0, 2).astype(int), jnp.clip(jnp.floor(x), 0, 3).astype(int)
    down, right = y - top, x - left
    upper = image[top, left] * (1 - right) + image[top, left + 1] * right
    lower = image[top + 1, left] * (1 - right) + image[top + 1, left + 1] * right
    error = jnp.sqrt((upper * (1 - down) + lower * down - target) ** 2 + 1e-4)
    smooth = jnp.abs(jnp.diff(flow, axis=1)).sum(-1) * jnp.exp(-jnp.abs(jnp.diff(target, axis=1)))
    return jnp.where(inside, error, 0), smooth.mean()


def keypoints(heat: Any, offsets: Any) -> Any:
    p = jnp.clip(jax.nn.sigmoid(heat), 1e-3, 0.999)
    peaks = jnp.where(p == lax.reduce_window(p, -jnp.inf, lax.max, (3, 3), (1, 1), "SAME"), p, 0)
    scores, at = lax.top_k(peaks.ravel(), 3)
    row, column = at // 6, at % 6
    lean = jnp.sign(p[row, jnp.minimum(column + 1, 5)] - p[row, jnp.maximum(column - 1, 0)]) / 4
    points = (jnp.stack([row, column + lean], 1) + offsets[row, column]) * 4
    return jnp.where(scores[:, None] > 0.5, jnp.clip(points, 0, 23), -1), scores


PROGRAMS = [
    Program(
        shifted_windows,
        [Floats(4, 4, 3), Floats(3, 3), Floats()],
        faults=[
            ("shifted along one axis", "(-1, -1)", "(-1, 0)"),
            ("not shifted back", "(1, 1), (0, 1)", "(0, 0), (0, 1)"),
            ("windows are rows", "0, 2, 1, 3, 4", "0, 1, 2, 3, 4"),
            ("larger least norm", "1e-3", "1e-2"),
            ("seam in the wrong place", ">= 3", ">= 2"),
            ("two regions are one", "2 * side", "1 * side"),
            ("larger greatest gain", "gain, 3", "gain, 4"),
            ("bias mirrored", "row[:, None] - row", "row - row[:, None]"),
            ("weak mask", "100.0", "10.0"),
            ("mixes the unit vectors", "@ tiles", "@ unit"),
            ("no residual", "x + jnp.roll", "jnp.roll"),
        ],
        rewrites=[("mask by a selection", "100.0 * (region != region.mT)", "jnp.where(region != region.mT, 100.0, 0)")],
    ),
    Program(
        denoise,
        [*[Floats(2, 8)] * 4, Integers(among=range(12))],
        faults=[
            ("other last level", "0.3, 12", "0.31, 12"),
            ("ends a step early", "t >= 2", "t > 2"),
            ("single step", "t - 2", "t - 1"),
            ("guidance starts later", "t > 8", "t >= 8"),
            ("guidance from the guided", "plain + jnp", "guided + jnp"),
            ("greatest for the quantile", "-2:-1", "-1:"),
            ("quantile of signed values", "jnp.abs(image)", "image"),
            ("faint images grow", "-1], 1)", "-1], 0.5)"),
            ("not rescaled", "limit) / limit", "limit)"),
            ("noise not taken from the direction", " - spread**2", ""),
            ("less noise", "0.5 * jnp", "0.45 * jnp"),
        ],
        rewrites=[("square as a product", "spread**2", "spread * spread")],
    ),
    Program(
        segmentation_loss,
        [Floats(2, 2, 3), Integers(4, 4, among=(0, 1, 2, 255))],
        faults=[
            ("nearest neighbours", "bilinear", "nearest"),
            ("other void label", "255", "254"),
            ("void in the overlap", " * valid[..., None]", ""),
            ("weights reversed", "[0.5, 1, 2]", "[2, 1, 0.5]"),
            ("void is hard", "valid & (", "("),
            ("other hardness", "0.7", "0.75"),
            ("overlap not doubled", "(2 * (p", "(1 * (p"),
            ("smoothed on one side", "1)) + 1) / ", "1))) / "),
            ("absent classes count", " * present", ""),
            ("other least count", "sum(), 4", "sum(), 3"),
            ("background counts", "[1:]", ""),
        ],
        rewrites=[("terms swapped", "p + truth", "truth + p")],
    ),
    Program(
        warp,
        [Floats(4, 5), Floats(4, 5, 2, notable=(0, 1, -1)), Floats(4, 5)],
        faults=[
            ("flow backward", "+ flow[..., 0]", "- flow[..., 0]"),
            ("top edge is outside", "y >= 0", "y > 0"),
            ("right edge is outside", "x <= 4", "x < 4"),
            ("a row below is inside", "y <= 3", "y < 4"),
            ("rounded for floored", "jnp.floor(x)", "jnp.round(x)"),
            ("last cell lost", "0, 3)", "0, 2)"),
            ("weights swapped", "down, right = ", "right, down = "),
            ("corner from the upper row", "top + 1, left + 1", "top, left + 1"),
            ("other epsilon", "1e-4", "1e-6"),
            ("edges of one sign", "jnp.abs(jnp.diff(target, axis=1))", "jnp.maximum(jnp.diff(target, axis=1), 0)"),
            ("greatest component", ".sum(-1)", ".max(-1)"),
        ],
        rewrites=[("sides swapped", "x >= 0", "0 <= x")],
    ),
    Program(
        keypoints,
        [Floats(5, 6), Floats(5, 6, 2)],
        faults=[
            ("no least score", "1e-3", "0.0"),
            ("other greatest score", "0.999", "0.99"),
            ("narrow suppression", "(3, 3)", "(3, 1)"),
            ("rows by the height", "at // 6", "at // 5"),
            ("wraps at the left edge", "jnp.maximum(column - 1, 0)", "column - 1"),
            ("stops before the right edge", "1, 5)", "1, 4)"),
            ("leans by a half", "/ 4", "/ 2"),
            ("offsets in pixels", "1) + offsets[row, column]) * 4", "1) + offsets[row, column] / 4) * 4"),
            ("threshold is inclusive", "> 0.5", ">= 0.5"),
            ("one pixel past the edge", "23", "24"),
            ("no suppression", ", p, 0)", ", p, p)"),
        ],
        rewrites=[("quarter as a product", "/ 4", "* 0.25")],
    ),
]
