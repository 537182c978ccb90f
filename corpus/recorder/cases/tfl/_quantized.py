"""Quantized operands with seeded scales, and the sweeps that show a wrong rounding."""

from typing import Any

import numpy as np

from assay.ir.elements import Array, Element, f32, f64, i4, i8, i16, i32, i64, ui8
from recorder.tfl import Operand, const, quantized
from recorder.values import uniform

STORAGES = (i8, ui8, i16)
CLAMPS = ("RELU", "RELU6", "RELU_N1_TO_1")
SPECIAL = f32([-np.inf, -3e38, -7.5, -1, -0.25, -0.0, 0, 0.5, 2.5, 7, 3e38, np.inf, np.nan])


def near(value: float, *shape: int) -> Array:
    """Floats within a quarter of `value`, with all their bits in use."""
    return f32(value * np.exp(uniform(f64, *shape, low=-0.22, high=0.22)))


def spanning(values: Array | Element, width: float, low: float | None = None) -> Operand:
    """A type whose values cover about `width`, from `low` or else with zero somewhere in the middle."""
    storage = values if isinstance(values, Element) else next(t for t in STORAGES if t.dtype == values.dtype)
    scale = float(near(width / 2**storage.limits.bits))
    if storage is i16:
        return quantized(values, scale)
    below_zero = int(uniform(i32, low=90, high=166)) if low is None else round(-low / scale)
    return quantized(values, scale, storage.limits.min + below_zero)


def anything(storage: Element, *shape: int) -> Array:
    return uniform(storage, *shape, low=storage.limits.min, high=storage.limits.max)


def drawn(storage: Element, *shape: int, width: float = 8) -> Operand:
    return spanning(anything(storage, *shape), width)


def sweep(storage: Element, width: float = 8, low: float | None = None) -> Operand:
    """Every 8-bit value, or 2,115 of those of int16: four in each piece of a table, and both ends."""
    limits = storage.limits
    return spanning(storage([*range(limits.min, limits.max, 31 if storage is i16 else 1), limits.max]), width, low)


def weights(storage: Element, *shape: int, axis: int | None = None, reach: float = 0.5) -> Operand:
    """Constant weights up to about `reach`, with a scale for each index of `axis`. Only uint8 has a zero point."""
    largest = 7 if storage is i4 else 127
    scale = near(reach / largest, *([] if axis is None else [shape[axis]]))
    if storage is ui8:
        return const(quantized(anything(ui8, *shape), scale, 119))
    return const(quantized(storage(uniform(i8, *shape, low=-largest, high=largest)), scale, axis=axis or 0))


def bias(x: Operand, kernel: Operand, channels: int) -> Operand:
    wide = x.array.dtype == i16.dtype
    values = uniform(i64 if wide else i32, channels, low=-(2 ** (20 if wide else 12)), high=2 ** (20 if wide else 12))
    return const(quantized(values, f32(x.scale) * f32(kernel.scale)))


# The input's type, the weights', and whether each channel has a scale.
LAYERS: dict[str, tuple[Element, Element, bool]] = {
    "int8": (i8, i8, False),
    "int8_per_channel": (i8, i8, True),
    "int8_with_int4": (i8, i4, True),
    "uint8": (ui8, ui8, False),
    "int16": (i16, i8, False),
    "int16_per_channel": (i16, i8, True),
}


def like(x: Operand, values: Any) -> Operand:
    return quantized(values, x.scale, x.zero_point)
