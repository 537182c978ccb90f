from assay.ir.elements import Array, f16, f32, i1, i4, i8, i16, i32, string, ui8
from recorder.cases.tfl._quantized import anything, weights
from recorder.tfl import const, op, quantized, sparse
from recorder.values import ramp, uniform

for t in (f32, i32, ui8, i1, string):
    op("pseudo_const", f"{t}", const(ramp(t, 4)), [3, 0], builtin="gather")
for t in (i8, ui8, i16):
    op("pseudo_qconst", f"{t}", const(quantized(anything(t, 6), 0.25)), result=f32, builtin="dequantize")
op("pseudo_qconst", "i4", weights(i4, 5), result=f32, builtin="dequantize")
op("no_value", "bias", uniform(f32, 1, 2), const(uniform(f32, 2, 2)), None, builtin="fully_connected")


def holes(values: Array) -> Array:
    """The values with some blocks and some single elements set to zero."""
    values[..., :2, 4:] = 0
    values[..., 2, :] = 0
    values[..., 3, :2] = 0
    return values


op("densify", "rows", sparse(holes(ramp(f32, 4, 8))))
op("pseudo_sparse_const", "rank_4", sparse(holes(ramp(f32, 2, 1, 4, 8))), builtin="densify")
op("pseudo_sparse_const", "row_blocks", sparse(holes(ramp(f32, 4, 8)), [1, 4]), builtin="densify")
op("pseudo_sparse_const", "square_blocks", sparse(holes(ramp(f16, 4, 8)), [2, 2]), builtin="densify")
op(
    "pseudo_sparse_const",
    "as_weights",
    uniform(f32, 2, 8),
    sparse(holes(uniform(f32, 4, 8))),
    None,
    builtin="fully_connected",
    atol=1e-5,
)
op(
    "pseudo_sparse_const",
    "after_a_long_constant",
    const(-ramp(f32, 4, 8)),
    sparse(ramp(f32, 4, 8)),
    None,
    builtin="fully_connected",
)
op("pseudo_sparse_qconst", "blocks", sparse(quantized(holes(ramp(i8, 4, 8)), 0.5), [1, 4]), builtin="densify")
