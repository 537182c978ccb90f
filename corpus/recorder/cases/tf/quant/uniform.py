"""The Uniform* ops."""

from typing import Any

import numpy as np

from assay.ir.elements import Array, Element, f32, qint8, qint32
from recorder.tf import op
from recorder.values import uniform

TIES = f32(np.arange(-7, 8) / 2)


def levels(element: Element, *shape: int, bound: int = 127) -> Array:
    return element(uniform(element.storage, *shape, low=-bound, high=bound))


def quantized(prefix: str, element: Element, axis: int = -1, bound: int | None = None) -> dict[str, Any]:
    """The attributes that describe one operand or result."""
    low, high = (element.limits.min, element.limits.max) if bound is None else (-bound, bound)
    stem = f"{prefix}quantization"
    return {f"{stem}_axis": axis, f"{stem}_min_val": low, f"{stem}_max_val": high}


for t in (qint8, qint32):
    whole, by_row = quantized("", t), quantized("", t, 0)
    op("UniformQuantize", f"whole_{t}", uniform(f32, 12), 0.023, -7, Tout=t, **whole)
    op("UniformQuantize", f"axis_{t}", uniform(f32, 2, 4), [0.1, 0.007], [3, -20], Tout=t, **by_row)
    op("UniformDequantize", f"whole_{t}", levels(t, 6), 0.023, -7, Tout=f32, **whole, exact=True)
    op("UniformDequantize", f"axis_{t}", levels(t, 2, 3), [0.1, 0.007], [3, -20], Tout=f32, **by_row, exact=True)
    for name, (source, target) in {"whole": (-1, -1), "from_axis": (1, -1), "to_axis": (-1, 1), "axes": (1, 1)}.items():
        before = ([0.3, 0.011], [4, -9]) if source == 1 else (0.3, 4)
        after = ([0.7, 0.02], [-2, 30]) if target == 1 else (0.7, -2)
        both = quantized("input_", t, source) | quantized("output_", qint8, target)
        op("UniformRequantize", f"{name}_{t}", levels(t, 4, 2), *before, *after, Tout=qint8, **both)

whole = quantized("", qint8)
op("UniformQuantize", "ties", TIES, 1, 0, Tout=qint8, **whole)
op("UniformQuantize", "own_bounds", TIES, 0.5, 1, Tout=qint8, **quantized("", qint8, bound=3))
op("UniformQuantize", "negative_scale", TIES, -0.5, 0, Tout=qint8, **whole)
op("UniformDequantize", "negative_scale", qint8([1, 2]), -0.5, 0, Tout=f32, **whole, error=True)
op("UniformQuantize", "vector_without_axis", TIES, [1], [0], Tout=qint8, **whole, error=True)
op("UniformDequantize", "too_few_scales", qint8([1, 2]), [1], [0], Tout=f32, **quantized("", qint8, 0), error=True)
both = quantized("input_", qint32) | quantized("output_", qint8)
op("UniformRequantize", "negative_scales", qint32([1]), -1, 0, -2, 0, Tout=qint8, **both, error=True)
op("UniformRequantize", "ties", qint32(np.arange(-7, 8)), 1, 0, 2, 0, Tout=qint8, **both)
op("UniformRequantize", "tiny_factor", qint32([2**31 - 1, -(2**31)]), 1e-12, 0, 1, 5, Tout=qint8, **both)
op("UniformRequantize", "huge_factor", qint32([-3, 0, 3]), 1e12, 0, 1, 0, Tout=qint8, **both)
for t in (qint8, qint32):
    both = quantized("input_", t) | quantized("output_", qint8)
    x = t([-128, -5, 0, 5, 127])
    op("UniformRequantize", f"input_zero_point_wraps_{t}", x, 4, 2**31 - 2, 1, 0, Tout=qint8, **both)
    op("UniformRequantize", f"output_zero_point_wraps_{t}", x, 4, 0, 1, 2**31 - 2, Tout=qint8, **both)
LARGE = qint32(2**26 + np.array([1, 3, 5, 13]))
op("UniformRequantize", "large_levels_round", LARGE, 1, 2**26, 1, 0, Tout=qint8, **both)
op("UniformRequantize", "highest_level_wraps", qint32([2**31 - 1, 2**31 - 65]), 1, 0, 1, 0, Tout=qint8, **both)
op("UniformDequantize", "large_levels_round", LARGE, 1, 2**26, Tout=f32, **quantized("", qint32), exact=True)
both = quantized("input_", qint8, 0) | quantized("output_", qint8, 1)
op("UniformRequantize", "axes_differ", qint8([[1]]), [1], [0], [1], [0], Tout=qint8, **both, error=True)


def summed(lhs: int = -1, rhs: int = -1, output: int = -1, bound: int | None = None) -> dict[str, Any]:
    return quantized("lhs_", qint32, lhs) | quantized("rhs_", qint32, rhs) | quantized("output_", qint32, output, bound)


