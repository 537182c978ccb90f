"""Batch normalization."""

from typing import Any

from assay.ir.elements import f32, f64
from recorder.hlo import op
from recorder.values import uniform

for t, axis, atol in ((f32, 2, 1e-5), (f64, 0, 1e-12)):
    x = uniform(t, 2, 3, 2)
    scale, offset, variance = uniform(t, 2), uniform(t, 2), uniform(t, 2, low=0.5)
    options: dict[str, Any] = {"epsilon": 0.125, "feature_index": axis, "atol": atol}
    op("batch_norm_inference", f"{t}", x, scale, offset, uniform(t, 2), variance, **options)
    op("batch_norm_training", f"{t}", x, scale, offset, **options)
    op("batch_norm_grad", f"{t}", x, scale, uniform(t, 2), variance, uniform(t, 2, 3, 2), **options)
