"""Comparisons, logic, bits, tests of floats, and choices between two tensors."""

from math import inf, nan

from assay.ir.elements import COMPLEX, FLOATS, INTEGERS, SIGNED, c64, f32, f64, i1, i32, i64, qint8, quint8, string
from recorder.tf import op
from recorder.values import extremes, ramp, uniform

for name in ("Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"):
    for t in INTEGERS + FLOATS:
        op(name, f"{t}", extremes(t), t([[0], [t.limits.max]]))
    op(name, "denormals", [1e-40, -1e-40], 0.0)
    op(name, "incompatible", [1, 2], [1, 2, 3], error=True)
for name in ("Equal", "NotEqual"):
    for t in (i1, *COMPLEX, string, qint8, quint8):
        op(name, f"{t}", ramp(t, 3), ramp(t, 2, 1))
    op(name, "incompatible_is_allowed", [1, 2], [1, 2, 3], incompatible_shape_error=False)
    op(name, "compatible_is_compared", [1, 2], [[1], [2]], incompatible_shape_error=False)

for t in (f32, f64):
    op("ApproximateEqual", f"{t}", t([1, 1, inf, nan]), t([1.000001, 1.0001, inf, nan]))
op("ApproximateEqual", "at_the_tolerance", [1.0, 1.0], [1.5, 1.75], tolerance=0.5)
op("ApproximateEqual", "does_not_broadcast", [1.0, 1.0], [1.0], error=True)

for name in ("LogicalAnd", "LogicalOr"):
    op(name, "table", [[False], [True]], [False, True])
op("LogicalNot", "table", [False, True])

for t in INTEGERS:
    for name in ("BitwiseAnd", "BitwiseOr", "BitwiseXor"):
        op(name, f"{t}", extremes(t), t(0x5A))
    for name in ("Invert", "PopulationCount"):
        op(name, f"{t}", extremes(t))
    for name in ("LeftShift", "RightShift"):
        shifts = [-1 if t in SIGNED else 0, 1, t.limits.bits - 1, t.limits.bits, t.limits.max]
        op(name, f"{t}", t([[t.limits.min + 5], [t.limits.max]]), t(shifts))

for t in FLOATS:
    for name in ("IsFinite", "IsInf", "IsNan"):
        op(name, f"{t}", extremes(t))
    for name in ("CheckNumerics", "CheckNumericsV2"):
        op(name, f"{t}", uniform(t, 2), message="weights")
        op(name, f"nan_{t}", t([[1, nan]]), message="weights", error=True)
op("CheckNumerics", "infinity", -inf, message="weights", error=True)

for t in (i32, i64, f32, f64):
    op("Bucketize", f"{t}", t([[-5, 0, 1], [2, 3, 100]]), boundaries=[0, 1, 1, 2.5])
op("Bucketize", "corners", [nan, inf, -inf, -1e-40], boundaries=[0.0, 1.0])
op("Bucketize", "denormal_boundary", [0, -1.0], boundaries=[1e-40])
op("Bucketize", "boundaries_are_f32", f64([0.1, 0.11]), boundaries=[0.1])
op("Bucketize", "integers_round_to_f32", [2**24 + 3], boundaries=[2.0**24 + 4])
op("Bucketize", "no_boundaries", 1.0, boundaries=[])
op("Bucketize", "unsorted", 1.0, boundaries=[2.0, 1.0], error=True)

for name in ("Select", "SelectV2"):
    for t in (i1, *INTEGERS, *FLOATS, c64, string):
        op(name, f"{t}", [True, False, False], ramp(t, 3), ramp(t, 3, start=10))
    op(name, "scalar_condition", False, ramp(i32, 2, 2), ramp(i32, 2, 2, start=10))
    op(name, "vector_condition", [True, False], ramp(i32, 2, 2), ramp(i32, 2, 2, start=10))
    op(name, "empty", i1([]), f32([]), f32([]))
    op(name, "wrong_length", [True, False, True], ramp(i32, 2, 2), ramp(i32, 2, 2), error=True)
op("Select", "does_not_broadcast", True, [1], [1, 2], error=True)
op("Select", "condition_does_not_broadcast", [[True], [False]], ramp(i32, 2, 2), ramp(i32, 2, 2), error=True)
op("Select", "vector_condition_of_scalars", [True], 1, 2, error=True)
op("SelectV2", "broadcasts_all", [[[True]], [[False]]], [[1], [2]], [7, 8, 9])
op("SelectV2", "scalar_condition_broadcasts", True, [1], [7, 8])
