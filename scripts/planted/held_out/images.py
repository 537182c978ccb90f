"""Convolutional networks, detection and rendering."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def mixed_training(x: Any, w: Any, head: Any, labels: Any, box: Any, coins: Any) -> Any:
    rows = (jnp.arange(5) >= box[0]) & (jnp.arange(5) < box[0] + box[2])
    patch = rows[:, None] & (jnp.arange(5) >= box[1]) & (jnp.arange(5) < box[1] + box[2])
    x = jnp.where(patch[..., None], x[::-1], x)
    truth = jax.nn.one_hot(labels, 4)
    truth += patch.mean() * (truth[::-1] - truth)

    def loss(w: Any) -> Any:
        kernel = (w - w.mean((0, 1, 2))) * lax.rsqrt(jnp.maximum(18 * w.var((0, 1, 2)), 1e-4))
        y = lax.conv_general_dilated(x, kernel, (1, 1), "SAME", None, (2, 2), ("NHWC", "HWIO", "NHWC"))
        y = x + jax.nn.hard_tanh(y) * (coins >= 0.25)[:, None, None, None] / 0.75
        pooled = (jnp.maximum(y, 1e-2) ** 3).mean((1, 2)) ** (1 / 3)
        return -(truth * jax.nn.log_softmax(pooled @ head)).sum() / 2

    return jax.value_and_grad(loss)(w)


def assign_points(boxes: Any, classes: Any, stride: Any) -> Any:
    points = (jnp.stack(jnp.divmod(jnp.arange(16), 4), 1)[:, None] + 0.5) * stride
    low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    sides = jnp.concatenate([points - low, high - points], -1)
    central = (jnp.abs(points - (low + high) / 2) < 1.5 * stride).all(-1)
    fits = (sides.min(-1) > 0) & (sides.max(-1) >= stride) & (sides.max(-1) <= 4 * stride) & (classes > 0)
    area = jnp.where(fits & central, boxes[:, 2:].prod(1), 1e8)
    best, found = area.argmin(1), area.min(1) < 1e8
    own = sides[jnp.arange(16), best].reshape(16, 2, 2)
    centerness = jnp.sqrt(jnp.abs((own.min(1) / jnp.maximum(own.max(1), 1e-3)).prod(1)))
    return jnp.where(found, classes[best], 0), jnp.where(found, centerness, 0)


def render(density: Any, colors: Any, gaps: Any, background: Any) -> Any:
    steps = jnp.abs(gaps).at[:, -1].mul(4)
    alpha = jnp.minimum(1 - jnp.exp(-jax.nn.relu(density) * steps), 0.99)
    alpha = jnp.where(alpha < 1 / 255, 0, alpha)
    through = jnp.cumprod(jnp.pad(1 - alpha[:, :-1], ((0, 0), (1, 0)), constant_values=1), 1)
    weights = alpha * through * (through > 0.02)
    cover = weights.sum(1)
    linear = jnp.einsum("rs,rsc->rc", weights, jax.nn.sigmoid(colors)) + (1 - cover[:, None]) * background
    shown = jnp.where(linear <= 0.0031308, 12.92 * linear, 1.055 * jnp.maximum(linear, 1e-3) ** (1 / 2.4) - 0.055)
    depth = (weights * jnp.cumsum(steps, 1)).sum(1) / jnp.maximum(cover, 1e-5)
    return jnp.clip(shown, 0, 1), jnp.where(cover > 0.5, depth, 0)


def average_precision(scores: Any, overlaps: Any, crowd: Any) -> Any:
    def match(used: Any, row: Any) -> Any:
        free = jnp.where(used & (crowd == 0), -1, row)
        best = free.argmax()
        hit = free[best] >= 0.5
        return used.at[best].max(hit), (hit & (crowd[best] == 0), ~hit)

    order = jnp.argsort(-scores)
    right, wrong = (
        jnp.cumsum(x & (scores[order] > 0.01)) for x in lax.scan(match, jnp.zeros(3, bool), overlaps[order])[1]
    )
    precision = lax.cummax(right / jnp.maximum(right + wrong, 1), reverse=True)
    return (precision * jnp.diff(right, prepend=0)).sum() / jnp.maximum((crowd == 0).sum(), 1)


PROGRAMS = [
    Program(
        mixed_training,
        [
            Floats(2, 5, 5, 2),
            Floats(3, 3, 2, 2),
            Floats(2, 4),
            Integers(2, among=range(4)),
            Integers(3, among=range(5)),
            Floats(2, signed=False, notable=(0.25,)),
        ],
        faults=[
            ("patch one wider", "< box[1]", "<= box[1]"),
            ("share ignores the border", "patch.mean()", "box[2] ** 2 / 25"),
            ("labels not mixed", "truth[::-1] - truth", "truth - truth"),
            ("mean of the whole kernel", "w.mean((0, 1, 2))", "w.mean()"),
            ("other floor on the variance", "1e-4", "1e-5"),
            ("no gradient through the variance", "w.var(", "lax.stop_gradient(w).var("),
            ("dilated along one axis", "(2, 2)", "(2, 1)"),
            ("tanh for hard tanh", "jax.nn.hard_tanh", "jnp.tanh"),
            ("survival is exclusive", ">= 0.25", "> 0.25"),
            ("survivors not rescaled", " / 0.75", ""),
            ("other floor in the pool", "1e-2", "1e-3"),
        ],
        rewrites=[("half as a product", ".sum() / 2", ".sum() * 0.5")],
    ),
    Program(
        assign_points,
        [
            Floats(3, 4, signed=False, notable=(0.5, 0.5, 1, 1.25, 2, 3, 6)),
            Integers(3, among=range(4)),
            Integers(among=(1, 1, 2, 8)),
        ],
        faults=[
            ("points at corners", "+ 0.5", "+ 0.0"),
            ("radius is inclusive", "< 1.5", "<= 1.5"),
            ("central along one axis", ".all(-1)", ".any(-1)"),
            ("border is inside", "min(-1) > 0", "min(-1) >= 0"),
            ("least size is exclusive", ">= stride", "> stride"),
            ("greatest size is exclusive", "<= 4", "< 4"),
            ("no greatest size", "<= 4", "<= 4000"),
            ("padding is assigned", " & (classes > 0)", ""),
            ("perimeter for area", "2:].prod(1)", "2:].sum(1)"),
            ("last of tied boxes", "area.argmin(1)", "2 - area[:, ::-1].argmin(1)"),
            ("larger guard", "1e-3", "1.0"),
        ],
        rewrites=[("half as a product", "(low + high) / 2", "0.5 * (low + high)")],
    ),
    Program(
        render,
        [Floats(3, 6), Floats(3, 6, 3), Floats(3, 6), Floats(3, signed=False)],
        faults=[
            ("last step not stretched", ".mul(4)", ".mul(1)"),
            ("negative density shines", "jax.nn.relu(density)", "jnp.abs(density)"),
            ("alpha not capped", "0.99", "1.0"),
            ("faint samples kept", "1 / 255", "0"),
            ("other least alpha", "1 / 255", "1 / 200"),
            ("sample hides itself", "1 - alpha[:, :-1]", "1 - alpha[:, 1:]"),
            ("stops later", "0.02", "0.015"),
            ("linear segment too long", "0.0031308", "0.04045"),
            ("other gamma", "2.4", "2.2"),
            ("highlights not clipped", "shown, 0, 1", "shown, 0"),
            ("other least cover", "cover > 0.5", "cover > 0.49"),
        ],
        rewrites=[("cover on the right", "cover > 0.5", "0.5 < cover")],
    ),
    Program(
        average_precision,
        [Floats(6, signed=False, notable=(0.01, 0.5)), Floats(6, 3, signed=False), Integers(3, among=(0, 0, 1))],
        faults=[
            ("crowds match once", "used & (crowd == 0)", "used"),
            ("objects match twice", "used & (crowd == 0)", "used & False"),
            ("no second choice", "free.argmax()", "row.argmax()"),
            ("last of tied objects", "free.argmax()", "2 - free[::-1].argmax()"),
            ("threshold is exclusive", ">= 0.5", "> 0.5"),
            ("a miss uses its object up", ".max(hit)", ".set(True)"),
            ("crowd hits are wrong", "~hit", "~hit | (crowd[best] != 0)"),
            ("last of tied scores", "jnp.argsort(-scores)", "jnp.argsort(scores)[::-1]"),
            ("least score is inclusive", "> 0.01", ">= 0.01"),
            ("no envelope", "lax.cummax(", "(lambda z, reverse: z)("),
            ("no objects divides by zero", "jnp.maximum((crowd == 0).sum(), 1)", "(crowd == 0).sum()"),
        ],
        rewrites=[("hit by the maximum", "free[best] >=", "free.max() >=")],
    ),
]
