"""Non-max suppression."""

import math

from assay.ir.elements import f16, f32
from recorder.tf import op
from recorder.values import uniform

# Two clusters, a box with its corners swapped, one without area, and one that covers half of the first.
BOXES = f32(
    [
        [0, 0, 1, 1],
        [0, 0.1, 1, 1.1],
        [1, 0.9, 0, -0.1],
        [0, 10, 1, 11],
        [0, 10.1, 1, 11.1],
        [0, 0, 0, 1],
        [0, 0, 1, 0.5],
    ]
)
SCORES = f32([0.9, 0.75, 0.6, 0.95, 0.5, 0.25, 0.75])

op("NonMaxSuppression", "default_threshold", BOXES, SCORES, 9)
op("NonMaxSuppression", "threshold", BOXES, SCORES, 9, iou_threshold=0.4)
op("NonMaxSuppressionV2", "overlap_at_threshold", BOXES, SCORES, 9, 0.5)
op("NonMaxSuppressionV2", "any_overlap", BOXES, SCORES, 9, 0.0)
op("NonMaxSuppressionV2", "ties", BOXES, f32([1] * 7), 9, 1.0)
op(
    "NonMaxSuppressionV2",
    "special_scores",
    BOXES,
    f32([-math.inf, math.nan, f32.limits.min, math.inf, 0, -1, -2]),
    9,
    1.0,
)
op("NonMaxSuppressionV2", "threshold_above_one", BOXES, SCORES, 9, 1.5, error=True)
op("NonMaxSuppressionV3", "score_at_threshold", BOXES, SCORES, 9, 0.5, 0.25)
op("NonMaxSuppressionV3", "limit", BOXES, SCORES, 2, 0.5, 0.0)
op("NonMaxSuppressionV3", "limit_zero", BOXES, SCORES, 0, 0.5, 0.0)
op("NonMaxSuppressionV3", "random", uniform(f32, 20, 4), uniform(f32, 20), 20, 0.2, -3.0)
op("NonMaxSuppressionV3", "f16", f16(BOXES), f16(SCORES), 9, 0.6, 0.3)
op("NonMaxSuppressionV3", "no_boxes", BOXES[:0], SCORES[:0], 3, 0.5, 0.0)
op("NonMaxSuppressionV3", "negative_limit", BOXES, SCORES, -1, 0.5, 0.0, error=True)
op("NonMaxSuppressionV3", "too_few_scores", BOXES, SCORES[:3], 3, 0.5, 0.0, error=True)
op("NonMaxSuppressionV3", "three_edges", BOXES[:, :3], SCORES, 3, 0.5, 0.0, error=True)
for name, pads in {"plain": False, "padded": True}.items():
    op("NonMaxSuppressionV4", name, BOXES, SCORES, 6, 0.5, 0.3, pad_to_max_output_size=pads)
    op("NonMaxSuppressionV5", f"hard_{name}", BOXES, SCORES, 6, 0.5, 0.3, 0.0, pad_to_max_output_size=pads)
    op("NonMaxSuppressionV5", f"soft_{name}", BOXES, SCORES, 8, 0.5, 0.2, 0.5, pad_to_max_output_size=pads)
op("NonMaxSuppressionV5", "soft_negative_scores", BOXES, -SCORES, 8, 0.5, -1.0, 0.5)
op("NonMaxSuppressionV5", "negative_sigma", BOXES, SCORES, 6, 0.5, 0.3, -1.0, error=True)
op("NonMaxSuppressionWithOverlaps", "asymmetric", uniform(f32, 7, 7, low=0, high=1), SCORES, 9, 0.7, 0.3)
op("NonMaxSuppressionWithOverlaps", "at_threshold", [[1, 0.5], [0.5, 1]], [1, 2], 9, 0.5, 0)
op("NonMaxSuppressionWithOverlaps", "oblong", BOXES, SCORES, 9, 0.5, 0, error=True)
