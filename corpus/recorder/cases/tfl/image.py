from typing import Any

from assay.ir.elements import f32, i32
from recorder.cases.tfl._quantized import STORAGES, drawn
from recorder.tfl import const, op
from recorder.values import uniform

SAMPLINGS: dict[str, dict[str, Any]] = {
    "plain": {},
    "corners": {"align_corners": True},
    "centers": {"half_pixel_centers": True},
}

for name, sampling in SAMPLINGS.items():
    for resize in ("resize_bilinear", "resize_nearest_neighbor"):
        op(resize, name, uniform(f32, 2, 3, 5, 1), [5, 3], atol=1e-6, **sampling)
        op(resize, f"{name}_to_one_pixel", uniform(f32, 1, 3, 4, 2), const([1, 1]), atol=1e-6, **sampling)
    for t in STORAGES:
        op("resize_bilinear", f"{name}_{t}", drawn(t, 1, 5, 7, 4), const([12, 30]), **sampling)
        op("resize_nearest_neighbor", f"{name}_{t}", drawn(t, 1, 4, 6, 1), const([7, 4]), **sampling)
op("resize_bilinear", "empty_size", uniform(f32, 1, 2, 2, 1), [0, 2], error=True)

BOXES = f32([[0, 0, 1, 1], [0, 0.1, 1, 1.1], [1, 0.9, 0, -0.1], [0, 10, 1, 11], [0, 10.1, 1, 11.1], [0, 0, 1, 0.5]])
SCORES = f32([0.9, 0.75, 0.6, 0.95, 0.5, 0.3])
for name, limit, overlap, least in (
    ("pads", 5, 0.6, 0.0),
    ("stops", 1, 0.6, 0.0),
    ("at_thresholds", 6, 0.5, 0.2),
    ("scores", 6, 1.0, 0.6),
):
    op("non_max_suppression_v4", name, BOXES, SCORES, const(limit), overlap, least, result=[i32, i32])
    op("non_max_suppression_v5", name, BOXES, SCORES, const(limit), overlap, least, 0.5, result=[i32, f32, i32])
op(
    "non_max_suppression_v5",
    "negative_sigma",
    BOXES,
    SCORES,
    const(2),
    0.5,
    0.0,
    -1.0,
    result=[i32, f32, i32],
    error=True,
)
