"""CHLO's functions of each element."""

import math
from typing import Any

import numpy as np

from assay.ir.elements import COMPLEX, FLOATS, INTEGERS, Element, c64, c128, f8E4M3FN, f8E5M2, f32, f64, i4, i32, ui8
from recorder.hlo import derived_op, op
from recorder.values import extremes, uniform

SPECIAL = [-math.inf, -1, -0.0, 0.0, 1, math.inf, math.nan]
# XLA's approximations are up to some tens of ULP off.
CLOSE: dict[Element, dict[str, Any]] = {f32: {"rtol": 1e-5, "atol": 1e-6}, f64: {"rtol": 1e-13, "atol": 1e-14}}
CLOSE |= {c64: CLOSE[f32], c128: CLOSE[f64]}

# The range of the operands, and whether the function takes complex numbers.
FUNCTIONS = {
    "acos": (-1, 1, True),
    "acosh": (1, 9, True),
    "asin": (-1, 1, True),
    "asinh": (-9, 9, True),
    "atan": (-9, 9, True),
    "atanh": (-1, 1, True),
    "bessel_i1e": (-20, 20, False),
    "conj": (-4, 4, True),
    "cosh": (-4, 4, True),
    "digamma": (-4, 9, False),
    "erf": (-3, 3, False),
    "erf_inv": (-1, 1, False),
    "erfc": (-3, 6, False),
    "lgamma": (-4, 9, False),
    "sinh": (-4, 4, True),
    "square": (-4, 4, True),
    "tan": (-1.5, 1.5, True),
}
for name, (low, high, takes_complex) in FUNCTIONS.items():
    for t in FLOATS + (COMPLEX if takes_complex else ()):
        op(f"chlo.{name}", f"random_{t}", uniform(t, 8, low=low, high=high), **CLOSE.get(t, {}))
    special = [x for x in SPECIAL if (name, x) != ("lgamma", 1)]  # Its own case is below.
    op(f"chlo.{name}", "special", f32(special), signed_zeros=name != "bessel_i1e")
    op(f"chlo.{name}", "empty", f32([]))
for name in ("cosh", "sinh"):
    op(f"chlo.{name}", "near_overflow", f32([-89.4, 89.4, 89.5]), **CLOSE[f32])
for name in ("digamma", "lgamma"):
    op(f"chlo.{name}", "poles", f32([-2, -1, -3e9]))
derived_op("chlo.lgamma", "zeros", f32([1, 2]), how="log 0! and log 1!; XLA is 5e-7 off", expect=[f32([0, 0])])
op("chlo.square", "does_not_cancel", c64([3e19 + 3e19j, 4097 + 4096j]), exact=True)
for t in COMPLEX:
    op("chlo._asin_acos_kernel", f"random_{t}", uniform(t, 6))

for name in ("is_inf", "is_neg_inf", "is_pos_inf"):
    for t in FLOATS:
        op(f"chlo.{name}", f"extremes_{t}", extremes(t), result=f"tensor<{extremes(t).size}xi1>")

for t in (*FLOATS, f8E4M3FN, f8E5M2):
    largest = float(t.limits.max)
    x, toward = t([1, 1, -1, 2, 0.0, -0.0, largest, 1, math.nan]), t([2, 0, 0, 2, -0.0, 0.0, 0, math.nan, 1])
    op("chlo.next_after", f"steps_{t}", x, toward, exact=True, signed_zeros=True)
op("chlo.next_after", "at_the_ends", f32([0, 0, math.inf, 3.4028235e38]), f32([1, -1, 0, math.inf]), exact=True)

for t in (f32, f64):
    op("chlo.polygamma", f"orders_{t}", t([0, 1, 2, 3, 5]), t([2.5, 0.5, 3, -1.5, 7]), **CLOSE[t])
    op("chlo.zeta", f"converges_{t}", t([2, 3.5, 1.25, 4]), t([1, 0.5, 10, -1.5]), **CLOSE[t])
op("chlo.polygamma", "bad_orders", f32([-1, 1.5, math.nan]), f32([2, 2, 2]))
op("chlo.polygamma", "poles", f32([0, 1, 2, 1]), f32([-1, -1, -1, 0]))
op("chlo.zeta", "diverges", f32([1, 0.5, 2, 3, 2.5, 2.5]), f32([2, 2, -1, -1, -1, -1.5]))

for t in INTEGERS:
    op("chlo.mulhi", f"extremes_{t}", np.repeat(extremes(t)[[0, -1]], extremes(t).size), np.tile(extremes(t), 2))
HOW = "64, 49, -56 and 6 over 16, rounded down; XLA takes the high half of 16 bits instead"
derived_op("chlo.mulhi", "narrow", i4([-8, 7, -8, 3]), i4([-8, 7, 7, 2]), how=HOW, expect=[i4([4, 3, -4, 0])])
op("mhlo.mulhi", "mhlo", ui8([255, 16]), ui8([255, 16]))
op("mhlo.mulhi", "mhlo_signed", i32([-1, 1 << 30]), i32([1, 8]))
