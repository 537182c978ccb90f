"""Sums, products, quotients, signs and rounding."""

from math import inf, nan

from assay.ir.elements import COMPLEX, FLOATS, INTEGERS, SIGNED, c64, f16, f32, f64, i8, i16, i32, i64, string, ui8
from assay.ir.mlir import single_op
from recorder.case import derived
from recorder.tf import op
from recorder.values import extremes, ramp, uniform

NUMBERS = INTEGERS + FLOATS + COMPLEX
WIDE = (i32, i64, f32, f64)
CORNERS = f32([-inf, -2.5, -0.0, 0.0, 1, inf, nan])

BINARY = {
    "Add": (*SIGNED, ui8, *FLOATS, *COMPLEX),
    "AddV2": NUMBERS,
    "Sub": NUMBERS,
    "Mul": NUMBERS,
    "MulNoNan": FLOATS + COMPLEX,
    "Div": NUMBERS,
    "RealDiv": FLOATS + COMPLEX,
    "DivNoNan": FLOATS + COMPLEX,
    "Xdivy": FLOATS + COMPLEX,
    "FloorDiv": INTEGERS + FLOATS,
    "TruncateDiv": INTEGERS + FLOATS,
    "FloorMod": INTEGERS + FLOATS,
    "Mod": WIDE,
    "TruncateMod": WIDE,
    "Maximum": INTEGERS + FLOATS,
    "Minimum": INTEGERS + FLOATS,
}
for name, types in BINARY.items():
    for t in types:
        if t in INTEGERS:
            others = t([[3], [-1 if t in SIGNED else 1], [t.limits.max]])
            op(name, f"{t}", extremes(t), others)
        else:
            op(name, f"{t}", uniform(t, 2, 3, low=-9, high=9), uniform(t, 3), exact=t in FLOATS)
    op(name, "corners", CORNERS[:, None], CORNERS, exact=True)

for name in ("Div", "FloorDiv", "TruncateDiv", "FloorMod", "Mod", "TruncateMod"):
    op(name, "signs", [7, -7, 7, -7, 0, -6], [2, 2, -2, -2, -3, 3])
    op(name, "by_zero", [7, 7], [1, 0], error=True)
    op(name, "nothing_by_zero", i32([]), 0)
op("FloorDiv", "rounds_the_quotient_first", f16([2.998, 1000]), f16([0.9995, 0.3333]), exact=True)

op("Add", "strings", string(["a", ""]), string([["b"], ["\0c"]]))
op("AddV2", "broadcasts_both", ramp(f32, 2, 1, 3), ramp(f32, 4, 1), exact=True)
op("AddV2", "empty", ramp(f32, 0, 1), ramp(f32, 3))
op("AddV2", "incompatible", [1.0, 2.0], [1.0, 2.0, 3.0], error=True)
op("AddV2", "signed_zeros", [0.0, -0.0, -0.0], [-0.0, 0.0, -0.0], signed_zeros=True)
op("AddV2", "f16_overflows", f16([65504, 2048]), f16([16, 1]), exact=True)
op("Sub", "flushes_the_result", [1.5e-38, -1.5e-38], [1.2e-38, -1.2e-38], exact=True, signed_zeros=True)
op("Mul", "flushes_f32", [1e-40, 1e-30, -1e-30], [1e30, 1e-10, 1e-10], exact=True, signed_zeros=True)
op("Mul", "flushes_f64", f64([1e-310, 1e-300, 1e-40]), f64([1e300, 1e-10, 1]), exact=True)
op("Mul", "keeps_f16_denormals", f16([1e-7, 1e-3]), f16([4, 1e-3]), exact=True)
op("DivNoNan", "denormal_divisor", 1.0, 1e-40)
op("DivNoNan", "complex_zero", c64([1 + 1j, 0]), c64(0))
op("DivNoNan", "complex_underflow", c64([1e-30, 1e-20j, 1]), c64([1e-30j, 1e-20, 1e-10]))
for name in ("FloorMod", "Mod", "TruncateMod"):
    op(name, "denormals", [0, 1, -2.5, 1e-40, -1e-40, 1e-40], [1e-40, -1e-40, 1e-40, 1, 1, -1], exact=True)
op("MulNoNan", "complex_zero", c64([inf, nan]), c64(0))

