"""Projective transforms of images."""

from assay.ir.elements import FLOATS, f32, f64, i32, i64, ui8
from recorder.tf import op
from recorder.values import ramp, uniform

V2, V3 = "ImageProjectiveTransformV2", "ImageProjectiveTransformV3"
TURN = [0.8, -0.6, 1.1, 0.6, 0.8, -0.85, 0.02, -0.03]
# In quarters of a pixel, so that nothing rounds: ties, and several periods on both sides of the image.
SWEEP = f32([[0.75, 0, -12, 0, 2.25, -3.25, 0, 0]])
IMAGE = ramp(f32, 1, 3, 4, 1)

for how in ("NEAREST", "BILINEAR"):
    name = how.lower()
    for mode in ("CONSTANT", "NEAREST", "REFLECT", "WRAP"):
        attributes = {"interpolation": how, "fill_mode": mode, "exact": True}
        op(V3, f"{name}_{mode.lower()}_border", IMAGE, SWEEP, [4, 36], -7, **attributes)
        op(V3, f"{name}_{mode.lower()}_one_pixel", f32([[[[5]]]]), SWEEP, [2, 18], -7, **attributes)
    for t in FLOATS:
        # The engine interpolates in f32 whatever the type.
        room = {"atol": 4e-6} if how == "BILINEAR" and t in (f32, f64) else {}
        op(V3, f"{name}_{t}", uniform(t, 2, 3, 4, 2), f32([TURN]), [3, 3], 0.5, interpolation=how, **room)
    for t in (ui8, i32, i64):
        op(
            V3,
            f"{name}_{t}",
            ramp(t, 1, 3, 4, 1),
            f32([[0.75, 0, -1, 0, 1.5, 0, 0, 0]]),
            [3, 7],
            9.5,
            interpolation=how,
        )
    horizon = f32([[1, 0, 0, 0, 1, 0, -0.5, 0]])
    op(V3, f"{name}_horizon", IMAGE, horizon, [2, 4], -7, interpolation=how, fill_mode="WRAP", exact=True)
    op(V2, name, IMAGE, SWEEP, [3, 22], interpolation=how, exact=True)
op(V2, "reflects", IMAGE, SWEEP, [2, 8], interpolation="NEAREST", fill_mode="REFLECT")
op(
    V3,
    "one_transform_each",
    ramp(f32, 2, 3, 3, 2),
    f32([TURN, [0, 1, 0, 1, 0, 0, 0, 0]]),
    [3, 2],
    0,
    interpolation="NEAREST",
)
op(V3, "no_pixels", ramp(f32, 1, 0, 2, 1), SWEEP, [1, 2], 3, interpolation="NEAREST", fill_mode="NEAREST")
op(V3, "too_many_transforms", IMAGE, f32([TURN, TURN]), [2, 2], 0, interpolation="NEAREST", error=True)
op(V3, "short_transform", IMAGE, f32([TURN[:6]]), [2, 2], 0, interpolation="NEAREST", error=True)
op(V3, "empty_size", IMAGE, SWEEP, [0, 2], 0, interpolation="NEAREST", error=True)
op(V3, "vector_fill", IMAGE, SWEEP, [2, 2], f32([0]), interpolation="NEAREST", error=True)
# A position just below zero would wrap to the far edge.
DENORMAL = f32([[1, 0, 0, 0, -1.2e-38, 0, 2, 0]])
op(V3, "denormal_position", IMAGE, DENORMAL, [2, 2], 0, interpolation="NEAREST", fill_mode="WRAP")
