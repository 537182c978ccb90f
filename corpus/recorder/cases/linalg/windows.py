"""Convolutions and pooling. An op's name spells the layouts of its input and its filter, a letter for each axis."""

import re
from typing import Any

import numpy as np

from assay.ir.elements import f32, i8, i32
from recorder.cases.linalg._named import named
from recorder.upstream import buffer, scalar, tensor
from recorder.values import ramp, uniform

FEATURES = {"n": 1, "c": 2, "f": 3, "g": 2, "m": 2}
INPUT = FEATURES | {"d": 3, "h": 4, "w": 6}
WINDOW = FEATURES | {"d": 2, "h": 2, "w": 2}
OUTPUT = FEATURES | {"d": 2, "h": 2, "w": 3}
STRIDES = {"d": 1, "h": 1, "w": 2}
DILATIONS = {"d": 1, "h": 2, "w": 1}


def windowed(op: str, name: str, wrap: Any = tensor) -> None:
    layout, *rest = re.search(r"_(n[a-z_]+)", op)[1].split("_")  # type: ignore[index]
    spatial = [axis for axis in layout if axis in STRIDES]
    window = spatial if op.startswith("pooling") else rest[0]
    result = layout.replace("c", "f") if "f" in window else layout + "m" * ("m" in window)
    element, total = (i8, i32) if op.endswith("_q") else (i8, i8) if op.endswith("unsigned") else (f32, f32)

    def drawn(element: Any, sizes: dict[str, int], axes: Any) -> Any:
        return uniform(element, *(sizes[axis] for axis in axes))

    def steps(by_axis: dict[str, int]) -> str:
        return f"dense<{[by_axis[axis] for axis in spatial]}> : tensor<{len(spatial)}xi64>"

    zero_points = [scalar(i32(-3)), scalar(i32(2))] if op.endswith("_q") else []
    named(
        op,
        name,
        wrap(drawn(element, INPUT, layout)),
        wrap(drawn(element, WINDOW, window)),
        *zero_points,
        wrap(drawn(total, OUTPUT, result)),
        before=f"{{strides = {steps(STRIDES)}, dilations = {steps(DILATIONS)}}}",
    )


OPS = """
    conv_1d_ncw_fcw conv_1d_nwc_wcf conv_2d_nchw_fchw conv_2d_nchw_fchw_q conv_2d_ngchw_fgchw conv_2d_ngchw_gfchw
    conv_2d_ngchw_gfchw_q conv_2d_nhwc_fhwc conv_2d_nhwc_fhwc_q conv_2d_nhwc_hwcf conv_2d_nhwc_hwcf_q
    conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q conv_3d_ncdhw_fcdhw conv_3d_ndhwc_dhwcf conv_3d_ndhwc_dhwcf_q
    depthwise_conv_1d_ncw_cw depthwise_conv_1d_nwc_wc depthwise_conv_1d_nwc_wcm depthwise_conv_2d_nchw_chw
    depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nhwc_hwc_q depthwise_conv_2d_nhwc_hwcm
    depthwise_conv_2d_nhwc_hwcm_q depthwise_conv_3d_ncdhw_cdhw depthwise_conv_3d_ndhwc_dhwc
    depthwise_conv_3d_ndhwc_dhwcm pooling_nchw_max pooling_nchw_sum pooling_ncw_max pooling_ncw_sum
    pooling_ndhwc_max pooling_ndhwc_min pooling_ndhwc_sum pooling_nhwc_max pooling_nhwc_max_unsigned
    pooling_nhwc_min pooling_nhwc_min_unsigned pooling_nhwc_sum pooling_nwc_max pooling_nwc_max_unsigned
    pooling_nwc_min pooling_nwc_min_unsigned pooling_nwc_sum
"""
for op in OPS.split():
    windowed(op, "strided_and_dilated")
windowed("conv_2d_nhwc_hwcf", "buffers", buffer)
windowed("pooling_nhwc_max", "buffers", buffer)

named("conv_1d", "f32", uniform(f32, 6), uniform(f32, 3), uniform(f32, 4))
named("conv_1d", "input_is_longer", uniform(f32, 9), uniform(f32, 3), uniform(f32, 4))
named("conv_1d", "input_is_too_short", tensor(ramp(f32, 5), "?"), ramp(f32, 3), ramp(f32, 4), undefined=True)
named("conv_1d_nwc_wcf", "from_zero", uniform(f32, 2, 5, 2), uniform(f32, 3, 2, 5), f32(np.zeros((2, 3, 5))))
named("conv_2d", "f32", uniform(f32, 3, 4), uniform(f32, 2, 2), uniform(f32, 2, 3))
named("conv_3d", "f32", uniform(f32, 2, 3, 3), uniform(f32, 2, 2, 1), uniform(f32, 1, 2, 3))
