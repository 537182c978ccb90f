"""Arithmetic, logic, comparisons and activation functions."""

from itertools import product

from assay.ir.elements import bf16, f16, f32, i1, i8, i16, i32
from recorder.cases.tosa._cases import IGNORE, INF, NAN, const, of, op, zero
from recorder.upstream import tensor, typed
from recorder.values import uniform

SPECIALS = [-INF, -2.5, -0.0, 0.0, 0.5, INF, NAN]
LEFT, RIGHT = zip(*product([-INF, -1.5, 2, INF, NAN], repeat=2), strict=True)

for name in ("add", "sub", "maximum", "minimum"):
    op(name, "i32", [uniform(i32, 2, 3, low=-999, high=999), uniform(i32, 1, 3, low=-999, high=999)])
    op(name, "specials", [f32(LEFT), f32(RIGHT)], exact=True)
    op(name, "both_broadcast", [uniform(f16, 2, 1), uniform(f16, 1, 3)], of(f16, 2, 3), exact=True)
op("add", "dynamic_broadcast", [tensor(f32([1, 2, 3]), "?"), tensor(f32([10]), "?")], exact=True)
op("add", "sizes_differ", [tensor(f32([1, 2, 3]), "?"), tensor(f32([1, 2]), "?")], error=True)
op("add", "ranks_differ", [tensor(f32([[1, 2]]), "*"), tensor(f32([1, 2]), "*")], error=True)
op("add", "no_elements", [tensor(f32([]), "?"), tensor(f32([]), "?")], undefined=True)
for name in ("maximum", "minimum"):
    op(name, "ignores_nan", [f32(LEFT), f32(RIGHT)], nan_mode=IGNORE)

for name in ("equal", "greater", "greater_equal"):
    op(name, "specials", [f32([*LEFT, 0.0]), f32([*RIGHT, -0.0])], of(i1, 26))
    op(name, "i32", [i32([[-1], [2]]), i32([[-1, 0, 2]])], of(i1, 2, 3))

op("mul", "f32", [uniform(f32, 2, 3), uniform(f32, 2, 1), zero(i8)], exact=True)
op("mul", "widens_i8", [i8([-128, 127, -3]), i8([-128, 127, 5]), zero(i8)], of(i32, 3))
op("mul", "widens_i16", [i16([-32768, 300]), i16([32767, 300]), zero(i8)], of(i32, 2))
op("mul", "keeps_low_bits", [i32([2**31 - 1, 65537]), i32([3, 65537]), zero(i8)])
for shift in (1, 7, 31, 40):
    op("mul", f"shift_{shift}", [i32([3, -3, 2**30, -(2**30) - 1]), i32([1, 1, 3, 3]), const(i8([shift]))])

op("intdiv", "truncates", [i32([7, -7, 7, -7, -(2**31)]), i32([2, 2, -2, -2, 1])])
op("intdiv", "by_zero", [i32([1]), i32([0])], undefined=True)
op("intdiv", "overflows", [i32([-(2**31)]), i32([-1])], undefined=True)
op("pow", "f32", [f32([0, 0.5, 2, 9]), f32([2, -3, 0, 0.5])])

for t in (i8, i16, i32):
    values = t([t.limits.min, -7, -6, -1, 0, 5, 6, t.limits.max]).reshape(8, 1)
    amounts = t([[0, 1, 2, t.limits.bits - 1]])
    for rounds in (False, True):
        op("arithmetic_right_shift", f"{t}{'_rounds' * rounds}", [values, amounts], of(t, 8, 4), round=rounds)
    for name in ("logical_left_shift", "logical_right_shift", "bitwise_and", "bitwise_or", "bitwise_xor"):
        op(name, f"{t}", [values, amounts], of(t, 8, 4))
    op("bitwise_not", f"{t}", [values])
for name in ("logical_and", "logical_or", "logical_xor"):
    op(name, "table", [i1([[0], [1]]), i1([[0, 1]])], of(i1, 2, 2))
op("logical_not", "table", [i1([0, 1])])
op("clz", "i32", [i32([0, 1, 255, 2**31 - 1, -1])])

op("abs", "i32", [i32([-(2**31) + 1, -1, 0, 5])])
for name in ("abs", "ceil", "floor"):
    op(name, "specials", [f32([*SPECIALS, -0.5])], exact=True, signed_zeros=True)
for name in ("cos", "erf", "exp", "log", "reciprocal", "rsqrt", "sigmoid", "sin", "tanh"):
    op(name, "specials", [f32(SPECIALS)])
    for t in (f16, f32):
        op(name, f"{t}", [uniform(t, 6, low=0.1)])

op("negate", "specials", [f32(SPECIALS), zero(f32), zero(f32)], exact=True, signed_zeros=True)
op("negate", "zero_points", [i8([-128, -3, 0, 127]), const(i8([-3])), const(i8([20]))])
op("negate", "saturates", [i16([-32768, 7]), zero(i16), zero(i16)])
op("negate", "i32", [i32([-(2**31) + 1, 7]), zero(i32), zero(i32)])
op("negate", "zero_point_of_i32", [i32([1]), i32([1]), i32([0])], error=True)

op("clamp", "i8", [i8([-128, -5, 3, 127])], min_val="-5 : i8", max_val="100 : i8")
op("clamp", "specials", [f32(SPECIALS)], min_val="-1.0 : f32", max_val="0.25 : f32", exact=True)
op("clamp", "ignores_nan", [f32(SPECIALS)], min_val="-1.0 : f32", max_val="6.0 : f32", nan_mode=IGNORE, exact=True)
op("clamp", "bf16", [bf16([-3, 0.5, 7])], min_val="0.0 : bf16", max_val="6.0 : bf16", expect=[bf16([0, 0.5, 6])])
op(
    "clamp",
    "quantized",
    [typed(i8([-9, 3, 50]), of("!quant.uniform<i8:f32, 0.5:3>", 3))],
    min_val="3 : i8",
    max_val="15 : i8",
    expect=[i8([3, 3, 15])],
)

op("select", "all_broadcast", [i1([[0], [1]]), i32([[1, 2, 3]]), i32([[9]])], of(i32, 2, 3))
op("select", "f32", [i1([1, 0]), f32([NAN, 1]), f32([2, -0.0])], "$b", signed_zeros=True)
