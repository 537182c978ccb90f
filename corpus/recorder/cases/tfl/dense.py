from assay.ir.elements import f32, i4, i8, i16, i32, ui8
from recorder.cases.tfl._quantized import CLAMPS, LAYERS, anything, bias, drawn, spanning, weights
from recorder.tfl import const, op, program, quantized
from recorder.values import uniform

for activation in ("NONE", *CLAMPS):
    x, w, b = uniform(f32, 3, 5), uniform(f32, 4, 5, low=-1, high=1), uniform(f32, 4)
    op("fully_connected", activation.lower(), x, const(w), const(b), fused_activation_function=activation, atol=1e-5)
op("fully_connected", "cuts_rows", uniform(f32, 2, 3, 2), uniform(f32, 2, 4), None, atol=1e-5)
op("fully_connected", "keeps_rank", uniform(f32, 2, 1, 3), uniform(f32, 2, 3), None, keep_num_dims=True, atol=1e-5)
for kind, (t, stored, per_channel) in LAYERS.items():
    x, w = drawn(t, 96, 5), weights(stored, 32, 5, axis=0 if per_channel else None)
    op("fully_connected", kind, x, w, bias(x, w, 32), result=spanning(t, 10))
for t in (i8, i16):
    x, w = drawn(t, 24, 5), weights(i8, 16, 5)
    op("fully_connected", f"{t}_no_bias", x, w, None, result=spanning(t, 10), fused_activation_function="RELU")
x, w = drawn(i8, 8, 4), const(quantized(anything(i8, 8, 4), 0.004, 9))
op("fully_connected", "weights_with_zero_point", x, w, bias(x, w, 8), result=spanning(i8, 10))
x, w = drawn(ui8, 24, 5), weights(ui8, 16, 5)
op("fully_connected", "uint8_to_int16", x, w, bias(x, w, 16), result=spanning(i16, 10))
x, w = drawn(i8, 2, 1500), weights(i8, 2, 1500)
op("fully_connected", "long_sums", x, w, bias(x, w, 2), result=spanning(i8, 200))

for asymmetric in (False, True):
    for kind, stored, axis in (("", i8, None), ("_per_channel", i8, 0), ("_int4", i4, None)):
        x = uniform(f32, 4, 32, low=-1)
        x[2] = 0
        op(
            "fully_connected",
            f"hybrid_{'asymmetric' if asymmetric else 'symmetric'}{kind}",
            x,
            weights(stored, 4, 32, axis=axis),
            const(uniform(f32, 4)),
            asymmetric_quantize_inputs=asymmetric,
            atol=1e-5,
        )
    x, y = uniform(f32, 2, 3, 8, low=-1), weights(i8, 8, 4)
    name = f"hybrid_{'asymmetric' if asymmetric else 'symmetric'}"
    op("batch_matmul", name, x, y, asymmetric_quantize_inputs=asymmetric, atol=1e-5)

MATRIX = uniform(f32, 32, 40, low=-1, high=1)
for mode in ("int8", "int16", "dynamic", "fp16"):
    program(
        "fully_connected",
        f"converted_{mode}",
        lambda x: x @ MATRIX + 0.5,
        uniform(f32, 2, 32),
        quantize=mode,
        on="optimized" if mode == "dynamic" else "reference",
        atol=1e-5,
    )

op("batch_matmul", "broadcasts", uniform(f32, 2, 1, 2, 3), uniform(f32, 3, 3, 2), atol=1e-5)
op("batch_matmul", "adjoints", uniform(f32, 2, 3, 2), uniform(f32, 4, 3), adj_x=True, adj_y=True, atol=1e-5)
op("batch_matmul", "hybrid_adjoints", uniform(f32, 2, 8, 3), weights(i8, 4, 8), adj_x=True, adj_y=True, atol=1e-5)
for t in (i8, i16):
    op("batch_matmul", f"quantized_{t}", drawn(t, 2, 32, 5), drawn(t, 5, 48, width=1), result=spanning(t, 10))
    op(
        "batch_matmul",
        f"quantized_{t}_adjoints",
        drawn(t, 5, 8),
        drawn(t, 2, 8, 5),
        result=spanning(t, 60),
        adj_x=True,
        adj_y=True,
    )
op("batch_matmul", "int8_to_int32", anything(i8, 3, 5), anything(i8, 5, 2), result=i32)
