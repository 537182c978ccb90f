from assay.ir.elements import f32, i8, i16, ui8
from recorder.cases.tfl._quantized import SPECIAL, STORAGES, drawn, spanning, sweep
from recorder.tfl import op, quantized
from recorder.values import uniform

for name in ("relu", "relu6", "relu_n1_to_1", "relu_0_to_1"):
    op(name, "special", SPECIAL, exact=True)
    for t in STORAGES if name in ("relu", "relu6") else (i8, ui8):
        op(name, f"quantized_{t}", sweep(t, 14), result=spanning(t, 9 if name in ("relu", "relu6") else 3))

for name in ("hard_swish", "logistic", "tanh"):
    op(name, "special", SPECIAL)
    op(name, "ordinary", uniform(f32, 16, low=-12, high=12))
op("elu", "ordinary", uniform(f32, 16), on="optimized")
op("elu", "quantized", sweep(i8), result=spanning(i8, 5, low=-1), on="optimized")

op("leaky_relu", "special", SPECIAL, alpha=0.2, exact=True)
op("leaky_relu", "steep", uniform(f32, 8), alpha=3.0, exact=True)
for t in STORAGES:
    op("leaky_relu", f"quantized_{t}", sweep(t), result=spanning(t, 7), alpha=0.3)
op("leaky_relu", "quantized_negative_slope", sweep(i8), result=spanning(i8, 7), alpha=-0.5)

op("prelu", "shared_axes", uniform(f32, 1, 2, 2, 3), uniform(f32, 1, 1, 3), exact=True)
for t in (i8, ui8):
    op("prelu", f"quantized_{t}", drawn(t, 1, 8, 16, 16), drawn(t, 1, 1, 16, width=2), result=spanning(t, 7))
    for width in (1, 8, 60):
        op("hard_swish", f"quantized_{t}_over_{width}", sweep(t, width), result=spanning(t, width / 2, low=-0.1))
    op("logistic", f"quantized_{t}", sweep(t, 12), result=quantized(t, 1 / 256, t.limits.min))
    op("tanh", f"quantized_{t}", sweep(t, 6), result=quantized(t, 1 / 128, t.limits.min + 128))

for approximate in (False, True):
    kind = "approximate" if approximate else "exact"
    op("gelu", kind, uniform(f32, 16), approximate=approximate, rtol=1e-5, atol=1e-6)
    for t in (i8, ui8):
        op("gelu", f"{kind}_{t}", sweep(t), result=spanning(t, 4, low=-0.2), approximate=approximate)

for name in ("logistic", "tanh"):
    op(name, "quantized_i16", sweep(i16, 24), result=quantized(i16, 2**-15))
    for exponent in (11, 12, 13):
        values = i16(range(-32768, 32768, 131))
        op(name, f"quantized_i16_in_q{15 - exponent}", quantized(values, 2**-exponent), result=quantized(i16, 2**-15))
