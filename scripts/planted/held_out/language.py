"""Language models, from their batches to the next token."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def grouped_attention(q: Any, k: Any, v: Any, sinks: Any, length: Any) -> Any:
    i, j = jnp.arange(7)[:, None], jnp.arange(7)
    scores = jnp.einsum("hid,hjd->hij", q, jnp.repeat(k, 2, 0)) / 2
    scores = 20 * jnp.tanh(scores / 20) - 2.0 ** -jnp.arange(1, 5)[:, None, None] * (i - j)
    visible = (j <= i) & (i - j < 4) & (j < length)
    scores = jnp.concatenate([jnp.where(visible, scores, -1e9), jnp.tile(sinks[:, None, None], (1, 7, 1))], -1)
    return jax.nn.softmax(scores)[..., :-1] @ jnp.repeat(v, 2, 0)


def penalise(logits: Any, history: Any, produced: Any, temperature: Any) -> Any:
    recent = (jnp.arange(8) < produced) & (jnp.arange(8) >= produced - 5)
    counts = (jax.nn.one_hot(history, 10) * recent[:, None]).sum(0)
    logits = jnp.where(counts > 0, jnp.where(logits > 0, logits / 1.3, logits * 1.3), logits) - 0.2 * counts
    logits = logits.at[2].set(jnp.where(produced < 3, -1e4, logits[2]))
    probabilities = jax.nn.softmax(logits / jnp.maximum(jnp.abs(temperature), 0.1))
    kept = jnp.where(probabilities >= 0.05 * probabilities.max(), probabilities, 0)
    return kept / kept.sum()


def mask_tokens(tokens: Any, choice: Any, kind: Any, other: Any) -> Any:
    ordinary = (tokens > 3) & (tokens < 50)
    chosen = ordinary & (jnp.abs(choice) < 0.15)
    chosen |= jnp.pad(chosen[:, :-1], ((0, 0), (1, 0))) & (tokens >= 40) & ordinary
    chosen &= jnp.cumsum(chosen, 1) <= 3
    replaced = jnp.where(kind < 0.8, 3, jnp.where(kind < 0.9, 4 + other % 46, tokens))
    return jnp.where(chosen, replaced, tokens), jnp.where(chosen, tokens, -1)


def selective_scan(x: Any, gate: Any, steps: Any, decay: Any, mix: Any, starts: Any) -> Any:
    def step(state: Any, item: Any) -> Any:
        u, size, start = item
        state = jnp.where(start == 1, 0, state) * jnp.exp(-size * jnp.abs(decay)) + size * u
        return state, state

    padded = jnp.pad(x, ((2, 0), (0, 0)))
    u = jax.nn.silu(padded[:-2] * mix[0] + padded[1:-1] * mix[1] + x)
    last, y = lax.scan(step, jnp.zeros(3), (u, jnp.clip(jax.nn.softplus(steps), 1e-2, 4), starts))
    y = (y + 0.5 * u) * jax.nn.silu(gate)
    return y * lax.rsqrt((y * y).mean(1, keepdims=True) + 1e-5), last


def adapted_layer(x: Any, codes: Any, scales: Any, down: Any, up: Any, adapter: Any) -> Any:
    nibbles = jnp.stack([codes & 15, (codes >> 4) & 15], -1).reshape(4, 6)
    w = (nibbles - 8) * jnp.repeat(scales, 3, 1)
    chosen = jnp.clip(adapter, 0, 2)
    extra = jnp.einsum("bi,bir,bro->bo", x, down[chosen], up[chosen]) * (4 / 2)
    value, gate = jnp.split(x @ w + jnp.where(adapter[:, None] >= 0, extra, 0), 2, 1)
    return (jnp.clip(value, -7, 7) + 1) * jax.nn.gelu(jnp.minimum(gate, 7))


PROGRAMS = [
    Program(
        grouped_attention,
        [Floats(4, 7, 4), Floats(2, 7, 4), Floats(2, 7, 4), Floats(4), Integers(among=range(8))],
        faults=[
            ("keys tiled over heads", "jnp.repeat(k, 2, 0)", "jnp.tile(k, (2, 1, 1))"),
            ("values tiled over heads", "jnp.repeat(v, 2, 0)", "jnp.tile(v, (2, 1, 1))"),
            ("scaled by the width", "0)) / 2", "0)) / 4"),
            ("no soft cap", "20 * jnp.tanh(scores / 20)", "scores"),
            ("slopes start at one", "arange(1, 5)", "arange(4)"),
            ("sees the future", "(j <= i) & ", ""),
            ("does not see itself", "j <= i", "j < i"),
            ("wider window", "< 4", "<= 4"),
            ("sees one pad", "j < length", "j <= length"),
            ("weak mask", "-1e9", "-30.0"),
            ("sinks in reverse", "sinks[:,", "sinks[::-1,"),
        ],
        rewrites=[("half as a product", "0)) / 2", "0)) * 0.5")],
    ),
    Program(
        penalise,
        [Floats(10), Integers(8, among=range(10)), Integers(among=range(9)), Floats()],
        faults=[
            ("counts the next slot", "< produced)", "<= produced)"),
            ("longer memory", "- 5", "- 6"),
            ("penalised from twice", "counts > 0", "counts > 1"),
            ("negative logits rise", "logits * 1.3", "logits / 1.3"),
            ("presence for frequency", "0.2 * counts", "0.2 * (counts > 0)"),
            ("ends one token later", "produced < 3", "produced <= 3"),
            ("other token held back", "at[2]", "at[1]"),
            ("colder least temperature", "0.1))", "0.05))"),
            ("absolute threshold", " * probabilities.max()", ""),
            ("other threshold", "0.05 * prob", "0.06 * prob"),
            ("not normalised", "kept / kept.sum()", "kept"),
        ],
        rewrites=[("sides swapped", "counts > 0", "0 < counts")],
    ),
    Program(
        mask_tokens,
        [
            Integers(2, 8, among=(0, 3, 4, 10, 39, 40, 45, 49, 50)),
            Floats(2, 8, notable=(0.1, 0.15)),
            Floats(2, 8, signed=False, notable=(0.8, 0.85, 0.9)),
            Integers(2, 8, among=range(100)),
        ],
        faults=[
            ("mask token is masked", "tokens > 3", "tokens >= 3"),
            ("sentinel is masked", "< 50", "<= 50"),
            ("higher rate", "0.15", "0.16"),
            ("first piece is a word", ">= 40", "> 40"),
            ("word grows backward", "chosen[:, :-1], ((0, 0), (1, 0))", "chosen[:, 1:], ((0, 0), (0, 1))"),
            ("sentinel is a piece", "40) & ordinary", "40)"),
            ("one prediction more", "<= 3", "<= 4"),
            ("limit across the batch", "cumsum(chosen, 1)", "cumsum(chosen).reshape(2, 8)"),
            ("share is inclusive", "< 0.8", "<= 0.8"),
            ("none stays as it is", "kind < 0.9", "kind < 9"),
            ("draws a sentinel", "% 46", "% 47"),
        ],
        rewrites=[("next integer", "tokens > 3", "tokens >= 4")],
    ),
    Program(
        selective_scan,
        [*[Floats(6, 3)] * 3, Floats(3), Floats(2, 3), Integers(6, among=(0, 0, 1))],
        faults=[
            ("state crosses documents", "jnp.where(start == 1, 0, state)", "state"),
            ("decay ignores the step", "-size * ", "-"),
            ("input ignores the step", "size * u", "u"),
            ("convolution sees the future", "(2, 0), (0, 0)", "(1, 1), (0, 0)"),
            ("taps swapped", "mix[0] + padded[1:-1] * mix[1]", "mix[1] + padded[1:-1] * mix[0]"),
            ("no least step", "1e-2", "0.0"),
            ("larger greatest step", "1e-2, 4", "1e-2, 5"),
            ("starts from ones", "zeros(3)", "ones(3)"),
            ("no skip", " + 0.5 * u", ""),
            ("other epsilon", "1e-5", "1e-6"),
            ("scans backward", "starts))", "starts), reverse=True)"),
        ],
        rewrites=[("square as a power", "y * y", "y**2")],
    ),
    Program(
        adapted_layer,
        [
            Floats(3, 4),
            Integers(4, 3, among=range(256)),
            Floats(4, 2),
            Floats(3, 4, 2),
            Floats(3, 2, 6),
            Integers(3, among=(-1, 0, 1, 2)),
        ],
        faults=[
            ("nibbles swapped", "codes & 15, (codes >> 4) & 15", "(codes >> 4) & 15, codes & 15"),
            ("top bit lost", "4) & 15", "4) & 7"),
            ("nibbles not interleaved", "], -1)", "], 1)"),
            ("other zero point", "- 8", "- 7"),
            ("scales alternate", "jnp.repeat(scales, 3, 1)", "jnp.tile(scales, (1, 3))"),
            ("last adapter lost", "0, 2)", "0, 1)"),
            ("rank not divided out", "(4 / 2)", "4"),
            ("first adapter is none", ">= 0", "> 0"),
            ("value not clipped below", "-7, 7", "-70, 7"),
            ("gate not clipped", "gate, 7", "gate, 70"),
            ("rectifier for the gate", "nn.gelu", "nn.relu"),
        ],
        rewrites=[("remainder for the mask", "[codes & 15", "[codes % 16")],
    ),
]
