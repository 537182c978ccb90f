"""The element types that the definitions sweep."""

from assay.ir import elements
from assay.ir.elements import Array, Element, i2, i4, i8, i32, i64, ui4, ui8, ui64

SIGNED = (i2, i4, i8, i32, i64)
INTEGERS = (*SIGNED, ui4, ui8, ui64)
FLOAT8 = (
    elements.f8E3M4,
    elements.f8E4M3,
    elements.f8E4M3FN,
    elements.f8E4M3FNUZ,
    elements.f8E4M3B11FNUZ,
    elements.f8E5M2,
    elements.f8E5M2FNUZ,
)


def quantized(scale: float, zero_point: int = 0, storage: str = "i8") -> str:
    return f"!quant.uniform<{storage}:f32, {scale}:{zero_point}>"


def corners(element: Element) -> Array:
    """Eight integers that include the type's limits."""
    low, high = element.limits.min, element.limits.max
    return element([low, high, max(low, -1), 0, 1, high - 1, low + 1, min(high, 5)])
