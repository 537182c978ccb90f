"""Banded systems, least squares, and functions of matrices."""

import numpy as np

from assay.ir.elements import bf16, c64, c128, f32, f64, i32
from recorder.tf import op
from recorder.values import uniform

for t, tolerance in ((f32, 2e-4), (f64, 1e-11), (c64, 2e-4), (c128, 1e-11)):
    close = {"rtol": tolerance, "atol": tolerance}
    op("TridiagonalMatMul", f"{t}", *(uniform(t, 2, 1, 3) for _ in range(3)), uniform(t, 2, 3, 2), **close)
    for name, options in (
        ("", {}),
        ("_unpivoted", {"partial_pivoting": False}),
        ("_perturbed", {"perturb_singular": True}),
    ):
        op("TridiagonalSolve", f"{t}{name}", uniform(t, 2, 3, 4), uniform(t, 2, 4, 2), **options, **close)
    for lower in (False, True):
        for adjoint in (False, True):
            bands, name = uniform(t, 3, 4, low=1), f"{t}_lower_{lower}_adjoint_{adjoint}"
            op("BandedTriangularSolve", name, bands, uniform(t, 2, 4, 1), lower=lower, adjoint=adjoint, **close)
    for name, rows in (("tall", 4), ("wide", 2)):
        for fast in (False, True):
            a, b = uniform(t, 2, rows, 3), uniform(t, 2, rows, 2)
            op("MatrixSolveLs", f"{t}_{name}_fast_{fast}", a, b, 0.5, fast=fast, **close)
    positive = t(uniform(t, 2, 3, 3, low=-1, high=1) + 3 * np.eye(3))
    op("MatrixSquareRoot", f"{t}", positive, **close)
    if t in (c64, c128):
        op("MatrixLogarithm", f"{t}", uniform(t, 2, 3, 3), **close)
    op("Eig", f"triangular_{t}", t([[1, 2], [0, 3]]), Tout=c64 if t in (f32, c64) else c128, **close)

SINGULAR = f32([[3, 0], [1, 3], [0, 1]])
op("TridiagonalSolve", "singular", SINGULAR, f32([[1], [4]]))
op("TridiagonalSolve", "singular_perturbed", SINGULAR, f32([[1], [4]]), perturb_singular=True)
op("TridiagonalSolve", "one_row", f32([[9], [2], [9]]), f32([[1, 3]]))
op("TridiagonalSolve", "two_diagonals", uniform(f32, 2, 3), uniform(f32, 3, 1), error=True)
op("BandedTriangularSolve", "singular", f32([[1, 0], [0, 1]]), f32([[1], [2]]), error=True)
op("BandedTriangularSolve", "spare_bands", uniform(f32, 3, 2), uniform(f32, 2, 1))
op("MatrixSolveLs", "rank_one", f64([[1, 2], [2, 4], [3, 6]]), f64([[1], [0], [2]]), 0, fast=False, atol=1e-12)
op("MatrixSolveLs", "rank_deficient", f64([[1, 0], [2, 0]]), f64([[1], [0]]), 0, error=True)
op("MatrixLogarithm", "defective", c128([[2, 1], [0, 2]]), atol=1e-12)
op("MatrixLogarithm", "not_square", uniform(c64, 2, 3), error=True)
op("Eig", "rotation", f64([[0, -1], [1, 0]]), Tout=c128, compute_v=False)

for t in (bf16, f32, f64):
    op("IsotonicRegression", f"{t}", uniform(t, 3, 6), output_dtype=t)
op("IsotonicRegression", "ties", i32([3, 3, 1, 2, 1, 1, 0, 2]), output_dtype=f64)
