"""Language models, from text to the next token."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def hash_words(text: Any, length: Any) -> Any:
    def step(state: Any, item: Any) -> Any:
        (digest, size), (c, at) = state, item
        letter = ((c | 32) >= 97) & ((c | 32) <= 122)
        inside = (letter | (c >= 48) & (c <= 57) | (c == 39) & (size > 0)) & (at < length)
        grown = jnp.where(size < 5, digest * 31 + jnp.where(letter, c | 32, c), digest)
        word = jnp.where(~inside & (size > 1), 4 + digest % 1009, 0)
        return (jnp.where(inside, grown, 7), jnp.where(inside, size + 1, 0)), word

    return lax.scan(step, (7, 0), (jnp.append(text, 32), jnp.arange(11)))[1]


def prefix_attention(q: Any, k: Any, v: Any, tokens: Any, prefix: Any, keep: Any) -> Any:
    def norm(x: Any) -> Any:
        return x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6)

    i, j = jnp.arange(9)[:, None], jnp.arange(9)
    document = jnp.cumsum(tokens == 1)
    local = (j <= i) & (i // 3 - j // 3 <= 1)
    allowed = (local | (j < prefix) | (tokens == 5)) & (document[:, None] == document) & (tokens != 0)
    scores = jnp.clip(3 * norm(q) @ norm(k).T, -10, 10) + jnp.where(allowed, 0, -1e4)
    weights = jax.nn.softmax(scores) * (keep > 0.1) / 0.9
    return jnp.where(allowed.any(1, keepdims=True), weights @ v, 0)


def evict_cache(attention: Any, credit: Any, positions: Any, now: Any, keys: Any, key: Any) -> Any:
    empty = positions < 0
    credit = 0.9 * credit + attention.max(0) * ~empty
    guarded = (positions < 2) | (now - positions <= 3)
    slot = jnp.where(empty.any(), empty.argmax(), jnp.where(guarded, 1e6, credit).argmin())
    scale = jnp.maximum(jnp.abs(key).max(), 1e-5) / 127
    stored = jnp.clip(jnp.round(key / scale), -127, 127) * scale
    return credit.at[slot].set(0), positions.at[slot].set(now), keys.at[slot].set(stored)


def best_span(starts: Any, ends: Any, context: Any, word_starts: Any) -> Any:
    i, j = jnp.arange(10)[:, None], jnp.arange(10)
    inside = (context != 0) & (j > 0)
    opens = inside & (word_starts != 0) & (starts >= lax.top_k(starts, 6)[0][-1])
    closes = inside & jnp.append(word_starts[1:] != 0, True)
    scores = jnp.where(opens[:, None] & closes & (j >= i) & (j - i < 4), starts[:, None] + ends, -1e5)
    best = scores.argmax()
    answers = scores.max() - starts[0] - ends[0] > -0.5
    return jnp.where(answers, jnp.stack([best // 10, best % 10]), 0), jax.nn.softmax(scores.ravel())[best]


def sinkhorn_routing(x: Any, router: Any, experts: Any, lengths: Any) -> Any:
    real = (jnp.arange(4) < lengths[:, None]).ravel()
    logits = x @ router
    plan = jnp.exp(jnp.clip(logits, -15, 15)) * real[:, None]
    for _ in range(2):
        plan /= plan.sum(0) + 1e-8
        plan /= plan.sum(1, keepdims=True) + 1e-6
    picked = lax.top_k(plan.T, 3)[1]
    taken = jax.nn.one_hot(picked, 8).sum(1).T * real[:, None]
    taken *= jnp.cumsum(taken, 1) <= 2
    y = jnp.einsum("te,td,edf->tf", taken * jax.nn.sigmoid(logits), x, experts)
    penalty = (jax.nn.logsumexp(logits, 1) ** 2 * real).sum() / jnp.maximum(real.sum(), 1)
    return jnp.where(taken.any(1, keepdims=True), y, x), penalty


def stretch_positions(x: Any, positions: Any, length: Any) -> Any:
    factor = jnp.clip(length / 2048, 1, 16)
    frequency = 500.0 ** (-jnp.arange(4) / 4)
    blend = jnp.clip((2048 * frequency / (2 * jnp.pi) - 4) / 28, 0, 1)
    at = jnp.where(positions < 0, 0, jnp.minimum(positions, 32767))
    angle = at[:, None] * frequency * (blend + (1 - blend) / factor)
    gain = jnp.where(length > 2048, 1 + 0.1 * jnp.log(factor), 1) * (1 + 0.1 * jnp.log1p((at + 1) // 8192))
    a, b = x[:, 0:8:2], x[:, 1:8:2]
    turned = jnp.hstack([a * jnp.cos(angle) - b * jnp.sin(angle), a * jnp.sin(angle) + b * jnp.cos(angle)])
    return jnp.hstack([turned * gain[:, None], x[:, 8:]])


PROGRAMS = [
    Program(
        hash_words,
        [Integers(10, among=(32, 39, 47, 48, 57, 58, 64, 65, 90, 97, 101, 116, 122, 123)), Integers(among=range(11))],
        faults=[
            ("last letter is no letter", "<= 122", "< 122"),
            ("colon is a digit", "<= 57", "<= 58"),
            ("apostrophe starts a word", " & (size > 0)", ""),
            ("reads past the end", "at < length", "at <= length"),
            ("stem one longer", "size < 5", "size < 6"),
            ("case kept", "letter, c | 32, c", "letter, c, c"),
            ("single letters are words", "size > 1", "size > 0"),
            ("digest in sixteen bits", "digest % 1009", "(digest & 65535) % 1009"),
            ("digest not reset", "grown, 7", "grown, digest"),
            ("only the first word is seeded", "grown, 7", "grown, 0"),
        ],
        rewrites=[("product by a shift", "digest * 31", "(digest << 5) - digest")],
    ),
    Program(
        prefix_attention,
        [
            *[Floats(9, 4)] * 3,
            Integers(9, among=range(8)),
            Integers(among=range(6)),
            Floats(9, 9, signed=False, notable=(0.1, 0.5)),
        ],
        faults=[
            ("other epsilon", "1e-6", "1e-5"),
            ("start token ends a document", "jnp.cumsum(tokens == 1)", "jnp.cumsum(tokens == 1) - (tokens == 1)"),
            ("does not see itself", "j <= i", "j < i"),
            ("window for blocks", "i // 3 - j // 3 <= 1", "i - j <= 5"),
            ("prefix one longer", "j < prefix", "j <= prefix"),
            ("no global token", " | (tokens == 5)", ""),
            (
                "global token crosses documents",
                "(document[:, None] == document)",
                "((document[:, None] == document) | (tokens == 5))",
            ),
            ("scores not clipped above", "-10, 10", "-10"),
            ("weak mask", "-1e4", "-20"),
            ("dropout is exclusive", "keep > 0.1", "keep >= 0.1"),
            ("empty rows average", "allowed.any(1, keepdims=True)", "True"),
        ],
        rewrites=[("blocks by difference", "i // 3 - j // 3 <= 1", "i // 3 <= j // 3 + 1")],
    ),
    Program(
        evict_cache,
        [
            Floats(2, 8, signed=False),
            Floats(8, signed=False),
            Integers(8, among=range(-1, 14)),
            Integers(among=range(8, 16)),
            Floats(8, 4),
            Floats(4, notable=(127, 2.5)),
        ],
        faults=[
            ("position zero is empty", "positions < 0", "positions <= 0"),
            ("empty slots earn credit", " * ~empty", ""),
            ("first head only", "attention.max(0)", "attention[0]"),
            ("one initial token guarded", "positions < 2", "positions < 1"),
            ("recent window one shorter", "<= 3", "< 3"),
            ("last empty slot", "empty.argmax()", "7 - empty[::-1].argmax()"),
            ("last slot never seen empty", "empty.any()", "empty[:-1].any()"),
            ("weak guard", "1e6", "1e2"),
            ("last of tied credits", "jnp.where(guarded, 1e6, credit)", "7 - jnp.where(guarded, 1e6, credit)[::-1]"),
            ("other least scale", "1e-5", "1e-3"),
            ("halves round away", "jnp.round(", "lax.round("),
            ("credit inherited", "credit.at[slot].set(0)", "credit"),
        ],
        rewrites=[("window under four", "<= 3", "< 4")],
    ),
    Program(
        best_span,
        [Floats(10), Floats(10), Integers(10, among=(0, 1, 1)), Integers(10, among=(0, 1, 1))],
        faults=[
            ("class token is an answer", " & (j > 0)", ""),
            ("opens inside a word", " & (word_starts != 0)", ""),
            ("one candidate less", "starts >= lax", "starts > lax"),
            ("last token never closes", "True", "False"),
            ("closes in the question", "closes = inside & ", "closes = "),
            ("no single tokens", "j >= i", "j > i"),
            ("span one longer", "< 4", "<= 4"),
            ("weak mask", "-1e5", "-1e2"),
            ("last of tied spans", "scores.argmax()", "99 - scores.ravel()[::-1].argmax()"),
            ("null threshold is inclusive", "> -0.5", ">= -0.5"),
            ("other null threshold", "-0.5", "-0.45"),
        ],
        rewrites=[("span up to three", "< 4", "<= 3")],
    ),
    Program(
        sinkhorn_routing,
        [Floats(8, 4), Floats(4, 3), Floats(3, 4, 4), Integers(2, among=range(5))],
        faults=[
            ("length off by one", "< lengths", "<= lengths"),
            ("logits not clipped", "jnp.clip(logits, -15, 15)", "logits"),
            ("padding in the plan", "15)) * real[:, None]", "15))"),
            ("one iteration", "range(2)", "range(1)"),
            ("larger epsilon", "1e-8", "1e-3"),
            ("capacity one less", "plan.T, 3", "plan.T, 2"),
            ("padding is routed", ".T * real[:, None]", ".T"),
            ("three experts for a token", "<= 2", "<= 3"),
            ("penalty on padding", "** 2 * real", "** 2"),
            ("empty batch divides by zero", "jnp.maximum(real.sum(), 1)", "real.sum()"),
            ("dropped tokens vanish", "y, x)", "y, 0)"),
        ],
        rewrites=[("under three experts", "<= 2", "< 3")],
    ),
    Program(
        stretch_positions,
        [
            Floats(5, 10),
            Integers(5, among=(-1, 0, 7, 300, 8191, 8192, 32767, 40000)),
            Integers(among=(10, 2048, 3000, 8192, 50000)),
        ],
        faults=[
            ("factor rounded down", "length / 2048", "length // 2048"),
            ("factor not capped", "1, 16", "1"),
            ("short inputs squeezed", "1, 16", "0.5, 16"),
            ("blend may be negative", "28, 0", "28, None"),
            ("padding is rotated", "positions < 0", "False"),
            ("position past the table", "32767", "32768"),
            ("positions in bf16", "at[:, None]", "lax.reduce_precision(1.0 * at, 8, 7)[:, None]"),
            ("gain starts late", "length > 2048", "length > 4096"),
            ("temperature steps late", "(at + 1)", "at"),
            ("gain on the plain part", "x[:, 8:]", "x[:, 8:] * gain[:, None]"),
        ],
        rewrites=[("position zero either way", "positions < 0", "positions <= 0")],
    ),
]
