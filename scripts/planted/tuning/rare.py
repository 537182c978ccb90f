"""Programs whose faults need several conditions at once."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def merge_pairs(tokens: Any, length: Any) -> Any:
    live = jnp.arange(11) < length - 1
    match = live & (tokens[:-1] == 101) & (tokens[1:] == 101) | live & (tokens[:-1] == 7) & (tokens[1:] == 300)
    merged = lax.scan(lambda last, m: (m & ~last, m & ~last), False, match)[1]
    kept = ~jnp.append(False, merged) & (jnp.arange(12) < length)
    ids = jnp.where(jnp.append(merged, False), 512 + (tokens == 7), tokens)
    return jnp.zeros(12, int).at[jnp.where(kept, jnp.cumsum(kept) - 1, 12)].set(ids, mode="drop"), kept.sum()


def plateau(losses: Any, best: Any, waited: Any, cooldown: Any, rate: Any) -> Any:
    loss = losses.mean()
    better = loss < best * (1 - 1e-2)
    waited = jnp.where(better | (cooldown > 0), 0, waited + 1)
    cut = (waited > 10) & (rate - jnp.maximum(rate * 0.1, 1e-6) > 1e-8)
    stop = (waited > 25) & (rate <= 1e-6) & (loss < 1e3)
    rate = jnp.where(cut, jnp.maximum(rate * 0.1, 1e-6), rate)
    return jnp.where(better, loss, best), jnp.where(cut, 0, waited), jnp.where(cut, 5, cooldown - 1), rate, stop


def conjugate_gradients(factor: Any, b: Any) -> Any:
    a = factor @ factor.T + 0.1 * jnp.eye(4)

    def step(state: Any) -> Any:
        x, r, p, k = state
        alpha = r @ r / jnp.maximum(p @ a @ p, 1e-20)
        rest = r - alpha * (a @ p)
        return x + alpha * p, rest, rest + rest @ rest / (r @ r) * p, k + 1

    def goes_on(state: Any) -> Any:
        return (jnp.linalg.norm(state[1]) > jnp.maximum(1e-2 * jnp.linalg.norm(b), 1e-12)) & (state[3] < 3)

    x, _, _, k = lax.while_loop(goes_on, step, (jnp.zeros(4), b, b, 0))
    return x * jnp.minimum(1, 100 / (jnp.abs(x).max() + 1e-6)), k


def verify_draft(draft: Any, p_logits: Any, q_logits: Any, coins: Any) -> Any:
    p, q = jax.nn.softmax(p_logits), jax.nn.softmax(q_logits)
    ratio = p[jnp.arange(5), draft] / jnp.maximum(q[jnp.arange(5), draft], 1e-6)
    ended = jnp.cumsum(draft == 2) - (draft == 2) > 0
    count = jnp.cumprod((coins < ratio) & ~ended).sum()
    rest = jnp.maximum(p[count] - jnp.where(count < 5, q[jnp.minimum(count, 4)], 0), 0)
    return count, jnp.where(rest.sum() > 1e-4, rest / jnp.maximum(rest.sum(), 1e-4), p[count])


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


_TEXT = (0, 32, 64, 65, 90, 91, 0x7F, 0x80, 0x80, 0x9F, 0xA0, 0xBF, 0xBF, 0xC1, 0xC2, 0xDF, 0xE0, 0xED, 0xEE, 0xF0)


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


def hash_words(text: Any, length: Any) -> Any:
    def step(state: Any, item: Any) -> Any:
        (digest, size), (c, at) = state, item
        letter = ((c | 32) >= 97) & ((c | 32) <= 122)
        inside = (letter | (c >= 48) & (c <= 57) | (c == 39) & (size > 0)) & (at < length)
        grown = jnp.where(size < 5, digest * 31 + jnp.where(letter, c | 32, c), digest)
        word = jnp.where(~inside & (size > 1), 4 + digest % 1009, 0)
        return (jnp.where(inside, grown, 7), jnp.where(inside, size + 1, 0)), word

    return lax.scan(step, (7, 0), (jnp.append(text, 32), jnp.arange(11)))[1]


PROGRAMS = [
    Program(
        merge_pairs,
        [Integers(12, among=(101, 101, 7, 300, 0, 5)), Integers(among=range(13))],
        faults=[
            ("overlapping pairs merge", "(m & ~last, m & ~last)", "(m, m)"),
            ("a run merges once", "(m & ~last, m & ~last)", "(m, m & ~last)"),
            ("merges with padding", "< length - 1", "< length"),
            ("last pair lost", "< length - 1", "< jnp.minimum(length - 1, 10)"),
            ("one id for both pairs", " + (tokens == 7)", ""),
            ("any later token merges", "== 300", ">= 300"),
        ],
        rewrites=[("length on the left", "jnp.arange(12) < length", "length > jnp.arange(12)")],
    ),
    Program(
        plateau,
        [
            Floats(4, notable=(0, 2e3)),
            Floats(notable=(0,)),
            Integers(among=(0, 9, 10, 25, 30)),
            Integers(among=(0, 0, 1, 3)),
            Floats(signed=False, notable=(1e-6, 1.005e-6, 5e-6)),
        ],
        faults=[
            ("equal is better", "loss < best", "loss <= best"),
            ("absolute threshold", "best * (1 - 1e-2)", "best - 1e-2"),
            ("patience one less", "> 10", ">= 10"),
            ("negligible cuts made", "> 1e-8", "> 0"),
            ("stops one step late", "> 25", "> 26"),
            ("never stops on the floor", "<= 1e-6", "< 1e-6"),
            ("stops when diverged", " & (loss < 1e3)", ""),
            ("cut below the floor", "cut, jnp.maximum(rate * 0.1, 1e-6)", "cut, rate * 0.1"),
        ],
        rewrites=[("patience inclusive", "> 10", ">= 11")],
    ),
    Program(
        conjugate_gradients,
        [Floats(4, 4), Floats(4, notable=(0, 1e-11))],
        faults=[
            ("other tolerance", "1e-2 *", "1.1e-2 *"),
            ("no absolute tolerance", "1e-12", "1e-9"),
            ("larger guard", "1e-20", "1e-14"),
            ("step not limited", "100 /", "1e9 /"),
            ("limit misses negative steps", "jnp.abs(x).max()", "jnp.maximum(x.max(), 0)"),
        ],
        rewrites=[("count inclusive", "< 3", "<= 2")],
    ),
    Program(
        verify_draft,
        [Integers(5, among=range(7)), Floats(6, 7), Floats(5, 7), Floats(5, signed=False, notable=(0, 1))],
        faults=[
            ("accepts on a tie", "coins < ratio", "coins <= ratio"),
            ("other floor", "1e-6", "1e-9"),
            ("end token refused", " - (draft == 2)", ""),
            ("bonus token uses the draft", "count < 5", "count < 6"),
            ("last position uses no draft", "count < 5", "count < 4"),
            ("other fallback threshold", "> 1e-4", "> 1e-3"),
            ("fallback is the first row", ", p[count])", ", p[0])"),
        ],
        rewrites=[("negated test", "~ended", "(ended == 0)")],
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
]
