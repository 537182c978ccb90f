"""Floats of every type, on corner values and hard roundings."""

import numpy as np

from assay.ir.elements import FLOATS, bf16, f4E2M1FN, f8E4M3FN, f8E5M2, f8E8M0FNU, f16, f32, f64, i1, i4, i8, i32, i64
from recorder import upstream
from recorder.case import Checks
from recorder.compiled import op, width
from recorder.corners import EVERY_FLOAT, corners, near_ties, pairs, payloads, specials
from recorder.upstream import word

EXACT: Checks = {"exact": True, "signed_zeros": True}

for t in EVERY_FLOAT:
    x, y = pairs(t)
    for name in ("addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf"):
        op(f"arith.{name}", f"{t}", [x, y], **EXACT)
    for name in ("maxnumf", "minnumf"):
        op(f"arith.{name}", f"{t}", [x, y], exact=True)  # Of two zeros it may give either.
    op("arith.negf", f"{t}", [corners(t)], **EXACT)
    op("arith.cmpf", f"{t}", [x, y], [i1], {"predicate": "12 : i64"})

    for wide in FLOATS:
        if width(wide) > width(t):
            op("arith.extf", f"{t}_to_{wide}", [corners(t)], [wide], **EXACT)
            op("arith.truncf", f"{wide}_to_{t}", [np.concatenate([specials(wide), near_ties(wide, t)])], [t], **EXACT)

    # The last ones are just past a tie, by less than an f32 or an f64 can tell.
    digits = t.limits.nmant + 1
    integers = [0, 1, -3, -(2**63), 2**63 - 1, 2**digits + 1, 2**digits + 3]
    integers += [2**top + 2 ** (top - digits) + 1 for top in (30, 62, 63) if top > digits]
    for name in ("sitofp", "uitofp"):
        for source in (i1, i8, i32, i64):
            op(f"arith.{name}", f"{source}_to_{t}", [word(source, integers)], [t], **EXACT)
    for target in (i8, i64):
        values = np.concatenate([corners(t), t(f64([-128.9, 127.9, 255.9, -(2.0**63), 2.0**63]))])
        whole, end = np.trunc(f64(values)), 2.0 ** width(target)
        op("arith.fptosi", f"{t}_to_{target}", [values[(whole >= -end / 2) & (whole < end / 2)]], [target])
        op("arith.fptoui", f"{t}_to_{target}", [values[(whole >= 0) & (whole < end)]], [target])

for t in (*FLOATS, f8E5M2):
    op("arith.negf", f"payloads_{t}", [payloads(t)], as_bits=True)

op("arith.addf", "fast", [[1.0], [2.0]], attributes={"fastmath": "#arith.fastmath<fast>"}, exact=True)
for predicate in range(16):
    operands = [f32([1, -0.0, np.inf, np.nan]), f32([2, 0, 3, 1])]
    op("arith.cmpf", f"predicate_{predicate}", operands, [i1], {"predicate": f"{predicate} : i64"})

op("arith.truncf", "to_nearest_even", [[1 + 3 * 2.0**-8]], [bf16], {"roundingmode": "0 : i32"}, exact=True)
op("arith.extf", "scales", [f8E8M0FNU([2.0**-127, 1, 2.0**127])], [f64], exact=True)
op("arith.truncf", "to_scales", [f32([2.0**-126, 1, 1.25, 1.75, 2.0**127])], [f8E8M0FNU], exact=True)
op("arith.scaling_extf", "f4", [f4E2M1FN([1.5, -6]), f8E8M0FNU([4, 0.25])], [f32], exact=True)
op("arith.scaling_truncf", "f8", [f32([6.1, -1.5]), f8E8M0FNU([4, 0.25])], [f8E4M3FN], exact=True)
op("arith.fptosi", "i1", [[-1.0, 0.5]], [i1])

op("arith.bitcast", "to_integer", [payloads(f32)], [i32])
op("arith.bitcast", "between_floats", [f16([2])], [bf16], exact=True)
op("arith.bitcast", "narrow_to_float", [i4([-1, 1])], [f4E2M1FN], exact=True)
op("arith.bitcast", "narrow_to_integer", [f4E2M1FN([-6, 0.5])], [i4])

# LLVM takes a rounding mode as a promise about the CPU's state, so compiled code cannot be asked.
ROUNDED = [1 + 2**-11, -1 - 2**-11, 1 + 2**-12, 2**-26, -(2**-26), 70000, -70000, float("inf")]
for mode, values in enumerate(
    (
        [1, -1, 1, 0, -0.0, float("inf"), -float("inf")],
        [1, -1 - 2**-10, 1, 0, -(2**-24), 65504, -float("inf")],
        [1 + 2**-10, -1, 1 + 2**-10, 2**-24, -0.0, float("inf"), -65504],
        [1, -1, 1, 0, -0.0, 65504, -65504],
        [1 + 2**-10, -1 - 2**-10, 1, 0, -0.0, float("inf"), -float("inf")],
    )
):
    results = [f16([*values, float("inf")])]
    rounding = {"roundingmode": f"{mode} : i32"}
    upstream.op("arith.truncf", f"mode_{mode}", [f32(ROUNDED)], results, rounding, exact=True, signed_zeros=True)
UPWARD = {"roundingmode": "2 : i32"}
upstream.op("arith.truncf", "upward_to_power", [f32([2.5, 4, 1e-45])], [f8E8M0FNU([4, 4, 2.0**-127])], UPWARD)
upstream.op("arith.scaling_truncf", "upward", [f32([4.1]), f8E8M0FNU([4])], [f8E4M3FN([1.125])], UPWARD)
op("arith.scaling_extf", "f32_scale", [f4E2M1FN([1.5, -6]), f32([4.5, 0.25])], [f32], exact=True)
