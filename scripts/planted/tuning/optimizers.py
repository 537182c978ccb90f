"""Optimizer steps, with clipping, schedules and loss scaling."""

from typing import Any

import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def adamw(weight: Any, gradient: Any, m: Any, v: Any, step: Any) -> Any:
    norm = jnp.sqrt((gradient * gradient).sum())
    g = gradient * jnp.minimum(1, 1.0 / (norm + 1e-6))
    t = step + 1
    new_m = 0.9 * m + 0.1 * g
    new_v = 0.999 * v + 0.001 * g * g
    update = new_m / (1 - 0.9**t) / (jnp.sqrt(new_v / (1 - 0.999**t)) + 1e-8)
    progress = jnp.clip((step - 500) / 9500, 0, 1)
    rate = jnp.where(step < 500, 3e-3 * step / 500, 3e-4 + 2.7e-3 * 0.5 * (1 + jnp.cos(jnp.pi * progress)))
    return weight - rate * (update + 0.01 * weight), new_m, new_v, t


def lamb(weight: Any, gradient: Any, m: Any, v: Any, step: Any) -> Any:
    new_m = 0.9 * m + 0.1 * gradient
    new_v = 0.99 * v + 0.01 * gradient**2
    update = new_m / (jnp.sqrt(new_v) + 1e-6) + 0.01 * weight
    size, stride = jnp.linalg.norm(weight), jnp.linalg.norm(update)
    trust = jnp.where((size > 0) & (stride > 0), jnp.minimum(size, 10) / stride, 1)
    rate = 0.02 * jnp.minimum((step + 1) / 320, jnp.maximum(1 - step / 8000, 0) ** 0.5)
    return weight - rate * trust * update, new_m, new_v


def scaled_sgd(weight: Any, gradient: Any, velocity: Any, average: Any, scale: Any, streak: Any, step: Any) -> Any:
    fits = (jnp.abs(gradient) <= 65504).all()
    g = jnp.clip(gradient / scale, -2, 2) + 5e-4 * weight
    new_velocity = 0.9 * velocity + g
    rate = 0.1 * 0.1 ** (step >= jnp.array([3000, 6000, 8000])).sum()
    new_weight = jnp.where(fits, weight - rate * (g + 0.9 * new_velocity), weight)
    grow = streak + 1 >= 2000
    new_scale = jnp.where(fits, jnp.where(grow, jnp.minimum(scale * 2, 2.0**24), scale), jnp.maximum(scale / 2, 1))
    decay = jnp.minimum(0.999, (1 + step) / (10 + step))
    new_average = jnp.where(step % 4 == 0, decay * average + (1 - decay) * new_weight, average)
    new_streak = jnp.where(fits & ~grow, streak + 1, 0)
    return new_weight, jnp.where(fits, new_velocity, velocity), new_average, new_scale, new_streak


def adafactor(weight: Any, gradient: Any, rows: Any, columns: Any, step: Any) -> Any:
    def rms(x: Any) -> Any:
        return jnp.sqrt((x * x).mean())

    t = step + 1.0
    decay = 1 - t**-0.8
    square = gradient * gradient + 1e-30
    new_rows = decay * rows + (1 - decay) * square.mean(1)
    new_columns = decay * columns + (1 - decay) * square.mean(0)
    update = gradient * lax.rsqrt(new_rows / new_rows.mean())[:, None] * lax.rsqrt(new_columns)
    update = update / jnp.maximum(1, rms(update))
    rate = jnp.minimum(1e-2, lax.rsqrt(t)) * jnp.maximum(1e-3, rms(weight))
    return weight - rate * update, new_rows, new_columns


_MOMENTS = [Floats(6, 8), Floats(6, 8), Floats(6, 8), Floats(6, 8, signed=False)]

