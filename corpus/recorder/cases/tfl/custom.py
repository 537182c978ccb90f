from typing import Any

import numpy as np

from assay.ir.elements import f32, ui8
from recorder.cases.tfl._quantized import anything
from recorder.tfl import const, op, quantized
from recorder.values import uniform

ANCHORS = np.hstack([uniform(f32, 12, 2, low=0, high=1), uniform(f32, 12, 2, low=0.4, high=0.8)])
OPTIONS: dict[str, Any] = {"num_classes": 3, "max_detections": 4, "nms_score_threshold": 0.3, "nms_iou_threshold": 0.3}
SCALES: dict[str, Any] = {"y_scale": 10.0, "x_scale": 9.0, "h_scale": 5.0, "w_scale": 4.0}

for name, regular, classes_per_box in (("best_class", False, 1), ("two_classes", False, 2), ("by_class", True, 1)):
    op(
        "custom",
        f"detection_{name}",
        uniform(f32, 1, 12, 4),
        uniform(f32, 1, 12, 4, low=0, high=1),
        const(ANCHORS),
        result=[f32] * 4,
        custom_code="TFLite_Detection_PostProcess",
        use_regular_nms=regular,
        max_classes_per_detection=classes_per_box,
        detections_per_class=2,
        **OPTIONS,
        **SCALES,
    )
op(
    "custom",
    "detection_quantized",
    quantized(anything(ui8, 1, 12, 4), 0.03, 128),
    quantized(anything(ui8, 1, 12, 3), 1 / 256),
    const(quantized(ui8(ANCHORS * 255), 1 / 255)),
    result=[f32] * 4,
    custom_code="TFLite_Detection_PostProcess",
    max_classes_per_detection=1,
    **OPTIONS,
    **SCALES,
)
