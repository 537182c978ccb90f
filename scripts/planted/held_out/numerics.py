"""Linear algebra, solvers and narrow number formats."""

from typing import Any

import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def damped_fit(jacobian: Any, residuals: Any, damping: Any, gain: Any) -> Any:
    weights = jnp.minimum(1, 1.345 / jnp.maximum(jnp.abs(residuals), 1e-9))
    normal = jacobian.T @ (weights[:, None] * jacobian)
    slope = jacobian.T @ (weights * residuals)
    factor = jnp.where(gain > 0.75, 1 / 3, jnp.where(gain < 0.25, 2, 1))
    damping = jnp.clip(damping * factor, 1e-2, 1e4)
    root = jnp.linalg.cholesky(normal + damping * jnp.diag(jnp.maximum(jnp.diag(normal), 1e-3)))
    half = lax.linalg.triangular_solve(root, -slope[:, None], left_side=True, lower=True)
    step = lax.linalg.triangular_solve(root, half, left_side=True, lower=True, transpose_a=True)[:, 0]
    done = (jnp.abs(slope).max() < 1e-4) | (damping >= 1e4) & (gain <= 0)
    return jnp.where(done, 0, step / jnp.maximum(jnp.linalg.norm(step) / 10, 1)), damping, done


def integer_softmax(x: Any, length: Any) -> Any:
    valid = jnp.arange(8) < length
    x = jnp.clip(x, -128, 127)
    gap = jnp.where(valid, x, -128).max(1, keepdims=True) - x
    scaled = gap + (gap >> 1) - (gap >> 4)
    shift, part = scaled >> 4, scaled & 15
    powers = jnp.where(valid & (shift < 12), (4096 - part * 128) >> shift, 0)
    total = jnp.maximum(powers.sum(1, keepdims=True), 1)
    return (jnp.minimum((powers * 256 + total // 2) // total, 255) - 128).astype(jnp.int8)


def compress(gradient: Any, error: Any, coins: Any, round_: Any) -> Any:
    x = gradient + jnp.where(round_ % 50 == 0, 0, 0.9 * error)
    size = jnp.abs(x)
    sent = (size >= jnp.sort(size, 1)[:, -3, None]) & (size > 1e-3) | (round_ < 20)
    scale = jnp.clip(size.max(1, keepdims=True), 1e-4, 64) / 7
    below = jnp.floor(size / scale)
    levels = jnp.minimum(below + (coins < size / scale - below), 7) * sent
    codes = (levels + 8 * ((x < 0) & (levels > 0))).astype(jnp.uint8)
    return codes, x - jnp.sign(x) * levels * scale


PROGRAMS = [
    Program(
        damped_fit,
        [Floats(6, 3), Floats(6), Floats(signed=False, notable=(2e4,)), Floats(notable=(0, 0.25, 0.75))],
        faults=[
            ("other robust scale", "1.345", "1.4"),
            ("slope not weighted", "(weights * residuals)", "residuals"),
            ("good gain is inclusive", "> 0.75", ">= 0.75"),
            ("poor gain is inclusive", "< 0.25", "<= 0.25"),
            ("damping has a lower floor", "1e-2", "1e-3"),
            ("flat direction not guarded", "1e-3", "1e-6"),
            ("second solve not transposed", ", transpose_a=True", ""),
            ("negative slope is flat", "jnp.abs(slope)", "slope"),
            ("other tolerance", "< 1e-4", "< 1e-5"),
            ("never gives up", ">= 1e4", "> 1e4"),
            ("gives up while gaining", " & (gain <= 0)", ""),
            ("step not limited", "/ 10", "/ 1e9"),
        ],
        rewrites=[("gain on the right", "gain <= 0", "0 >= gain")],
    ),
    Program(
        integer_softmax,
        [Integers(3, 8, among=range(-130, 131)), Integers(among=range(9))],
        faults=[
            ("length off by one", "< length", "<= length"),
            ("narrow input", "-128, 127", "-127, 127"),
            ("padding sets the maximum", "jnp.where(valid, x, -128)", "x"),
            ("padding counts as zero", "valid, x, -128", "valid, x, 0"),
            ("gap in eight bits", "scaled = gap +", "scaled = gap.astype(jnp.int8) +"),
            ("coarser logarithm", " - (gap >> 4)", ""),
            ("small terms cut early", "shift < 12", "shift < 8"),
            ("quotient truncated", " + total // 2", ""),
            ("certainty wraps", "total, 255", "total, 256"),
            ("sum in fifteen bits", "powers.sum(1, keepdims=True)", "powers.sum(1, keepdims=True) & 32767"),
        ],
        rewrites=[("product by a shift", "part * 128", "(part << 7)")],
    ),
    Program(
        compress,
        [Floats(3, 8), Floats(3, 8), Floats(3, 8, signed=False), Integers(among=(0, 1, 19, 20, 21, 50, 77, 100))],
        faults=[
            ("error never reset", "round_ % 50 == 0", "round_ == 0"),
            ("error does not fade", "0.9 * error", "error"),
            ("top two", "size >= jnp", "size > jnp"),
            ("tiny values sent", " & (size > 1e-3)", ""),
            ("dense one round longer", "< 20", "<= 20"),
            ("other least scale", "1e-4", "1e-5"),
            ("scale not capped", "1e-4, 64", "1e-4"),
            ("exact levels may round up", "coins < size", "coins <= size"),
            ("level overflows", "below), 7", "below), 8"),
            ("negative zero code", " & (levels > 0)", ""),
            ("error of the gradient alone", "codes, x -", "codes, gradient -"),
        ],
        rewrites=[("dense up to nineteen", "< 20", "<= 19")],
    ),
]
