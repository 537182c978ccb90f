"""QuantizeV2 and Dequantize."""

import numpy as np

from assay.ir.elements import QINTS, bf16, f32, qint8, qint32, quint8
from recorder.tf import op
from recorder.values import uniform

TIES = f32(np.arange(-7, 8) / 2)
# The engine's build fuses the product with the sum, which moves a result by a rounding of the product.
FUSED = 5e-7

for mode in ("MIN_COMBINED", "MIN_FIRST", "SCALED"):
    name = mode.lower()
    for t in QINTS:
        # In 32 bits a fused product would show unless the scale is a power of two, and the top level does not fit.
        x, limits = (uniform(f32, 16, high=1.9), (-2, 2)) if t is qint32 else (uniform(f32, 16), (-2.7, 3.1))
        op("QuantizeV2", f"{name}_{t}", x, *limits, T=t, mode=mode, exact=True)
        stored = t(uniform(t.storage, 12, low=t.limits.min, high=t.limits.max))
        op("Dequantize", f"{name}_{t}", stored, -2.7, 3.1, mode=mode, atol=FUSED)
    op("QuantizeV2", f"{name}_ties", TIES, -128, 127, T=qint8, mode=mode, exact=True)
    op("QuantizeV2", f"{name}_unsigned_ties", TIES, 0, 255, T=quint8, mode=mode, exact=True)
    op("QuantizeV2", f"{name}_without_zero", TIES, 1, 3, T=quint8, mode=mode, exact=True)
    op("QuantizeV2", f"{name}_single_point", TIES / 100, 0, 0, T=qint8, mode=mode, exact=True)
    op("QuantizeV2", f"{name}_narrow", TIES, -3, 2, T=qint8, mode=mode, narrow_range=True, exact=True)
    op("Dequantize", f"{name}_narrow", qint8([-128, -127, 0, 127]), -3, 2, mode=mode, narrow_range=True, atol=FUSED)
    op("Dequantize", f"{name}_single_point", qint8([-128, 0, 127]), 2, 2, mode=mode, atol=FUSED)
for mode in ("MIN_COMBINED", "SCALED"):
    bounds = [-1, 0.5, -4], [2, 3, -1]
    op("QuantizeV2", f"{mode.lower()}_axis", uniform(f32, 2, 3, 2), *bounds, T=qint8, mode=mode, axis=1, exact=True)
    stored = qint8(uniform(qint8.storage, 2, 3, low=-128, high=127))
    op("Dequantize", f"{mode.lower()}_axis", stored, *bounds, mode=mode, axis=1, atol=FUSED)

op("QuantizeV2", "half_to_even", TIES, -128, 127, T=qint8, mode="SCALED", round_mode="HALF_TO_EVEN")
op("QuantizeV2", "minimum_range", TIES, 0, 0.1, T=quint8, ensure_minimum_range=2, exact=True)
op("QuantizeV2", "bounds_of_one_element", TIES, [-1], [1], T=quint8, exact=True)
op("QuantizeV2", "half_to_even_needs_scaled", TIES, 0, 1, T=qint8, round_mode="HALF_TO_EVEN", error=True)
op("QuantizeV2", "reversed", TIES, 1, 0, T=qint8, error=True)
op("QuantizeV2", "min_first_axis", [1, 1], [0, 0], [1, 1], T=qint8, mode="MIN_FIRST", axis=0, error=True)
op("QuantizeV2", "too_few_bounds", [1, 2], [0], [1], T=qint8, axis=0, error=True)
op("Dequantize", "to_bf16", quint8([0, 77, 255]), -1, 5, dtype=bf16, exact=True)
op("Dequantize", "bf16_needs_min_combined", quint8([0]), -1, 5, dtype=bf16, mode="SCALED", error=True)
op("Dequantize", "axis_out_of_range", quint8([0]), [0], [1], axis=1, error=True)
