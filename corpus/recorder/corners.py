"""Floats that are hard to compute with, made from their bits."""

import itertools
import warnings
import zlib

import numpy as np

from assay.ir import elements
from assay.ir.elements import FLOATS, Array, Element, f64
from recorder.compiled import bits_of, from_bits, width

warnings.filterwarnings("ignore", "(overflow|invalid value) encountered", RuntimeWarning)

SMALL_FLOATS = tuple(
    elements.element_named(name)
    for name in (
        *("f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E3M4", "f8E4M3", "f8E4M3FN"),
        *("f8E4M3FNUZ", "f8E4M3B11FNUZ", "f8E5M2", "f8E5M2FNUZ"),
    )
)
EVERY_FLOAT = (*FLOATS, *SMALL_FLOATS)
DRAWS = 12
"""How many random operands stand beside the chosen ones. Raise it for a wider comparison."""


def _distinct(t: Element, values: Array) -> Array:
    return from_bits(t, list(dict.fromkeys(bits_of(values))))


def drawn(t: Element, key: str) -> Array:
    """Any bits at all, and as many numbers of modest size. No NaN among them is signalling."""
    random = np.random.RandomState(zlib.crc32(f"{t} {key}".encode()))
    bits = random.randint(0, 1 << width(t), DRAWS // 2, dtype=np.uint64).tolist()
    values = np.concatenate([from_bits(t, bits), t(random.uniform(-4, 4, DRAWS // 2))])
    return t(np.where(np.isnan(f64(values)), np.nan, f64(values)))


def specials(t: Element) -> Array:
    limits = t.limits
    return _distinct(t, t(f64([0, -0.0, limits.smallest_subnormal, -1, limits.max, -np.inf, np.inf, np.nan])))


def corners(t: Element) -> Array:
    """The special values, the ends of the ranges, ties, and the neighbours of a half and of one."""
    limits = t.limits
    eps, tiny, least = float(limits.eps), float(limits.tiny), float(limits.smallest_subnormal)
    chosen = [1, 0.5, -0.5, 1.5, -2.5, 0.5 - eps / 4, 1 + eps, 1 - eps / 2, 1 / eps - 0.5, 1 / eps + 1]
    chosen += [tiny, least - tiny, -float(limits.max)]
    return _distinct(t, np.concatenate([specials(t), t(f64(chosen)), drawn(t, "corners")]))


def pairs(t: Element) -> list[Array]:
    """Every two special values; then sums, products and quotients at a tie or past the range; then random ones."""
    limits = t.limits
    eps, tiny, least, most = (float(x) for x in (limits.eps, limits.tiny, limits.smallest_subnormal, limits.max))
    hard = [(1, eps / 2), (1 + eps, eps / 2), (1, eps / 2 + eps * eps / 2), (1 + eps, 1.5), (3 * least, 0.5)]
    hard += [(3 * least, 2), (tiny, 1 - eps / 2), (most, most * eps / 4), (most, 3), (-5.5, 2), (-4, 2)]
    chosen = f64([*itertools.product(f64(specials(t)), repeat=2), *hard])
    return [np.concatenate([t(chosen[:, side]), drawn(t, f"side {side}")]) for side in (0, 1)]


def payloads(t: Element) -> Array:
    """Signalling and quiet NaNs of both signs, and both zeros."""
    sign, quiet = 1 << width(t) - 1, 1 << t.limits.nmant - 1
    infinity = bits_of(t([np.inf]))[0]
    return from_bits(t, [infinity | 1, sign | infinity | 1, infinity | quiet | 1, sign | infinity | quiet, 0, sign])


def near_ties(wide: Element, narrow: Element) -> Array:
    """Values halfway between two of the narrow type's, each with its two neighbours in the wide type."""
    limits = narrow.limits
    eps, least, most = float(limits.eps), float(limits.smallest_subnormal), float(limits.max)
    past = most + 2.0 ** np.floor(np.log2(most)) * eps / 2
    ties = [bits for bits in bits_of(wide(f64([1 + eps / 2, -1 - 1.5 * eps, least / 2, 1.5 * least, past]))) if bits]
    return from_bits(wide, [bits + step for bits in ties for step in (-1, 0, 1)])
