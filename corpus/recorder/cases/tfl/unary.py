from assay.ir.elements import c64, c128, f32, f64, i8, i16, i32, i64
from recorder.cases.tfl._quantized import SPECIAL, like, spanning, sweep
from recorder.tfl import op, quantized
from recorder.values import uniform

for name in ("abs", "floor", "neg", "sqrt", "square"):
    op(name, "special", SPECIAL, exact=True, signed_zeros=True)
for name in ("ceil", "round", "sign"):
    op(name, "special", SPECIAL, on="optimized", exact=True)
op("round", "ties_to_even", f32([-2.5, -1.5, -0.5, 0.5, 1.5, 2.5]), on="optimized", exact=True)
for name in ("cos", "exp", "log", "rsqrt", "sin"):
    op(name, "special", SPECIAL)
    op(name, "ordinary", uniform(f32, 12, low=0, high=9))

op("abs", "i32", i32([-7, 0, 7]))
op("abs", "i16", i16([-7, 0, 7]))
op("neg", "i32", i32([-7, 0, 7]))
op("neg", "i64", i64([-(2**40), 0, 7]))
op("sign", "i32", i32([-7, 0, 7]), on="optimized")
for name in ("complex_abs", "imag", "real"):
    op(name, "c64", uniform(c64, 4), result=f32)
    op(name, "c128", uniform(c128, 4), result=f64)

for t in (i8, i16):
    op("abs", f"quantized_{t}", sweep(t), result=spanning(t, 7, low=0))
    op("exp", f"quantized_{t}", sweep(t, 6), result=spanning(t, 36, low=0))
    op("log", f"quantized_{t}", sweep(t, 12, low=-1), result=spanning(t, 8))
op("abs", "quantized_same_scale", x := sweep(i8), result=like(x, i8))
op("rsqrt", "quantized_i8", sweep(i8, 6, low=0), result=spanning(i8, 4, low=0))
op("rsqrt", "quantized_i16", like(x := sweep(i16), x.array[x.array >= 0]), result=spanning(i16, 8))
op("rsqrt", "quantized_negative", quantized(i8([3, -1]), 0.1), error=True)
op("rsqrt", "quantized_negative_i16", quantized(i16([3, -1]), 0.1), error=True)