PROGRAMS = [
    Program(
        adamw,
        [*_MOMENTS, Integers(among=(0, 1, 7, 499, 500, 510, 5000, 10000, 15000))],
        faults=[
            ("no gradient clip", "gradient * jnp.minimum(1, 1.0 / (norm + 1e-6))", "gradient"),
            ("other clip norm", "1.0 /", "1.1 /"),
            ("norm loses the last row", "(gradient * gradient)", "(gradient * gradient)[:-1]"),
            ("no epsilon", " + 1e-8", ""),
            ("larger epsilon", "1e-8", "1e-7"),
            ("epsilon inside the root", "**t)) + 1e-8", "**t) + 1e-8)"),
            ("no bias correction", " / (1 - 0.9**t)", ""),
            ("stale second moment", "jnp.sqrt(new_v", "jnp.sqrt(v"),
            ("second moment of the unclipped gradient", "g * g\n", "gradient * gradient\n"),
            ("schedule rises again", "9500, 0, 1", "9500, 0"),
            ("longer warmup", "step < 500", "step < 512"),
            ("warmup one step ahead", "3e-3 * step", "3e-3 * t"),
            ("no weight decay", " + 0.01 * weight", ""),
        ],
        rewrites=[("distributed rate", "rate * (update + 0.01 * weight)", "rate * update - rate * 0.01 * weight")],
    ),
    Program(
        lamb,
        [*_MOMENTS, Integers(among=(0, 1, 100, 319, 320, 4000, 7999, 8000, 9000))],
        faults=[
            ("no epsilon", " + 1e-6", ""),
            ("smaller epsilon", "1e-6", "1e-8"),
            ("stale first moment", "update = new_m", "update = m"),
            ("trust leaves out the decay", "norm(update)", "norm(update - 0.01 * weight)"),
            ("zero weights never move", "size > 0", "size >= 0"),
            ("small weights count as zero", "size > 0", "size > 1e-3"),
            ("size not capped", "jnp.minimum(size, 10)", "size"),
            ("ratio capped in place of size", "jnp.minimum(size, 10) / stride", "jnp.minimum(size / stride, 10)"),
            ("norm by row", "norm(weight)", "norm(weight, axis=1, keepdims=True)"),
            ("warmup from zero", "(step + 1)", "step"),
            ("no floor after the last step", "jnp.maximum(1 - step / 8000, 0)", "(1 - step / 8000)"),
            ("ends one step late", "8000", "8001"),
        ],
        rewrites=[("reassociated step", "rate * trust * update", "rate * (trust * update)")],
    ),
    Program(
        scaled_sgd,
        [
            Floats(12),
            Floats(12, notable=(65504, 7e4, -7e4)),
            Floats(12),
            Floats(12),
            Floats(signed=False, notable=(1, 2**24)),
            Integers(among=(0, 5, 1998, 1999)),
            Integers(among=(0, 1, 4, 3000, 6000, 7000, 8000, 20000)),
        ],
        faults=[
            ("largest half overflows", "<= 65504", "< 65504"),
            ("negative overflow unseen", "jnp.abs(gradient)", "gradient"),
            ("last element unchecked", "65504).all()", "65504)[:-1].all()"),
            ("clipped before unscaling", "gradient / scale, -2, 2)", "gradient, -2, 2) / scale"),
            ("no weight decay", " + 5e-4 * weight", ""),
            ("rate drops one step late", "step >= jnp", "step > jnp"),
            ("last drop lost", ", 8000]", "]"),
            ("stale velocity", "g + 0.9 * new_velocity", "g + 0.9 * velocity"),
            ("scale grows one step late", ">= 2000", "> 2000"),
            ("scale not capped", "jnp.minimum(scale * 2, 2.0**24)", "scale * 2"),
            ("scale has no floor", "jnp.maximum(scale / 2, 1)", "scale / 2"),
            ("average of stale weights", "decay) * new_weight", "decay) * weight"),
            ("decay not capped", "0.999", "1.0"),
            ("overflow reaches the velocity", "jnp.where(fits, new_velocity, velocity)", "new_velocity"),
            ("overflow keeps the streak", "fits & ~grow", "~grow"),
        ],
        rewrites=[
            ("mask for a remainder", "step % 4", "step & 3"),
            ("maximum for all", "(jnp.abs(gradient) <= 65504).all()", "jnp.abs(gradient).max() <= 65504"),
        ],
    ),
    Program(
        adafactor,
        [
            Floats(6, 6),
            Floats(6, 6),
            Floats(6, signed=False),
            Floats(6, signed=False),
            Integers(among=(0, 1, 10, 9999, 40000)),
        ],
        faults=[
            ("other decay exponent", "-0.8", "-0.75"),
            ("no epsilon", " + 1e-30", ""),
            ("larger epsilon", "1e-30", "1e-12"),
            ("wrong axis", "square.mean(1)", "square.mean(0)"),
            ("stale mean of rows", "new_rows.mean()", "rows.mean()"),
            ("rows broadcast as columns", "[:, None]", "[None, :]"),
            ("no update clip", "jnp.maximum(1, rms(update))", "1"),
            ("update always normalized", "jnp.maximum(1,", "jnp.maximum(1e-9,"),
            ("rate never decays", "jnp.minimum(1e-2, lax.rsqrt(t))", "1e-2"),
            ("no floor on the scale", "jnp.maximum(1e-3, rms(weight))", "rms(weight)"),
            ("floor added", "jnp.maximum(1e-3, rms(weight))", "(1e-3 + rms(weight))"),
        ],
        rewrites=[("divide by the root", "* lax.rsqrt(new_columns)", "/ jnp.sqrt(new_columns)")],
    ),
]
