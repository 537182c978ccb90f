"""Operands for definitions: seeded random arrays, ramps, and each type's extreme values."""

import math
import zlib

import numpy as np

from assay.ir.elements import Array, Element

_random = np.random.RandomState(0)  # The one numpy generator whose stream is the same in every release.


def reseed(key: str) -> None:
    """Called at each definition, so that a new case does not shift the draws of all the cases after it."""
    _random.seed(zlib.crc32(key.encode()))


def uniform(element: Element, *shape: int, low: float = -4, high: float = 4) -> Array:
    """Values from `low` to `high` inclusive that the type can hold. Floats have three decimals, to print briefly."""
    if element.kind == "bool":
        return element(_random.randint(2, size=shape))
    if element.kind in ("float", "complex"):
        real, imaginary = _random.uniform(low, high, (2, *shape)).round(3)
        return element(real + 1j * imaginary if element.kind == "complex" else real)
    low, high = max(math.ceil(low), element.limits.min), min(math.floor(high), element.limits.max)
    return element(_random.randint(low, high + 1, shape, dtype=np.int64 if low < 0 else np.uint64))


def ramp(element: Element, *shape: int, start: int = 1) -> Array:
    """1, 2, 3, ... in row-major order, which shows where each element was moved to."""
    counts = np.arange(start, start + math.prod(shape)).reshape(shape)
    match element.kind:
        case "bool":
            return element(counts % 2)
        case "complex":
            return element(counts - 0.5j * counts)
        case "string":
            return element(counts.astype(str))
        case _:
            return element(counts)


def extremes(element: Element) -> Array:
    """A vector of a number type's corners. It has no denormals, which engines flush to zero."""
    limits = element.limits
    if element.kind not in ("float", "complex"):
        return element(sorted({limits.min, limits.min + 1, max(limits.min, -1), 0, 1, limits.max - 1, limits.max}))
    largest, tiny = float(limits.max), float(limits.tiny)
    return element([-math.inf, -largest, -1, -tiny, -0.0, 0.0, tiny, 1, largest, math.inf, math.nan])
