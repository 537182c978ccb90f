"""Casts, and complex numbers to and from their parts."""

from math import inf, nan

from assay.ir.elements import (
    COMPLEX,
    FLOATS,
    INTEGERS,
    bf16,
    c64,
    c128,
    f8E4M3FN,
    f8E5M2,
    f16,
    f32,
    f64,
    i1,
    i8,
    i16,
    i32,
    i64,
    qint8,
    string,
    ui8,
    ui16,
    ui64,
)
from recorder.tf import op
from recorder.values import extremes, ramp, uniform

CASTABLE = (i1, *INTEGERS, *FLOATS, *COMPLEX)
for source in CASTABLE:
    for target in CASTABLE:
        if source in INTEGERS or (source in FLOATS and target not in INTEGERS):
            x = extremes(source)
        else:
            x = uniform(source, 4, low=-100 if target.kind == "signed" else 0, high=100)
        op("Cast", f"{source}_to_{target}", x, DstT=target, exact=True)
op("Cast", "toward_zero", [-1.9, -0.5, 0.9, 127.9, -128.9], DstT=i8)
op("Cast", "small_negative_to_unsigned", [-0.9, 255.9], DstT=ui8)
op("Cast", "largest_that_fit", f64([-(2.0**63), 2.0**63 - 1024]), DstT=i64)
op("Cast", "imaginary_is_false", [1j, 1 + 0j], DstT=i1)
op("Cast", "string_to_itself", string(["a"]), DstT=string)
op("Cast", "to_qint", [1, 300], DstT=qint8)
op("Cast", "from_qint", qint8([-128, 5]), DstT=f32, exact=True)
op("Cast", "f64_to_f16_rounds_twice", f64([1 + 2**-11 + 2**-40]), DstT=f16, exact=True)
op("Cast", "f64_to_bf16_rounds_twice", f64([1 + 2**-8 + 2**-40]), DstT=bf16, exact=True)
op("Cast", "i32_to_bf16_rounds_twice", [2**24 + 2**16 + 1], DstT=bf16, exact=True)
op("Cast", "f64_to_f8_rounds_once", f64([1 + 2**-4 + 2**-40]), DstT=f8E4M3FN, exact=True)
for target in (i1, bf16, f64, c64):
    op("Cast", f"denormal_to_{target}", [1e-40, -1e-40], DstT=target, exact=True)
op("Cast", "becomes_denormal", f64([1e-40]), DstT=f32, exact=True)
for small in (f8E4M3FN, f8E5M2):
    for t in FLOATS:
        op("Cast", f"{t}_to_{small}", t([-0.0, 0.003, 1.0625, 1.19, 460, 60000, -inf, nan]), DstT=small, exact=True)
        op("Cast", f"{small}_to_{t}", small([-0.0, 0.002, 1.25, 448, nan]), DstT=t, exact=True)

ALMOST_TWO = [2 - 2.0**-bits for bits in (7, 10, 23, 40)]
for source in FLOATS + COMPLEX:
    # From f64 to c64 the engine chops the whole significand and part of the exponent.
    for target in (*FLOATS, *([c64] if source != f64 else []), *([f8E4M3FN, f8E5M2] if source in FLOATS else [])):
        x = source([*ALMOST_TWO, -0.3, 6e4, 1e-7, inf, nan])
        op("Cast", f"truncates_{source}_to_{target}", x, DstT=target, Truncate=True, exact=True)
op("Cast", "does_not_truncate_integers", [2**24 + 3], DstT=f32, Truncate=True, exact=True)

for source, target in ((f32, i32), (i16, f16), (ui16, bf16), (f64, c64), (i8, qint8), (ui64, f64)):
    op("Bitcast", f"{source}_to_{target}", uniform(source, 3, high=100), type=target, exact=True)
op("Bitcast", "splits", [0x01020304, -2], type=ui8)
op("Bitcast", "splits_a_scalar", c128(1 + 2j), type=f64, exact=True)
op("Bitcast", "joins", ramp(i16, 3, 4), type=i64)
op("Bitcast", "empty", ramp(i32, 0, 2), type=i64)
op("Bitcast", "wrong_last_axis", ramp(i16, 3), type=i32, error=True)
op("Bitcast", "cannot_join_a_scalar", i16(1), type=i32, error=True)

for real, whole in ((f32, c64), (f64, c128)):
    op("Complex", f"{real}", real([[1], [-inf]]), real([-0.0, 2, nan]), Tout=whole, exact=True)
    numbers = whole([0, 3 - 4j, -2, -1 + 1j, 1e30 + 1e30j, complex(inf, 1)])
    for name in ("Angle", "ComplexAbs"):
        op(name, f"{whole}", numbers, Tout=real)
    for name in ("Imag", "Real"):
        op(name, f"{whole}", numbers, Tout=real, exact=True)
    op("Conj", f"{whole}", numbers, exact=True, signed_zeros=True)
