from assay.ir.elements import c64, f16, f32, f64, i1, i4, i8, i16, i32, i64, ui8, ui16, ui32
from recorder.cases.tfl._quantized import STORAGES, anything, drawn, near, spanning, sweep
from recorder.tfl import const, op, quantized
from recorder.values import ramp, uniform

for t in STORAGES:
    op("quantize", f"to_{t}", uniform(f32, 1000, low=-5, high=5), result=spanning(t, 8))
    op("quantize", f"ties_{t}", f32([-2.5, -1.5, -0.5, 0.5, 1.5, 2.5]), result=quantized(t, 1, 0 if t is i16 else 7))
    op("dequantize", f"from_{t}", drawn(t, 64), result=f32, exact=True)
for t, to in ((i8, i8), (i8, ui8), (ui8, i8), (ui8, ui8), (i16, i8), (i16, i16)):
    op("quantize", f"{t}_to_{to}", sweep(t), result=spanning(to, 7))
op("quantize", "i8_to_ui8_same_scale", quantized(i8(range(-128, 128)), 0.1, -3), result=quantized(ui8, 0.1, 125))
op("quantize", "i16_to_i32", drawn(i16, 300), result=quantized(i32, 1.3e-6))
op("quantize", "i32_to_i16", quantized(uniform(i32, 300, low=-4e6, high=4e6), 1.3e-6), result=spanning(i16, 8))
op("quantize", "per_axis", uniform(f32, 4, 3, 2), result=quantized(i8, near(0.03, 3), [-5, 0, 9], axis=1))
op(
    "dequantize",
    "per_axis",
    quantized(anything(i8, 4, 3, 2), near(0.03, 3), [-5, 0, 9], axis=1),
    result=f32,
    exact=True,
)
op("dequantize", "from_f16", uniform(f16, 6), result=f32, exact=True)
op("dequantize", "from_i4", const(quantized(i4(range(-8, 7)), 0.3)), result=f32, exact=True)

for bits in (2, 8, 16):
    op("fake_quant", f"bits_{bits}", uniform(f32, 40), min=-2.9, max=3.3, num_bits=bits, atol=1e-6)
op("fake_quant", "above_zero", uniform(f32, 20), min=0.5, max=3.0, num_bits=4, atol=1e-6)

for t in (i1, ui8, i16, ui16, i32, ui32, i64, f16, f64, c64):
    op("cast", f"f32_to_{t}", f32([0, 0.75, 1.5, 200.9]), result=t, exact=True)
    op("cast", f"{t}_to_f32", ramp(t, 3), result=f32, exact=True)
op("cast", "truncates", f32([-1.9, -0.5]), result=i32)
op("cast", "wraps", i32([-1, 300, 2**20]), result=ui8)
op("cast", "complex_to_boolean", c64([2j, 1]), result=i1)

op("bitcast", "same_width", f32([1, -2]), result=i32, on="optimized")
op("bitcast", "narrower", i32([1, -2]), result=i16, on="optimized")
op("bitcast", "wider", ramp(ui8, 2, 4), result=ui32, on="optimized")

for t in (f32, f64, i32, i64):
    op(
        "bucketize",
        f"{t}",
        t([[-5, 0, 3], [10, 11, 200]]),
        boundaries=[0.0, 10.0, 10.0, 100.0],
        result=i32,
        on="optimized",
    )

for name, lengths in (("whole", [4, 8]), ("cropped", [2, 4]), ("padded", [8, 16])):
    op("rfft2d", name, uniform(f32, 2, 4, 8), const(lengths), result=c64, on="optimized", atol=1e-5)

VERIFY = """
func.func @main(%x: tensor<3x!quant.uniform<i8:f32, 0.5:1>>, %reference: tensor<3xf32>) -> tensor<3xf32> {{
  %0 = "tfl.NumericVerify"(%x, %reference) {{log_if_failed = {}, tolerance = 2.0 : f32}}
      : (tensor<3x!quant.uniform<i8:f32, 0.5:1>>, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}}"""
for name, last, enforced in (("close", 2.5, True), ("far", 4, True), ("far_and_allowed", 4, False)):
    op(
        "NumericVerify",
        name,
        quantized(i8([1, -3, 5]), 0.5, 1),
        f32([0.25, -2, last]),
        result=f32,
        builtin="custom",
        custom_code="NumericVerify",
        tolerance=2.0,
        log_if_failed=enforced,
        text=VERIFY.format(str(enforced).lower()),
        error=name == "far",
    )
