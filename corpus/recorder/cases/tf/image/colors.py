"""Colour spaces, adjustments, boxes, glimpses and filtered scaling."""

from assay.ir.elements import FLOATS, f16, f32, i32, ui8
from recorder.tf import op
from recorder.values import ramp, uniform

PLAIN = [[0, 0, 0], [0.5, 0.5, 0.5], [1, 0, 0], [1, 1, 0], [0, 1, 1], [1, 0, 1], [-0.5, -1, -0.25]]

for name in ("RGBToHSV", "HSVToRGB"):
    for t in FLOATS:
        op(name, f"{t}", uniform(t, 2, 4, 3, low=0, high=1))
    op(name, "plain_colors", f32(PLAIN))
    op(name, "two_channels", ramp(f32, 2, 2), error=True)
for name, amounts in (("AdjustHue", (0.3, -0.8, 2.5)), ("AdjustSaturation", (0.3, 4, -1))):
    for index, amount in enumerate(amounts):
        op(name, f"amount_{index}", uniform(f32, 2, 3, 3, low=0, high=1), f32(amount), atol=2e-6)
    op(name, "plain_colors", f32([PLAIN]), f32(0.4), atol=2e-6)
    op(name, "matrix", f32(PLAIN), f32(0.4), error=True)
op("AdjustContrastv2", "batch", uniform(f32, 2, 2, 3, 2), 1.5, atol=2e-6)
op("AdjustContrastv2", "one_image", uniform(f32, 2, 2, 1), -0.5, atol=2e-6)
op("AdjustContrastv2", "matrix", ramp(f32, 2, 2), 2, error=True)

# Inside, partly outside, inverted, and wholly outside.
BOXES = f32([[[0.2, 0.2, 0.8, 0.9], [-0.5, 0.5, 0.5, 1.5], [0.9, 0.9, 0.1, 0.1], [2, 2, 3, 3]]])
for channels in (1, 3, 4):
    op("DrawBoundingBoxes", f"channels_{channels}", ramp(f32, 1, 5, 6, channels), BOXES, exact=True)
op(
    "DrawBoundingBoxes",
    "every_color",
    ramp(f32, 1, 1, 12, 3),
    f32([[[0, i / 10.9] * 2 for i in range(11)]]),
    exact=True,
)
op("DrawBoundingBoxes", "two_channels", ramp(f32, 1, 2, 2, 2), BOXES, error=True)
op("DrawBoundingBoxesV2", "own_colors", ramp(f16, 1, 5, 6, 3), BOXES, uniform(f32, 3, 4), exact=True)

for name in ("ExtractGlimpse", "ExtractGlimpseV2"):
    for centered in (False, True):
        for normalized in (False, True):
            op(
                name,
                f"centered_{centered}_normalized_{normalized}",
                ramp(f32, 3, 4, 5, 1),
                [2, 3],
                f32([[0.3, 0.4], [-1, 1], [0.9, -0.6]]),
                centered=centered,
                normalized=normalized,
                uniform_noise=False,
                noise="zero",
            )
    op(name, "noise_is_not_reached", ramp(f32, 1, 5, 5, 2), [2, 2], f32([[0, 0]]))

for kernel in ("lanczos1", "lanczos3", "lanczos5", "gaussian", "box", "triangle", "keyscubic", "mitchellcubic"):
    for antialias in (False, True):
        name, placement = f"{kernel}_{antialias}", (f32([0.6, 1.7]), f32([0.25, -1]))
        options = {"kernel_type": kernel, "antialias": antialias, "atol": 4e-6}
        op("ScaleAndTranslate", name, uniform(f32, 1, 5, 3, 1), [3, 5], *placement, **options)
        op("ScaleAndTranslateGrad", name, uniform(f32, 1, 3, 5, 1), ramp(f32, 1, 5, 3, 1), *placement, **options)
op("ScaleAndTranslate", "bytes", ramp(ui8, 2, 2, 2, 2), i32([4, 2]), [2, 1], [0, 0], atol=4e-6)
op("ScaleAndTranslate", "negative_scale", ramp(f32, 1, 2, 2, 1), [2, 2], [-1, 1], [0, 0], error=True)
