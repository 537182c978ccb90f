"""Resizing of images and of boxes within them."""

import math
from typing import Any

from assay.ir.elements import bf16, f16, f32, f64, i8, i32, i64, ui8
from recorder.tf import op
from recorder.values import ramp, uniform

CLOSE: dict[str, Any] = {"rtol": 1e-5, "atol": 1e-5}
# The engine's build fuses products with sums, which moves a result by a rounding of a coordinate or of a pixel.
FUSED: dict[str, Any] = {"atol": 2e-6}
SAMPLINGS: dict[str, dict[str, Any]] = {
    "plain": {},
    "corners": {"align_corners": True},
    "centers": {"half_pixel_centers": True},
}
SIZES = {"up": [5, 7], "down": [2, 3], "point": [1, 1], "unchanged": [3, 4]}

for sampling, rest in SAMPLINGS.items():
    for direction, size in SIZES.items():
        name = f"{sampling}_{direction}"
        images, gradient = uniform(f32, 1, 3, 4, 1), uniform(f32, 1, *size, 1)
        op("ResizeNearestNeighbor", name, ramp(i32, 1, 3, 4, 1), size, **rest)
        op("ResizeNearestNeighborGrad", name, gradient, [3, 4], **rest, **CLOSE)
        op("ResizeBilinear", name, images, size, **rest, **FUSED)
        op("ResizeBilinearGrad", name, gradient, images, **rest, **CLOSE)
        op("ResizeBicubic", name, images, size, **rest, **CLOSE)
        op("ResizeBicubicGrad", name, gradient, images, **rest, **CLOSE)
        if sampling != "centers":
            op("ResizeArea", name, images, size, **rest, **CLOSE)

for kind in ("ResizeNearestNeighbor", "ResizeBilinear", "ResizeBicubic", "ResizeArea"):
    for t in (bf16, f16, f64, i8, i64, ui8):
        op(kind, f"channels_{t}", uniform(t, 2, 2, 1, 2), [3, 2], **CLOSE)
    op(kind, "corners_of_one_row", uniform(f32, 1, 1, 3, 1), [3, 4], align_corners=True, **CLOSE)
    op(kind, "empty_batch", uniform(f32, 0, 2, 2, 1), [3, 3])
    op(kind, "to_zero", uniform(f32, 1, 2, 2, 1), [0, 2], error=True)
    op(kind, "from_zero", uniform(f32, 1, 0, 2, 1), [2, 2], error=True)
    op(kind, "rank_3", uniform(f32, 2, 2, 1), [2, 2], error=True)
    op(kind, "three_sides", uniform(f32, 1, 2, 2, 1), [2, 2, 2], error=True)
infinite = f32([1, math.inf]).reshape(1, 1, 2, 1)
op("ResizeBilinear", "infinity", infinite, [1, 4])
op("ResizeBilinear", "infinity_unchanged", infinite, [1, 2])
op("ResizeBilinear", "corners_and_centers", infinite, [1, 2], align_corners=True, half_pixel_centers=True, error=True)
op("ResizeNearestNeighbor", "corner_ties", ramp(i32, 1, 1, 4, 1), [1, 7], align_corners=True)
op("ResizeNearestNeighborGrad", "i32", ramp(i32, 2, 3, 2, 2), [2, 1])
for t in (f16, f64):
    op(
        "ResizeBilinearGrad",
        f"channels_{t}",
        uniform(f32, 2, 3, 2, 2),
        uniform(t, 2, 2, 1, 2),
        rtol=2e-3 if t is f16 else 1e-5,
    )

images = uniform(f32, 2, 3, 4, 2)
BOXES = f32([[0, 0, 1, 1], [0.8, 0.9, 0.1, 0.2], [-0.3, 0.4, 0.6, 1.3]])
INDICES = [1, 0, 1]
for name, size in {"grid": [3, 2], "centers": [1, 1]}.items():
    gradient = uniform(f32, 3, *size, 2)
    for method in ("bilinear", "nearest"):
        op(
            "CropAndResize",
            f"{name}_{method}",
            images,
            BOXES,
            INDICES,
            size,
            method=method,
            extrapolation_value=-9,
            **FUSED,
        )
        op(
            "CropAndResizeGradImage",
            f"{name}_{method}",
            gradient,
            BOXES,
            INDICES,
            images.shape,
            T=f32,
            method=method,
            **CLOSE,
        )
    op("CropAndResizeGradBoxes", name, gradient, images, BOXES, INDICES, **CLOSE)
op("CropAndResize", "ui8", ramp(ui8, 2, 2, 2, 1), BOXES, INDICES, [2, 2], **FUSED)
op("CropAndResize", "no_boxes", images, BOXES[:0], i32([]), [2, 2])
op("CropAndResize", "no_such_image", images, BOXES, [0, 1, 2], [2, 2], error=True)
op("CropAndResize", "too_few_indices", images, BOXES, [0], [2, 2], error=True)
op("CropAndResize", "to_zero", images, BOXES, INDICES, [0, 2], error=True)
op("CropAndResize", "nan_box", images, [[0, 0, math.nan, 1]], [0], [2, 2], error=True)
op("CropAndResizeGradImage", "channels_differ", gradient, BOXES, INDICES, [2, 3, 4, 1], T=f32, error=True)
