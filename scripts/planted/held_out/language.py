"""Language models, from bytes to the next token."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def decode_utf8(data: Any, length: Any) -> Any:
    b = jnp.pad(jnp.where(jnp.arange(10) < length, data & 255, 0), (0, 2))
    first, second, third = b[:10], b[1:11], b[2:]
    follows = (b & 0xC0) == 0x80
    two = (first >= 0xC2) & (first < 0xE0) & follows[1:11]
    wide = (first & 15) << 12 | (second & 63) << 6 | third & 63
    three = (first >> 4 == 14) & follows[1:11] & follows[2:] & (wide >= 0x800) & ((wide < 0xD800) | (wide > 0xDFFF))
    code = jnp.select([first < 0x80, two, three], [first, (first & 31) << 6 | second & 63, wide], 0xFFFD)
    code = jnp.where((code >= 65) & (code <= 90), code + 32, code)
    return jnp.where(follows[:10], -1, code), (code == 32).sum()


def mask_tokens(tokens: Any, coins: Any, choices: Any, others: Any, segments: Any) -> Any:
    eligible = (tokens > 103) & (segments > 0)
    chosen = eligible & (coins < 0.15)
    chosen &= jnp.cumsum(chosen) <= 3
    inputs = jnp.where(chosen & (choices < 0.8), 103, tokens)
    inputs = jnp.where(chosen & (choices >= 0.9), 104 + others % 896, inputs)
    starts = jnp.append(True, segments[1:] != segments[:-1])
    positions = jnp.arange(14) - lax.cummax(jnp.where(starts, jnp.arange(14), 0))
    return inputs, jnp.where(chosen, tokens, -100), jnp.minimum(positions, 11) * (segments > 0)


def paged_attention(q: Any, keys: Any, values: Any, pages: Any, length: Any, sink: Any) -> Any:
    def visit(i: Any, state: Any) -> Any:
        peak, total, out = state
        at = 4 * i + jnp.arange(4)
        seen = (at < length) & ((at < 2) | (at >= length - 9))
        scores = jnp.where(seen, keys[pages[i]] @ q / 2 - 0.125 * (length - 1 - at), -1e30)
        top = jnp.maximum(peak, scores.max())
        weights, fade = jnp.exp(scores - top), jnp.exp(peak - top)
        return top, total * fade + weights.sum(), out * fade + weights @ values[pages[i]]

    _, total, out = lax.fori_loop(0, jnp.minimum((length + 3) // 4, 4), visit, (sink, 1.0, jnp.zeros(4)))
    return out / total


def filter_logits(logits: Any, history: Any, step: Any) -> Any:
    known = jnp.arange(10) < step
    counts = jnp.zeros(12).at[history].add(known)
    x = logits - 0.3 * jnp.minimum(counts, 4) - 0.5 * (counts > 0)
    repeats = (history[:-2] == history[step - 2]) & (history[1:-1] == history[step - 1]) & known[2:]
    x = jnp.where(jnp.zeros(12, bool).at[history[2:]].max(repeats), -1e9, x)
    x = x.at[0].add(jnp.where(step > 6, 1.5 ** (step - 6) - 1, 0))
    p = jax.nn.softmax(x)
    entropy = -(p * jnp.log(jnp.maximum(p, 1e-10))).sum()
    kept = (p >= 0.125 * p.max()) | (p > jnp.minimum(0.09, 0.3 * jnp.exp(-entropy)))
    return p * kept / (p * kept).sum()


def grouped_routing(x: Any, router: Any, bias: Any, padding: Any) -> Any:
    affinity = jax.nn.sigmoid(x @ router)
    biased = (affinity + bias).reshape(6, 3, 3)
    group = lax.top_k(biased, 2)[0].sum(-1).argmax(-1)
    allowed = jnp.where((jnp.arange(3) == group[:, None])[..., None], biased, -jnp.inf).reshape(6, 9)
    chosen = lax.top_k(allowed, 2)[1]
    gates = jnp.take_along_axis(affinity, chosen, 1)
    gates = 2.5 * gates / (gates.sum(1, keepdims=True) + 1e-12)
    load = jnp.zeros(9, int).at[chosen].add((padding == 0)[:, None])
    order = jnp.argsort(chosen.ravel()) // 2
    return gates, order, jnp.cumsum((load + 3) // 4 * 4), jnp.clip(bias + 0.01 * jnp.sign(load.mean() - load), -2, 2)


def selective_scan(x: Any, kernel: Any, rates: Any, decay: Any, b: Any, c: Any, resets: Any) -> Any:
    padded = jnp.pad(x, ((2, 0), (0, 0)))
    u = jax.nn.silu(sum(padded[i : i + 7] * kernel[i] for i in range(3)))
    raw = u @ rates - 2
    dt = jnp.clip(jnp.where(raw > 20, raw, jnp.log1p(jnp.exp(jnp.minimum(raw, 20)))), 1e-3, 100)
    keep = jnp.exp(-dt * jnp.exp(decay)) * (resets == 0)[:, None]
    h = lax.associative_scan(lambda p, q: (p[0] * q[0], p[1] * q[0] + q[1]), (keep, dt * u * b))[1]
    y = h * c + u
    return y * lax.rsqrt((y * y).mean(1, keepdims=True) + 1e-5), h[-1]


_TEXT = (0, 32, 64, 65, 90, 91, 0x7F, 0x80, 0x80, 0x9F, 0xA0, 0xBF, 0xBF, 0xC1, 0xC2, 0xDF, 0xE0, 0xED, 0xEE, 0xF0)

PROGRAMS = [
    Program(
        decode_utf8,
        [Integers(10, among=_TEXT), Integers(among=range(11))],
        faults=[
            ("reads past the end", "< length", "<= length"),
            ("leading bytes follow", "(b & 0xC0)", "(b & 0x80)"),
            ("overlong pairs pass", "0xC2", "0xC0"),
            ("last pair refused", "< 0xE0", "< 0xDF"),
            ("third byte unchecked", " & follows[2:]", ""),
            ("first wide character refused", ">= 0x800", "> 0x800"),
            ("first surrogate passes", "< 0xD800", "<= 0xD800"),
            ("low surrogates pass", "0xDFFF", "0xDBFF"),
            ("delete is invalid", "first < 0x80", "first < 0x7F"),
            ("a bit of a pair lost", "first & 31", "first & 15"),
            ("last capital kept", "<= 90", "< 90"),
            ("control characters are spaces", "code == 32", "code <= 32"),
        ],
        rewrites=[("lower case by a bit", "code + 32", "code | 32")],
    ),
    Program(
        mask_tokens,
        [
            Integers(14, among=(0, 101, 103, 104, 500, 999)),
            Floats(14, signed=False, notable=(0.15, 0.1, 0.9)),
            Floats(14, signed=False, notable=(0.8, 0.85, 0.9)),
            Integers(14, among=(0, 7, 895, 896, 5000)),
            Integers(14, among=range(3)),
        ],
        faults=[
            ("mask token is eligible", "> 103", ">= 103"),
            ("padding is eligible", " & (segments > 0)", ""),
            ("rate is inclusive", "< 0.15", "<= 0.15"),
            ("one prediction more", "<= 3", "<= 4"),
            ("budget counts all eligible", "cumsum(chosen)", "cumsum(eligible)"),
            ("masks nine in ten", "< 0.8", "< 0.9"),
            ("random share is exclusive", ">= 0.9", "> 0.9"),
            ("random token past the vocabulary", "896", "897"),
            ("only rising segments start", "!= segments", "> segments"),
            ("labels are the inputs", "chosen, tokens", "chosen, inputs"),
            ("position past the table", "positions, 11", "positions, 12"),
        ],
        rewrites=[("budget is exclusive", "<= 3", "< 4")],
    ),
    Program(
        paged_attention,
        [
            Floats(4),
            Floats(6, 4, 4),
            Floats(6, 4, 4),
            Integers(4, among=range(6)),
            Integers(among=range(17)),
            Floats(notable=(-1e5,)),
        ],
        faults=[
            ("reads an unwritten slot", "at < length", "at <= length"),
            ("one initial token", "at < 2", "at < 1"),
            ("window one shorter", "at >= length", "at > length"),
            ("keys not paged", "keys[pages[i]]", "keys[i]"),
            ("page zero is absent", "values[pages[i]]", "values[pages[i]] * (pages[i] > 0)"),
            ("distance off by one", "length - 1 - at", "length - at"),
            ("weak mask", "-1e30", "-1e4"),
            ("peak forgets earlier pages", "jnp.maximum(peak, scores.max())", "scores.max()"),
            ("total not rescaled", "total * fade", "total"),
            ("page of one token lost", "length + 3", "length + 2"),
            ("last page lost", "// 4, 4)", "// 4, 3)"),
            ("sink has no weight", "sink, 1.0", "sink, 1e-9"),
        ],
        rewrites=[("query scaled first", "@ q / 2", "@ (q / 2)")],
    ),
    Program(
        filter_logits,
        [Floats(12, notable=(-300,)), Integers(10, among=(0, 5, 11)), Integers(among=(*range(2, 11), 10, 10, 10))],
        faults=[
            ("unwritten history counts", ".add(known)", ".add(1.0)"),
            ("frequency not capped", "jnp.minimum(counts, 4)", "counts"),
            ("presence needs two", "counts > 0", "counts > 1"),
            ("bans pairs for triples", "(history[:-2] == history[step - 2]) & ", ""),
            ("bans the unwritten token", "known[2:]", "known[1:-1]"),
            ("last triple unseen", "known[2:]", "known[2:].at[-1].set(False)"),
            ("ban is weak", "-1e9", "-1e2"),
            ("end favoured late", "step > 6", "step > 7"),
            ("entropy of an impossible token", "jnp.maximum(p, 1e-10)", "p"),
            ("other least share", "0.125", "0.12"),
            ("cutoff not capped", "0.09", "1.0"),
            ("both tests must pass", ") | (", ") & ("),
        ],
        rewrites=[("end favoured from zero", "step > 6", "step >= 7")],
    ),
    Program(
        grouped_routing,
        [Floats(6, 4), Floats(4, 9), Floats(9), Integers(6, among=(0, 0, 0, 1))],
        faults=[
            ("group by its best expert", "biased, 2)", "biased, 1)"),
            ("last of tied groups", "lax.top_k(biased,", "2 - lax.top_k(biased[:, ::-1],"),
            ("other groups masked with zero", "-jnp.inf", "0"),
            ("gates keep the bias", "axis(affinity", "axis(affinity + bias"),
            ("larger epsilon", "1e-12", "1e-6"),
            ("no epsilon", " + 1e-12", ""),
            ("padding is load", "(padding == 0)[:, None]", "1"),
            ("tokens of an expert reversed", "jnp.argsort(chosen.ravel())", "jnp.argsort(-chosen.ravel())[::-1]"),
            ("full block padded", "load + 3", "load + 4"),
            ("mean load rounded down", "load.mean()", "load.sum() // 9"),
            ("bias not clipped below", "-2, 2", "None, 2"),
        ],
        rewrites=[("halved by a shift", ") // 2", ") >> 1")],
    ),
    Program(
        selective_scan,
        [Floats(7, 3), Floats(3, 3), Floats(3, 3), Floats(3), Floats(7, 3), Floats(7, 3), Integers(7, among=(0, 0, 1))],
        faults=[
            ("convolution sees the future", "(2, 0)", "(1, 1)"),
            ("edge for zero padding", "(0, 0)))", '(0, 0)), "edge")'),
            ("softplus is linear early", "raw > 20", "raw > 2"),
            ("softplus saturates", "raw > 20, raw", "raw > 20, 20"),
            ("step has no floor", "1e-3", "0"),
            ("step has no cap", "1e-3, 100", "1e-3"),
            ("state crosses documents", " * (resets == 0)[:, None]", ""),
            ("resets one step late", "(resets == 0)", "(jnp.roll(resets, 1) == 0)"),
            ("wrong factor in the scan", "p[1] * q[0]", "p[1] * p[0]"),
            ("other epsilon", "1e-5", "1e-6"),
            ("state in bf16", "h[-1]", "lax.reduce_precision(h[-1], 8, 7)"),
        ],
        rewrites=[("skip added first", "h * c + u", "u + c * h")],
    ),
]
