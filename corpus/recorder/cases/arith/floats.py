"""Floats, by IEEE 754 as numpy computes it."""

from math import inf, nan

import numpy as np

from assay.ir.elements import FLOATS, bf16, f4E2M1FN, f8E4M3FN, f8E8M0FNU, f16, f32, f64, i1, i4, i8, i32, i64
from recorder.upstream import op

BINARY = {
    "addf": np.add,
    "subf": np.subtract,
    "mulf": np.multiply,
    "divf": np.divide,
    "remf": np.fmod,
    "maximumf": np.maximum,
    "minimumf": np.minimum,
    "maxnumf": np.fmax,
    "minnumf": np.fmin,
}
for t in FLOATS:
    denormal = float(t.limits.smallest_subnormal)
    x, y = t([0.1, -7.5, 1, inf, nan, 2, denormal]), t([0.7, 2, 0, inf, 1, nan, denormal])
    for name, function in BINARY.items():
        with np.errstate(all="ignore"):
            op(f"arith.{name}", f"{t}", [x, y], [t(function(x, y))], exact=True)
    op("arith.negf", f"{t}", [y], [-y], exact=True, signed_zeros=True)
op("arith.maximumf", "zeros", [[0.0, -0.0], [-0.0, 0.0]], [[0.0, 0.0]], signed_zeros=True)
op("arith.minimumf", "zeros", [[0.0, -0.0], [-0.0, 0.0]], [[-0.0, -0.0]], signed_zeros=True)
op("arith.addf", "fast", [[1.0], [2.0]], [[3.0]], {"fastmath": "#arith.fastmath<fast>"}, exact=True)

# The operands are less, equal, greater and unordered.
x, y = f32([1, -0.0, inf, nan]), f32([2, 0, 3, 1])
ordered = [x == y, x > y, x >= y, x < y, x <= y, (x < y) | (x > y)]
unordered = np.isnan(x)
table = [i1([0] * 4), *ordered, ~unordered, *(holds | unordered for holds in ordered), unordered, i1([1] * 4)]
for predicate, holds in enumerate(table):
    op("arith.cmpf", f"predicate_{predicate}", [x, y], [holds], {"predicate": f"{predicate} : i64"})

op("arith.extf", "f16", [f16([0.1, 6e-8, -inf])], [f64(f16([0.1, 6e-8, -inf]))], exact=True)
op(
    "arith.truncf",
    "rounds_once",
    [f64([1 + 2**-11 + 2**-40, 1 + 2**-11, 1e9])],
    [f16([1 + 2**-10, 1, inf])],
    exact=True,
)
op("arith.truncf", "to_nearest_even", [[1 + 3 * 2.0**-8]], [bf16([1 + 2**-6])], {"roundingmode": "0 : i32"}, exact=True)
op("arith.scaling_extf", "f4", [f4E2M1FN([1.5, -6]), f8E8M0FNU([4, 0.25])], [f32([6, -1.5])], exact=True)
op("arith.scaling_truncf", "f8", [f32([6.1, -1.5]), f8E8M0FNU([4, 0.25])], [f8E4M3FN([1.5, -6])], exact=True)

op("arith.sitofp", "i1", [[True, False]], [[-1.0, 0.0]], exact=True)
op("arith.sitofp", "rounds_once", [i64([-3, 2**60 + 2**36 + 1])], [f32([-3, 2**60 + 2**37])], exact=True)
op("arith.uitofp", "i1", [[True, False]], [[1.0, 0.0]], exact=True)
op("arith.uitofp", "i64", [i64([-1, 3])], [f64([2.0**64, 3])], exact=True)
op("arith.fptosi", "i8", [[-128.9, -0.9, 127.9]], [i8([-128, 0, 127])])
op("arith.fptosi", "i1", [[-1.0, 0.5]], [[True, False]])
op("arith.fptoui", "i8", [[-0.9, 255.9]], [i8([0, -1])])
op("arith.fptoui", "i64", [f64([2.0**63])], [i64([-(2**63)])])

op("arith.bitcast", "to_integer", [[1.0, -0.0]], [i32([0x3F800000, -(2**31)])])
op("arith.bitcast", "between_floats", [f16([2])], [bf16([2])], exact=True)
op("arith.bitcast", "narrow_to_float", [i4([-1, 1])], [f4E2M1FN([-6, 0.5])], exact=True)
op("arith.bitcast", "narrow_to_integer", [f4E2M1FN([-6, 0.5])], [i4([-1, 1])])
