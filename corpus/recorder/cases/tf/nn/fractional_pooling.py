"""Fractional pools, and their gradients."""

from itertools import pairwise

from assay.ir.elements import f32, f64, i32, i64
from recorder.tf import op
from recorder.values import uniform

SEEDED = {"deterministic": True, "seed": 7, "seed2": 11}
ROWS, COLUMNS = i64([0, 2, 3, 5]), i64([0, 3, 4])

for name in ("FractionalMaxPool", "FractionalAvgPool"):
    for t, pseudo, overlapping in ((f32, False, False), (f64, True, False), (i32, False, True), (i64, True, True)):
        op(
            name,
            f"{t}",
            uniform(t, 1, 9, 7, 2, low=-50, high=50),
            pooling_ratio=[1, 1.5, 2.3, 1],
            pseudo_random=pseudo,
            overlapping=overlapping,
            **SEEDED,
        )
    op(name, "even_cells_need_no_seed", uniform(f32, 2, 4, 6, 1), pooling_ratio=[1.0, 2.0, 3.0, 1.0])
    op(name, "ratio_too_large", uniform(f32, 1, 2, 2, 1), pooling_ratio=[1.0, 3.0, 1.0, 1.0], error=True)
    op(name, "stray_seed", uniform(f32, 1, 2, 2, 1), pooling_ratio=[1.0] * 4, seed=1, error=True)

for t, overlapping in ((f32, False), (f64, True), (i32, True)):
    x, gradient = t(uniform(i32, 1, 5, 4, 2, low=0, high=2)), uniform(t, 1, 3, 2, 2, low=-50, high=50)
    rows, columns = ([slice(a, b + overlapping) for a, b in pairwise(ends)] for ends in (ROWS, COLUMNS))
    pooled = t([[[x[0, row, column].max((0, 1)) for column in columns] for row in rows]])
    op("FractionalMaxPoolGrad", f"{t}", x, pooled, gradient, ROWS, COLUMNS, overlapping=overlapping)
    op("FractionalAvgPoolGrad", f"{t}", x.shape, gradient, ROWS, COLUMNS, overlapping=overlapping)
