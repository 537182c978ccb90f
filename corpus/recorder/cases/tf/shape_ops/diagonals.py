"""Ops that read, write or keep the diagonals of matrices."""

from assay.ir.elements import bf16, c64, c128, f16, f32, f64, i1, i32, i64, ui8
from recorder.tf import op
from recorder.values import ramp

WIDE = ramp(i32, 2, 3, 4)

for t in (i1, ui8, bf16, f32, i64, c128):
    op("MatrixDiag", f"{t}", ramp(t, 2, 2))
    op("MatrixDiagPart", f"{t}", ramp(t, 3, 2))
    op("MatrixSetDiag", f"{t}", ramp(t, 2, 3), ramp(t, 2, start=10))
    op("MatrixBandPart", f"{t}", ramp(t, 3, 3), i32(0), i32(1))
for t in (i32, f16, f64, c64):
    op("Diag", f"{t}", ramp(t, 2))
    op("DiagPart", f"{t}", ramp(t, 2, 2))
op("Diag", "matrix", ramp(i32, 2, 2))
op("Diag", "scalar", 1, error=True)
op("DiagPart", "rank_4", ramp(i32, 2, 3, 2, 3))
op("DiagPart", "not_square", ramp(i32, 2, 3), error=True)
op("DiagPart", "odd_rank", ramp(i32, 2, 2, 2), error=True)
op("MatrixDiag", "empty", ramp(i32, 2, 0))
op("MatrixDiag", "scalar", 1, error=True)
op("MatrixDiagPart", "vector", [1], error=True)
op("MatrixSetDiag", "wrong_length", WIDE, ramp(i32, 2, 4), error=True)
op("MatrixSetDiag", "wrong_batch", WIDE, ramp(i32, 1, 3), error=True)

# The diagonals of each band of WIDE, and the shape that one matrix's are packed in.
BANDS = {"above": (2, (2,)), "below": ([-1], (2,)), "around": ([-2, 2], (5, 3)), "upper": ([1, 3], (3, 3))}
ALIGNED: list[tuple[str, str, dict[str, str]]] = [("V2", "", {}), ("V3", "", {})]
ALIGNED += [("V3", f"_{align}", {"align": align}) for align in ("LEFT_LEFT", "LEFT_RIGHT", "RIGHT_RIGHT")]
for version, suffix, align in ALIGNED:
    for label, (k, shape) in BANDS.items():
        if suffix and label != "around":
            continue
        packed = ramp(i32, 2, *shape, start=50)
        op(f"MatrixDiag{version}", label + suffix, packed, k, 3, 4, -1, **align)
        op(f"MatrixDiagPart{version}", label + suffix, WIDE, k, -1, **align)
        op(f"MatrixSetDiag{version}", label + suffix, WIDE, packed, k, **align)
op("MatrixDiagV3", "infers_a_square", [1, 2], 1, -1, -1, 0)
op("MatrixDiagV3", "infers_rows", [1, 2], -1, -1, 4, 0)
op("MatrixDiagV3", "infers_columns", [1, 2], 1, 4, -1, 0)
op("MatrixDiagV3", "too_small", [1, 2], 1, 2, 2, 0, error=True)
op("MatrixDiagV3", "too_large", [1, 2], 0, 3, 3, 0, error=True)
op("MatrixDiagV3", "wrong_count", ramp(i32, 2, 2), [-1, 1], -1, -1, 0, error=True)
op("MatrixDiagPartV3", "empty", ramp(i32, 0, 3), 0, 0)
op("MatrixDiagPartV3", "padding_in_a_vector", WIDE, [0, 2], [-1])
op("MatrixDiagPartV3", "no_such_diagonal", WIDE, 4, 0, error=True)
op("MatrixDiagPartV3", "crossed", WIDE, [1, 0], 0, error=True)
op("MatrixDiagPartV3", "three_indices", WIDE, [0, 1, 2], 0, error=True)
op("MatrixSetDiagV3", "no_such_diagonal", WIDE, ramp(i32, 2, 0), -3, error=True)

for label, (below, above) in {"lower": (-1, 0), "upper": (0, -1), "all": (3, 4), "narrow": (1, 0)}.items():
    op("MatrixBandPart", label, WIDE, i64(below), i64(above))
op("MatrixBandPart", "tall", ramp(i32, 4, 2), i64(1), i64(0))
op("MatrixBandPart", "too_wide", WIDE, i64(4), i64(0), error=True)
op("MatrixBandPart", "vector", [1], i64(0), i64(0), error=True)
