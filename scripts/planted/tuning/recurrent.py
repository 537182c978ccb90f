"""Scans over time."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def lstm(xs: Any, lengths: Any, h: Any, c: Any, w: Any, u: Any, bias: Any) -> Any:
    def step(state: Any, item: Any) -> Any:
        (h, c), (x, t) = state, item
        i, f, g, o = jnp.split(x @ w + h @ u + bias, 4, -1)
        cell = jax.nn.sigmoid(f + 1) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
        cell = jnp.clip(cell, -3, 3)
        hidden = jax.nn.sigmoid(o) * jnp.tanh(cell)
        live = (t < lengths)[:, None]
        return (jnp.where(live, hidden, h), jnp.where(live, cell, c)), jnp.where(live, hidden, 0)

    return lax.scan(step, (h, c), (xs, jnp.arange(7)))


def advantages(rewards: Any, values: Any, done: Any, log_ratio: Any, predicted: Any) -> Any:
    def step(carry: Any, item: Any) -> Any:
        delta, alive = item
        carry = delta + 0.99 * 0.95 * alive * carry
        return carry, carry

    alive = done == 0
    deltas = jnp.clip(rewards, -10, 10) + 0.99 * values[1:] * alive - values[:-1]
    gain = lax.scan(step, jnp.zeros(3), (deltas, alive), reverse=True)[1]
    returns = gain + values[:-1]
    gain = (gain - gain.mean()) / (gain.std() + 1e-8)
    ratio = jnp.exp(log_ratio)
    policy = -jnp.minimum(ratio * gain, jnp.clip(ratio, 0.8, 1.2) * gain).mean()
    near = values[:-1] + jnp.clip(predicted - values[:-1], -0.2, 0.2)
    critic = jnp.maximum((predicted - returns) ** 2, (near - returns) ** 2).mean()
    return policy, critic, (jnp.abs(ratio - 1) > 0.2).mean()


def viterbi(emissions: Any, transitions: Any, start: Any, length: Any) -> Any:
    def forward(score: Any, item: Any) -> Any:
        emission, t = item
        paths = score[:, None] + transitions
        best = jnp.where(t < length, paths.max(0) + emission, score)
        return best, jnp.where(t < length, paths.argmax(0), jnp.arange(5))

    def backward(tag: Any, pointers: Any) -> Any:
        return pointers[tag], tag

    score, pointers = lax.scan(forward, start + emissions[0], (emissions[1:], jnp.arange(1, 9)))
    first, rest = lax.scan(backward, score.argmax(), pointers, reverse=True)
    tags = jnp.append(first, rest)
    return jnp.where(jnp.arange(9) < length, tags, -1), score.max()


PROGRAMS = [
    Program(
        lstm,
        [
            Floats(7, 2, 4),
            Integers(2, among=range(8)),
            Floats(2, 4),
            Floats(2, 4),
            Floats(4, 16),
            Floats(4, 16),
            Floats(16),
        ],
        faults=[
            ("gates in another order", "i, f, g, o", "i, g, f, o"),
            ("no forget bias", "f + 1", "f"),
            ("no cell clip", "jnp.clip(cell, -3, 3)", "cell"),
            ("other cell clip", "-3, 3", "-3, 3.5"),
            ("stale cell", "jnp.tanh(cell)", "jnp.tanh(c)"),
            ("length off by one", "t < lengths", "t <= lengths"),
            ("empty sequence takes a step", "t < lengths", "t < jnp.maximum(lengths, 1)"),
            ("last step lost", "t < lengths", "t < jnp.minimum(lengths, 6)"),
            ("cell runs through padding", "jnp.where(live, cell, c)", "cell"),
            ("padding repeats the output", "hidden, 0)", "hidden, h)"),
            ("initial cell ignored", "step, (h, c)", "step, (h, jnp.zeros_like(c))"),
            ("tanh by exponentials", "jnp.tanh(g)", "(jnp.exp(2 * g) - 1) / (jnp.exp(2 * g) + 1)"),
        ],
        rewrites=[
            ("one product", "x @ w + h @ u", "jnp.hstack([x, h]) @ jnp.vstack([w, u])"),
            ("unrolled", "jnp.arange(7))", "jnp.arange(7)), unroll=2"),
        ],
    ),
    Program(
        advantages,
        [Floats(10, 3), Floats(11, 3), Integers(10, 3, among=range(2)), Floats(10, 3), Floats(10, 3)],
        faults=[
            ("trace crosses episodes", "0.95 * alive", "0.95"),
            ("bootstraps past the end", "values[1:] * alive", "values[1:]"),
            ("other lambda", "0.95", "0.97"),
            ("scans forward", "reverse=True", "reverse=False"),
            ("no reward clip", "jnp.clip(rewards, -10, 10)", "rewards"),
            ("last value lost", "values[1:]", "values[1:].at[-1].set(0)"),
            ("no epsilon", " + 1e-8", ""),
            ("larger epsilon", "1e-8", "1e-5"),
            ("normalized by column", "gain.mean()", "gain.mean(0)"),
            ("ratio clipped above only", "0.8, 1.2", "None, 1.2"),
            ("wider ratio clip", "0.8, 1.2", "0.8, 1.25"),
            ("optimistic critic", "jnp.maximum(", "jnp.minimum("),
            ("other threshold of the clipped share", "> 0.2", "> 0.21"),
        ],
        rewrites=[("square as a product", "(near - returns) ** 2", "(returns - near) * (returns - near)")],
    ),
    Program(
        viterbi,
        [Floats(9, 5), Floats(5, 5), Floats(5), Integers(among=range(1, 10))],
        faults=[
            ("transposed transitions", "+ transitions", "+ transitions.T"),
            ("last of tied predecessors", "paths.argmax(0)", "4 - paths[::-1].argmax(0)"),
            ("last of tied ends", "score.argmax()", "4 - score[::-1].argmax()"),
            ("score takes one more step", "t < length, paths.max", "t <= length, paths.max"),
            ("padding points at tag zero", "jnp.arange(5)", "0"),
            ("no start scores", "start + emissions[0]", "emissions[0]"),
            ("maximum starts from zero", "paths.max(0)", "paths.max(0, initial=0)"),
            ("maximum starts from a small number", "paths.max(0)", "paths.max(0, initial=-1e3)"),
            ("last tag is no predecessor", "paths.argmax(0)", "paths[:-1].argmax(0)"),
            ("path shifted", "pointers[tag], tag", "pointers[tag], pointers[tag]"),
            ("padded with zero", "tags, -1", "tags, 0"),
            ("pointers chosen in bf16", "paths.argmax(0)", "lax.reduce_precision(paths, 8, 7).argmax(0)"),
        ],
        rewrites=[("emission inside the maximum", "paths.max(0) + emission", "(paths + emission).max(0)")],
    ),
]