for t in NUMBERS:
    op("AddN", f"{t}", [uniform(t, 3, high=100) for _ in range(3)])
    op("Square", f"{t}", extremes(t) if t in INTEGERS else uniform(t, 5), exact=t in FLOATS)
op("AddN", "one", [f32([1, 2])])
op("AddN", "many", [ramp(i32, 2, start=n) for n in range(11)])
op("AddN", "does_not_broadcast", [f32([1]), f32(1)], error=True)

for t in (i32, i64, *FLOATS, *COMPLEX):
    op("SquaredDifference", f"{t}", uniform(t, 2, 3), uniform(t, 3))
op("SquaredDifference", "wraps", 100000, -100000)

for t in FLOATS + COMPLEX:
    op("Pow", f"{t}", uniform(t, 5, low=0.5), uniform(t, 5, low=-2, high=2))
    op("Xlogy", f"{t}", t([0, 2, -3]), t([0, 0.5, 3]))
    op("Xlog1py", f"{t}", t([0, 2, -3]), t([-1, 0.001, 3]))
    for name in ("Inv", "Reciprocal"):
        op(name, f"{t}", uniform(t, 5), exact=t in FLOATS)
for t in SIGNED:
    op("Pow", f"{t}", t([[-3], [-1], [0], [2], [7]]), t([0, 1, 2, 7, 63, 127]))
op("Pow", "negative_exponent", 1, -1, error=True)
for name in ("Pow", "Xlogy", "Xlog1py"):
    op(name, "corners", f32([[-inf], [-2], [-1], [0], [1], [inf], [nan]]), [-inf, -1, 0, 0.5, 3, inf, nan])
op("Reciprocal", "corners", extremes(f32), rtol=2e-7, signed_zeros=True)

for t in SIGNED + FLOATS:
    op("Abs", f"{t}", extremes(t), signed_zeros=True, exact=True)
    op("Neg", f"{t}", extremes(t), signed_zeros=True, exact=True)
    op("Sign", f"{t}", extremes(t))
for t in COMPLEX:
    op("Neg", f"{t}", uniform(t, 3), exact=True)
    op("Sign", f"{t}", t([0, 3 - 4j, 1e30 + 1e30j]))
op("Sign", "zero_is_positive", -0.0, signed_zeros=True)
for name in ("Abs", "Neg"):
    op(name, "keeps_denormals", [1e-40, -1e-40], exact=True)

HALVES = [-2.5, -1.5, -0.5, -0.25, -0.0, 0.4999, 0.5, 1.5, 2.5, 2.75, 1023.5, inf, nan]
for name in ("Ceil", "Floor", "Rint", "Round"):
    for t in (f32, f64) if name == "Rint" else FLOATS:
        op(name, f"{t}", t(HALVES), exact=True, signed_zeros=True)
    op(name, "denormals", [1e-40, -1e-40], exact=True)

for t in (f32, f64):
    op("NextAfter", f"{t}", extremes(t), t([[-inf], [1]]), exact=True)

for t in (i8, i16, i32, i64, ui8, *FLOATS):
    op("ClipByValue", f"{t}", t([0, 2, 9]), t(1), t(5))
op("ClipByValue", "complex", c64([5j, -1 + 0.5j]), c64(0), c64(1 + 1j), exact=True)
op("ClipByValue", "tensor_bounds", [0, 5, 9], [1, 1, 1], [8, 4, 7])
op("ClipByValue", "one_scalar_bound", [0, 5, 9], 1, [8, 4, 7])
op("ClipByValue", "crossed_bounds", [0.0, 5.0], 3.0, 1.0)
op("ClipByValue", "nan", [nan, 0.0, 5.0, 0.0], [1.0, nan, 1.0, 1.0], [2.0, 2.0, nan, nan])
op("ClipByValue", "does_not_broadcast", [0.0, 0.0], [1.0], [2.0], error=True)

# The dialect allows integers in these, and the engine's Python functions or its lowering to XLA say what they mean.
for name, operands, how, expected in (
    ("RealDiv", [[7, -7], [2, 2]], "the quotient toward zero", [3, -3]),
    ("Reciprocal", [[-1, 2]], "the quotient toward zero", [-1, 0]),
    ("Round", [[-1, 3]], "an integer rounds to itself", [-1, 3]),
):
    text = single_op(f"tf.{name}", ["tensor<2xi32>"] * len(operands), ["tensor<2xi32>"], {})
    derived(name, "i32", text, *operands, how=how, expect=[expected])
