"""Steps of text generation."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def beam_step(logits: Any, scores: Any, finished: Any, tokens: Any, step: Any) -> Any:
    steps = jax.nn.log_softmax(logits)
    steps = steps.at[:, 2].add(jnp.where(step < 3, -1e7, 0))
    only_padding = jnp.full(13, -1e7).at[0].set(0)
    totals = scores[:, None] + jnp.where(finished[:, None] != 0, only_padding, steps)
    best, flat = lax.top_k(totals.ravel(), 4)
    beam, token = flat // 13, flat % 13
    new_tokens = tokens[beam].at[:, step].set(token)
    done = (finished[beam] != 0) | (token == 2) | (step >= 9)
    return best, best / ((5 + step + 1) / 6) ** 0.6, new_tokens, done


def sample(logits: Any, history: Any, temperature: Any, noise: Any) -> Any:
    seen = jnp.zeros(20, bool).at[history].set(True)
    x = jnp.where(seen, jnp.where(logits > 0, logits / 1.3, logits * 1.3), logits)
    x = x.at[1].set(-1e9) / jnp.maximum(temperature, 1e-2)
    x = jnp.where(x < lax.top_k(x, 8)[0][-1], -jnp.inf, x)
    order = jnp.argsort(-x)
    ranked = jax.nn.softmax(x[order])
    keep = jnp.zeros(20, bool).at[order].set(jnp.cumsum(ranked) - ranked < 0.9)
    x = jnp.where(keep, x, -jnp.inf)
    return jnp.where(temperature == 0, logits.argmax(), (x + noise).argmax()), jax.nn.softmax(x)


def collapse_frames(scores: Any, length: Any, reference: Any) -> Any:
    best = scores.argmax(-1)
    previous = jnp.append(-1, best[:-1])
    emit = (best != previous) & (best != 4) & (jnp.arange(10) < length)
    text = jnp.full(10, -1).at[jnp.where(emit, jnp.cumsum(emit) - 1, 10)].set(best, mode="drop")

    def row(above: Any, symbol: Any) -> Any:
        options = jnp.append(above[0] + 1, jnp.minimum(above[1:] + 1, above[:-1] + (reference != symbol)))
        below = lax.cummin(options - jnp.arange(6)) + jnp.arange(6)
        return jnp.where(symbol >= 0, below, above), None

    return text, lax.scan(row, jnp.arange(6), text)[0][-1]


PROGRAMS = [
    Program(
        beam_step,
        [
            Floats(4, 13),
            Floats(4),
            Integers(4, among=range(2)),
            Integers(4, 10, among=range(13)),
            Integers(among=range(10)),
        ],
        faults=[
            ("raw logits", "jax.nn.log_softmax(logits)", "logits"),
            ("minimum length one more", "step < 3", "step <= 3"),
            ("no minimum length", "step < 3", "step < 0"),
            ("finished beams go on", "finished[:, None] != 0", "False"),
            ("finished beams emit the end", ".at[0].set(0)", ".at[2].set(0)"),
            (
                "last of tied candidates",
                "lax.top_k(totals.ravel(), 4)",
                "lax.top_k(totals.ravel()[::-1], 4); flat = 51 - flat",
            ),
            ("last candidate lost", "totals.ravel()", "totals.ravel()[:-1]"),
            ("history not reordered", "tokens[beam]", "tokens"),
            ("flags not reordered", "finished[beam]", "finished"),
            ("stops one step late", "step >= 9", "step > 9"),
            ("penalty one step behind", "step + 1", "step"),
            ("weak ban", "< 3, -1e7", "< 3, -1e2"),
        ],
        rewrites=[("remainder by subtraction", "flat % 13", "flat - flat // 13 * 13")],
    ),
    Program(
        sample,
        [Floats(20), Integers(6, among=range(20)), Floats(signed=False), Floats(20)],
        faults=[
            ("penalty always divides", "logits * 1.3", "logits / 1.3"),
            ("last token not penalized", "at[history]", "at[history[:-1]]"),
            ("banned token allowed", "x.at[1].set(-1e9)", "x"),
            ("other floor on the temperature", "1e-2", "1e-3"),
            ("top seven", "x < lax", "x <= lax"),
            ("top nine", "x, 8", "x, 9"),
            ("last of tied tokens", "jnp.argsort(-x)", "jnp.argsort(x)[::-1]"),
            ("crossing token dropped", " - ranked <", " <"),
            ("other nucleus", "0.9", "0.91"),
            ("order not inverted", ".at[order]", ".at[jnp.argsort(order)]"),
            ("no greedy case", "temperature == 0", "False"),
            ("greedy for low temperatures", "temperature == 0", "temperature < 1e-4"),
            ("greedy takes the last tie", "logits.argmax()", "19 - logits[::-1].argmax()"),
        ],
        rewrites=[("negated selection", "jnp.where(keep, x, -jnp.inf)", "jnp.where(~keep, -jnp.inf, x)")],
    ),
    Program(
        collapse_frames,
        [Floats(10, 5), Integers(among=range(11)), Integers(5, among=range(4))],
        faults=[
            ("last of tied symbols", "scores.argmax(-1)", "4 - scores[:, ::-1].argmax(-1)"),
            ("leading zero lost", "append(-1,", "append(0,"),
            ("previous wraps around", "jnp.append(-1, best[:-1])", "jnp.roll(best, 1)"),
            ("blank is zero", "best != 4", "best != 0"),
            ("length off by one", "< length", "<= length"),
            ("last frame lost", "< length", "< jnp.minimum(length, 9)"),
            ("symbol zero is padding", "symbol >= 0", "symbol > 0"),
            ("substitution costs two", "+ (reference", "+ 2 * (reference"),
            ("no insertions", "lax.cummin(options - jnp.arange(6)) + jnp.arange(6)", "options"),
            ("leading deletions are free", "above[0] + 1", "above[0]"),
            ("text cut at eight", 'set(best, mode="drop")', 'set(best, mode="drop").at[8:].set(-1)'),
        ],
        rewrites=[("exclusive sum", "jnp.cumsum(emit) - 1", "jnp.cumsum(emit) - emit")],
    ),
]