matrix, vector = levels(qint32, 2, 3), levels(qint32, 3)
scales = [0.5, 0.3, 0.11], [1, 2, 3], [0.2, 0.4, 0.9], [0, -5, 7]
op("UniformQuantizedAdd", "whole", matrix, vector, 0.5, 1, 0.3, -2, 0.7, 9, **summed())
op("UniformQuantizedAdd", "large_levels_round", LARGE, qint32(1), 1, 0, 1, 0, 1, 0, **summed())
op("UniformQuantizedAdd", "clamps", matrix, qint32(3), 1, 0, 1, 0, 1, 0, **summed(bound=40))
op("UniformQuantizedAdd", "from_axes", matrix, vector, *scales, 0.7, 9, **summed(1, 0))
op("UniformQuantizedAdd", "axes", matrix, matrix, *scales, [0.7, 0.1, 1], [9, 8, 7], **summed(1, 1, 1))
op("UniformQuantizedAdd", "do_not_broadcast", matrix, qint32([1, 2]), 1, 0, 1, 0, 1, 0, **summed(), error=True)

whole = quantized("", qint32)
op("UniformQuantizedClipByValue", "scalars", matrix, qint32(-20), qint32(30), 0.5, 1, **whole)
op("UniformQuantizedClipByValue", "reversed", matrix, qint32(30), qint32(-20), 0.5, 1, **whole)
by_column = quantized("", qint32, 1)
op("UniformQuantizedClipByValue", "axis", matrix, qint32([-9, 0, 9]), qint32([9, 20, 90]), *scales[:2], **by_column)
op("UniformQuantizedClipByValue", "vector_without_axis", matrix, vector, vector, 0.5, 1, **whole, error=True)


def contraction(
    kind: str, name: str, lhs: list[int], rhs: list[int], axes: tuple[int, int] | None = None, **rest: Any
) -> None:
    """The op and its hybrid. `axes` are the feature axes of rhs and the result, if those are quantized along them."""
    rhs_axis, output_axis = axes or (-1, -1)
    count = rhs[rhs_axis]
    weights = (uniform(f32, count, low=0.1, high=1), list(range(count))) if axes else (0.37, 2)
    output = (uniform(f32, count, low=0.1, high=1), list(range(count))) if output_axis >= 0 else (0.9, -4)
    rest |= quantized("rhs_", qint8, rhs_axis)
    filters = levels(qint8, *rhs)
    op(f"UniformQuantized{kind}Hybrid", name, uniform(f32, *lhs), filters, *weights, Tout=f32, **rest, exact=True)
    rest |= quantized("lhs_", qint8) | quantized("output_", qint32, output_axis, 20000)
    op(f"UniformQuantized{kind}", name, levels(qint8, *lhs), filters, 0.6, -3, *weights, *output, Tout=qint32, **rest)


contraction("Dot", "whole", [3, 5], [5, 2])
contraction("Dot", "weights_by_feature", [3, 5], [5, 2], (1, -1))
contraction("Dot", "all_by_feature", [2, 4], [4, 3], (1, 1))
contraction("Dot", "inner_sizes_differ", [2, 4], [3, 3], error=True)
contraction("Dot", "vector", [4], [4, 3], error=True)
contraction("Dot", "weights_by_row", [2, 3], [3, 3], (0, -1), error=True)
one_sided = [[0, 0, 0], [1, 2, 3.3], [-1, -2, -3.3]]
hybrid = {"Tout": f32, **quantized("rhs_", qint8)}
op("UniformQuantizedDotHybrid", "one_sided_rows", one_sided, levels(qint8, 3, 2), 0.5, 1, **hybrid, exact=True)

# A UniformQuantizedConvolutionDimensionNumbersAttr for NHWC and HWIO.
NHWC = b"\x10\x03\x1a\x02\x01\x02\x20\x02\x28\x03\x32\x02\x00\x01\x40\x03\x4a\x02\x01\x02"
image, kernel = [2, 2, 3, 4], [2, 2, 2, 2]
contraction("Convolution", "valid", image, kernel, padding="VALID")
contraction("Convolution", "same_strided", image, kernel, padding="SAME", window_strides=[2, 3])
contraction("Convolution", "explicit", image, kernel, (0, -1), padding="EXPLICIT", explicit_padding=[1, 0, 0, 2])
contraction("Convolution", "dilated", [1, 2, 3, 4], kernel, padding="SAME", lhs_dilation=[2, 1], rhs_dilation=[1, 2])
contraction("Convolution", "feature_groups", image, [4, 1, 2, 2], (0, 1), padding="VALID", feature_group_count=2)
contraction("Convolution", "batch_groups", image, kernel, padding="VALID", batch_group_count=2)
contraction("Convolution", "nhwc", [2, 3, 4, 2], [2, 3, 2, 3], (3, 3), padding="VALID", dimension_numbers=NHWC)
contraction("Convolution", "one_dimension", [1, 2, 5], [2, 2, 3], padding="SAME")
contraction("Convolution", "features_differ", image, [2, 3, 2, 2], padding="VALID", error=True)
contraction("Convolution", "too_few_strides", image, kernel, padding="VALID", window_strides=[1], error=True)
contraction("Convolution", "cut_dimensions", image, kernel, padding="VALID", dimension_numbers=NHWC[:-1], error=True)
