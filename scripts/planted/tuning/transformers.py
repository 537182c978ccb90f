"""Attention blocks, with their masks, positions and caches."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def gpt_block(tokens: Any, table: Any, positions: Any, qkv: Any, out: Any, up: Any, down: Any, gain: Any) -> Any:
    def norm(x: Any) -> Any:
        return (x - x.mean(-1, keepdims=True)) * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5) * gain

    x = table[tokens] + positions
    q, k, v = (part.reshape(2, 8, 2, 8) for part in jnp.split(norm(x) @ qkv, 3, -1))
    scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) / 8**0.5
    mask = jnp.tril(jnp.ones((8, 8), bool)) & (tokens != 0)[:, None, None, :]
    weights = jax.nn.softmax(jnp.where(mask, scores, -1e9), -1)
    x = x + jnp.einsum("bhqk,bkhd->bqhd", weights, v).reshape(2, 8, 16) @ out
    x = x + jax.nn.gelu(norm(x) @ up) @ down
    return norm(x) @ table.T


def cached_attention(x: Any, position: Any, keys: Any, values: Any, wq: Any, wk: Any, wv: Any) -> Any:
    def rotate(y: Any) -> Any:
        angle = position * 10000.0 ** (-jnp.arange(4) / 4)
        a, b = y[..., :4], y[..., 4:]
        return jnp.concatenate([a * jnp.cos(angle) - b * jnp.sin(angle), a * jnp.sin(angle) + b * jnp.cos(angle)], -1)

    x = x * lax.rsqrt(jnp.mean(x * x) + 1e-6)
    q = rotate((x @ wq).reshape(4, 8))
    new_keys = lax.dynamic_update_slice(keys, rotate((x @ wk).reshape(1, 2, 8)), (position, 0, 0))
    new_values = lax.dynamic_update_slice(values, (x @ wv).reshape(1, 2, 8), (position, 0, 0))
    scores = jnp.einsum("hd,thd->ht", q, jnp.repeat(new_keys, 2, 1)) * 8**-0.5
    scores = 50 * jnp.tanh(scores / 50)
    slots = jnp.arange(24)
    visible = (slots <= position) & (slots > position - 16)
    weights = jax.nn.softmax(jnp.where(visible, scores, -jnp.inf))
    return jnp.einsum("ht,thd->hd", weights, jnp.repeat(new_values, 2, 1)), new_keys, new_values


def encoder_training(x: Any, lengths: Any, targets: Any, wq: Any, wk: Any, wv: Any, head: Any) -> Any:
    valid = jnp.arange(6) < lengths[:, None]

    def loss(wq: Any, wk: Any, wv: Any, head: Any) -> Any:
        scores = (x @ wq) @ (x @ wk).mT / 8**0.5
        scores -= 0.25 * jnp.abs(jnp.arange(6)[:, None] - jnp.arange(6))
        h = x + jax.nn.softmax(scores + jnp.where(valid, 0, -1e4)[:, None, :]) @ (x @ wv)
        h = (h - h.mean(-1, keepdims=True)) / jnp.sqrt(h.var(-1, keepdims=True) + 1e-6)
        pooled = (h * valid[..., None]).sum(1) / jnp.maximum(lengths, 1)[:, None]
        return -(jax.nn.log_softmax(pooled @ head) * jax.nn.one_hot(targets, 4)).sum(-1).mean()

    value, gradients = jax.value_and_grad(loss, (0, 1, 2, 3))(wq, wk, wv, head)
    return value, [w - 0.1 * jnp.clip(g, -5, 5) for w, g in zip((wq, wk, wv, head), gradients, strict=True)]


def relative_attention(q: Any, k: Any, v: Any, bias: Any, offset: Any, segments: Any) -> Any:
    distance = jnp.arange(12) - (jnp.arange(12)[:, None] + offset)
    n = jnp.abs(distance)
    far = 8 + (jnp.log(jnp.maximum(n, 1) / 8) / jnp.log(100 / 8) * 8).astype(jnp.int32)
    bucket = jnp.where(distance > 0, 16, 0) + jnp.where(n < 8, n, jnp.minimum(far, 15))
    scores = q @ k.T + bias[bucket]
    allowed = (segments[:, None] == segments) & (segments > 0)
    scores = jnp.where(allowed, scores, -1e30)
    weights = jnp.exp(scores - scores.max(-1, keepdims=True)) * allowed
    return weights @ v / jnp.maximum(weights.sum(-1, keepdims=True), 1e-9)


PROGRAMS = [
    Program(
        gpt_block,
        [
            Integers(2, 8, among=range(40)),
            Floats(40, 16),
            Floats(8, 16),
            Floats(16, 48),
            Floats(16, 16),
            Floats(16, 32),
            Floats(32, 16),
            Floats(16),
        ],
        faults=[
            ("no causal mask", "jnp.tril(jnp.ones((8, 8), bool))", "jnp.ones((8, 8), bool)"),
            ("mask sees the next token", "bool))", "bool), 1)"),
            ("last row misses the first token", "bool))", "bool)).at[7, 0].set(False)"),
            ("padding is attended", "tokens != 0", "tokens == tokens"),
            ("wrong padding id", "tokens != 0", "tokens != 1"),
            ("weak mask", "-1e9", "-1e4"),
            ("scaled by the model width", "8**0.5", "16**0.5"),
            ("softmax over queries", "-1e9), -1)", "-1e9), -2)"),
            ("no epsilon", " + 1e-5", ""),
            ("smaller epsilon", "1e-5", "1e-6"),
            ("unbiased variance", "x.var(-1,", "x.var(-1, ddof=1,"),
            ("sigmoid gelu", "jax.nn.gelu(", "(lambda y: y * jax.nn.sigmoid(1.702 * y))("),
            ("last token id clamped", "table[tokens]", "table[jnp.minimum(tokens, 38)]"),
            ("scores in bf16", "mask, scores,", "mask, lax.reduce_precision(scores, 8, 7),"),
        ],
        rewrites=[
            ("scale the queries", "q, k) / 8**0.5", "q / 8**0.5, k)"),
            ("transposed logits", "norm(x) @ table.T", "(table @ norm(x).mT).mT"),
        ],
    ),
    Program(
        cached_attention,
        [
            Floats(16),
            Integers(among=range(24)),
            Floats(24, 2, 8),
            Floats(24, 2, 8),
            Floats(16, 32),
            Floats(16, 16),
            Floats(16, 16),
        ],
        faults=[
            ("does not see itself", "slots <= position", "slots < position"),
            ("sees a future slot", "slots <= position", "slots <= position + 1"),
            ("window one longer", "slots > position", "slots >= position"),
            ("no window", " & (slots > position - 16)", ""),
            ("stale keys", "jnp.repeat(new_keys", "jnp.repeat(keys"),
            ("stale cache returned", "new_keys, new_values\n", "new_keys, values\n"),
            ("last slot never written", "2, 8), (position, 0", "2, 8), (jnp.minimum(position, 22), 0"),
            ("heads tiled", "jnp.repeat(new_values, 2, 1)", "jnp.tile(new_values, (1, 2, 1))"),
            ("other rotary base", "10000.0", "50000.0"),
            ("interleaved rotary", "y[..., :4], y[..., 4:]", "y[..., ::2], y[..., 1::2]"),
            ("no soft cap", "50 * jnp.tanh(scores / 50)", "scores"),
            ("epsilon outside the root", "* lax.rsqrt(jnp.mean(x * x) + 1e-6)", "/ (jnp.sqrt(jnp.mean(x * x)) + 1e-6)"),
            ("angles in bf16", "        a, b =", "        angle = lax.reduce_precision(angle, 8, 7)\n        a, b ="),
        ],
        rewrites=[
            ("window by distance", "slots > position - 16", "position - 16 < slots"),
            ("divide by the root", "* lax.rsqrt(", "/ jnp.sqrt("),
        ],
    ),
    Program(
        encoder_training,
        [
            Floats(3, 6, 8),
            Integers(3, among=range(7)),
            Integers(3, among=range(4)),
            Floats(8, 8),
            Floats(8, 8),
            Floats(8, 8),
            Floats(8, 4),
        ],
        faults=[
            ("length off by one", "< lengths", "<= lengths"),
            ("masks queries", "[:, None, :]", "[:, :, None]"),
            ("weak mask", "-1e4", "-1e2"),
            ("signed distance", "jnp.abs(", "("),
            ("no gradient through keys", "(x @ wk).mT", "lax.stop_gradient(x @ wk).mT"),
            ("no gradient through the variance", "h.var(", "lax.stop_gradient(h).var("),
            ("other epsilon", "1e-6", "1e-12"),
            ("empty sequence divides by zero", "jnp.maximum(lengths, 1)", "lengths"),
            ("padding is pooled", "h * valid[..., None]", "h"),
            ("no gradient clip", "jnp.clip(g, -5, 5)", "g"),
            ("clip above only", "jnp.clip(g, -5, 5)", "jnp.minimum(g, 5)"),
            ("last example lost", ".sum(-1).mean()", ".sum(-1)[:-1].mean()"),
        ],
        rewrites=[("reassociated scores", "(x @ wq) @ (x @ wk).mT", "x @ (wq @ wk.T) @ x.mT")],
    ),
    Program(
        relative_attention,
        [
            Floats(12, 8),
            Floats(12, 8),
            Floats(12, 8),
            Floats(32),
            Integers(among=range(200)),
            Integers(12, among=range(4)),
        ],
        faults=[
            ("zero distance counts as ahead", "distance > 0", "distance >= 0"),
            ("offset ignored", " + offset", ""),
            ("bucket rounded", "8 + (jnp.log", "8 + jnp.round(jnp.log"),
            ("other maximum distance", "100 / 8", "128 / 8"),
            ("bucket not capped", "jnp.minimum(far, 15)", "far"),
            ("bucket capped early", "far, 15", "far, 14"),
            ("exact range too long", "n < 8", "n < 10"),
            ("attends earlier segments", "] == segments", "] >= segments"),
            ("padding attends", "segments > 0", "segments >= 0"),
            ("no maximum subtracted", " - scores.max(-1, keepdims=True)", ""),
            ("global maximum subtracted", "scores.max(-1, keepdims=True)", "scores.max()"),
            ("empty rows average", " * allowed", ""),
            ("empty rows divide by zero", "1e-9", "0.0"),
        ],
        rewrites=[("transposed scores", "q @ k.T", "(k @ q.T).T")],
    ),
]
