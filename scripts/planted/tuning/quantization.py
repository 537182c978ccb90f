"""Quantization, in training and in integer inference."""

from typing import Any

import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def fake_quantize(x: Any, low: Any, high: Any, upstream: Any) -> Any:
    new_low = jnp.minimum(0.9 * low + 0.1 * x.min(), 0)
    new_high = jnp.maximum(0.9 * high + 0.1 * x.max(), 0)
    scale = jnp.maximum((new_high - new_low) / 255, 1e-8)
    zero = jnp.clip(jnp.round(-new_low / scale), 0, 255)
    level = jnp.round(x / scale) + zero
    inside = (level >= 0) & (level <= 255)
    return (jnp.clip(level, 0, 255) - zero) * scale, upstream * inside, new_low, new_high


def integer_dense(x: Any, w: Any, bias: Any, multiplier: Any, shift: Any) -> Any:
    total = (x.astype(jnp.int8).astype(jnp.int32) + 3) @ w.astype(jnp.int8).astype(jnp.int32) + bias
    product = (total >> 4) * multiplier
    mask = (1 << shift) - 1
    threshold = (mask >> 1) + (product < 0)
    scaled = (product >> shift) + ((product & mask) > threshold)
    y = jnp.clip(scaled - 5, -128, 127).astype(jnp.int8)
    pairs = y.astype(jnp.int32).reshape(4, 3, 2).sum(-1)
    return y, lax.div(pairs + jnp.where(pairs > 0, 1, -1), 2).astype(jnp.int8)


def pack_weights(w: Any, x: Any) -> Any:
    groups = w.reshape(4, 2, 8)
    outlier = jnp.abs(groups) > 6
    rest = jnp.where(outlier, 0, groups)
    peak = jnp.abs(rest).max(-1, keepdims=True)
    scale = jnp.where(peak == 0, 1, peak / 8)
    levels = jnp.clip(jnp.round(rest / scale), -8, 7).astype(jnp.int32)
    packed = (levels[..., ::2] & 15) | (levels[..., 1::2] & 15) << 4
    nibbles = jnp.stack([packed & 15, packed >> 4], -1).reshape(4, 2, 8)
    restored = jnp.where(nibbles > 7, nibbles - 16, nibbles) * scale + groups * outlier
    return packed.astype(jnp.uint8), restored.reshape(4, 16) @ x


_BYTES = range(-128, 128)

PROGRAMS = [
    Program(
        fake_quantize,
        [Floats(6, 8), Floats(), Floats(), Floats(6, 8)],
        faults=[
            ("range may exclude zero", "x.min(), 0)", "x.min(), jnp.inf)"),
            ("maximum loses the last element", "x.max()", "x.ravel()[:-1].max()"),
            ("256 steps", "/ 255", "/ 256"),
            ("no floor on the scale", "1e-8", "0.0"),
            ("other floor on the scale", "1e-8", "1e-7"),
            ("stale range", "(new_high - new_low)", "(high - low)"),
            ("zero point truncated", "jnp.round(-new_low", "jnp.floor(-new_low"),
            ("levels truncated", "jnp.round(x", "jnp.trunc(x"),
            ("halves round up", "jnp.round(x / scale)", "jnp.floor(x / scale + 0.5)"),
            ("halves round away", "jnp.round(x / scale)", "lax.round(x / scale)"),
            ("top level has no gradient", "level <= 255", "level < 255"),
            ("bottom level has no gradient", "level >= 0", "level > 0"),
            ("narrow range", "level, 0, 255", "level, 1, 255"),
            ("gradient not masked", "upstream * inside", "upstream"),
        ],
        rewrites=[
            (
                "zero point moved into the clip",
                "(jnp.clip(level, 0, 255) - zero)",
                "jnp.clip(level - zero, -zero, 255 - zero)",
            )
        ],
    ),
    Program(
        integer_dense,
        [
            Integers(4, 8, among=_BYTES),
            Integers(8, 6, among=_BYTES),
            Integers(6, among=range(-2000, 2000)),
            Integers(6, among=range(64, 128)),
            Integers(among=range(1, 15)),
        ],
        faults=[
            (
                "offset added in eight bits",
                "x.astype(jnp.int8).astype(jnp.int32) + 3",
                "(x.astype(jnp.int8) + 3).astype(jnp.int32)",
            ),
            ("unsigned weights", "w.astype(jnp.int8)", "w.astype(jnp.uint8)"),
            ("narrow weights", "w.astype(jnp.int8)", "jnp.maximum(w.astype(jnp.int8), -127)"),
            ("sum in sixteen bits", "(total >> 4)", "(total.astype(jnp.int16).astype(jnp.int32) >> 4)"),
            ("division for a shift", "(total >> 4)", "lax.div(total, 16)"),
            ("one multiplier for all", "* multiplier", "* multiplier[0]"),
            ("halves round up", " + (product < 0)", ""),
            ("threshold is inclusive", "> threshold", ">= threshold"),
            ("logical shift", "(product >> shift)", "lax.shift_right_logical(product, shift)"),
            ("narrow output", "-128, 127", "-127, 127"),
            ("output wraps at the top", "-128, 127", "-128, 128"),
            ("offset after the clip", "jnp.clip(scaled - 5, -128, 127)", "(jnp.clip(scaled, -128, 127) - 5)"),
            ("average rounds up", "jnp.where(pairs > 0, 1, -1)", "1"),
        ],
        rewrites=[
            ("mask by complement", "(1 << shift) - 1", "~(-1 << shift)"),
            ("zero rounds either way", "pairs > 0", "pairs >= 0"),
        ],
    ),
    Program(
        pack_weights,
        [Floats(4, 16, notable=(6, 6.25, -6)), Floats(16)],
        faults=[
            ("threshold is inclusive", "> 6", ">= 6"),
            ("other outlier threshold", "> 6", "> 6.5"),
            ("negative outliers unseen", "jnp.abs(groups)", "groups"),
            ("outliers set the scale", "jnp.abs(rest)", "jnp.abs(groups)"),
            ("one scale for each row", "max(-1,", "max((1, 2),"),
            ("small groups vanish", "peak == 0", "peak < 1e-5"),
            ("halves round away", "jnp.round(", "lax.round("),
            ("top level wraps", "-8, 7", "-8, 8"),
            ("narrow range", "-8, 7", "-7, 7"),
            ("sign spills into the high nibble", "(levels[..., ::2] & 15)", "(levels[..., ::2] & 255)"),
            ("seven is negative", "nibbles > 7", "nibbles >= 7"),
            ("scale in f16", "* scale", "* lax.reduce_precision(scale, 5, 10)"),
        ],
        rewrites=[("sign by exclusive or", "jnp.where(nibbles > 7, nibbles - 16, nibbles)", "((nibbles ^ 8) - 8)")],
    ),
]
