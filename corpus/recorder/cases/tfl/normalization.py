from assay.ir.elements import f32, i8, i16, ui8
from recorder.cases.tfl._quantized import drawn
from recorder.tfl import op, quantized
from recorder.values import uniform

op("softmax", "beta", uniform(f32, 2, 2, 5), beta=0.4)
op("softmax", "far_apart", f32([[-1000, 0, 1000], [5, 5, 5]]), beta=1.0)
op("log_softmax", "rows", uniform(f32, 3, 5), atol=1e-6)
for t in (i8, ui8):
    for width in (4, 60):
        probabilities = quantized(t, 1 / 256, t.limits.min)
        op("softmax", f"quantized_{t}_over_{width}", drawn(t, 300, 5, width=width), result=probabilities, beta=0.9)
        op(
            "log_softmax",
            f"quantized_{t}_over_{width}",
            drawn(t, 300, 5, width=width),
            result=quantized(t, 1 / 16, t.limits.max),
        )
    op("l2_normalization", f"quantized_{t}", drawn(t, 400, 6), result=quantized(t, 1 / 128, t.limits.min + 128))
op("softmax", "quantized_long_rows", drawn(i8, 2, 1000, width=30), result=quantized(i8, 1 / 256, -128), beta=1.0)
op("softmax", "quantized_i16", drawn(i16, 400, 5, width=12), result=quantized(i16, 2**-15), beta=1.1)

op("l2_normalization", "rows", uniform(f32, 2, 3, 4))
op("l2_normalization", "tiny", f32([[0, 0], [3e-8, 4e-8]]))
for radius in (0, 2, 9):
    x = uniform(f32, 1, 2, 1, 6)
    op(
        "local_response_normalization",
        f"radius_{radius}",
        x,
        radius=radius,
        bias=1.5,
        alpha=0.3,
        beta=0.75,
        on="optimized",
    )
