"""cholesky, triangular_solve and fft."""

from itertools import product

import numpy as np

from assay.ir.elements import c64, c128, f32, f64
from recorder.hlo import derived_op, op
from recorder.values import uniform

# The triangles differ, which shows the one that is read.
derived_op(
    "cholesky",
    "lower",
    f32([[4, 99], [2, 10]]),
    lower=True,
    how="[[2, 0], [1, 3]] times its transpose has this lower triangle",
    expect=[f32([[2, 0], [1, 3]])],
)
derived_op(
    "cholesky",
    "upper_complex",
    c64([[[4, 2j], [99, 10]]]),
    lower=False,
    how="the adjoint of [[2, i], [0, 3]] times itself has this upper triangle",
    expect=[c64([[[2, 1j], [0, 3]]])],
)

for left, lower, transpose in product((True, False), (True, False), ("NO_TRANSPOSE", "TRANSPOSE", "ADJOINT")):
    op(
        "triangular_solve",
        f"{'left' if left else 'right'}_{'lower' if lower else 'upper'}_{transpose.lower()}",
        c64(uniform(c64, 2, 2) + 8 * np.eye(2)),
        uniform(c64, *((2, 1) if left else (1, 2))),
        left_side=left,
        lower=lower,
        unit_diagonal=False,
        transpose_a=transpose,
    )
op(
    "triangular_solve",
    "batched_unit_diagonal",
    uniform(f64, 2, 3, 3),
    uniform(f64, 2, 3, 2),
    left_side=True,
    lower=True,
    unit_diagonal=True,
    transpose_a="NO_TRANSPOSE",
)

for kind in ("FFT", "IFFT"):
    op("fft", kind.lower(), uniform(c64, 2, 5), fft_type=kind, fft_length=[5], atol=1e-5)
    op("fft", f"{kind.lower()}_rank_3", uniform(c128, 2, 3, 2), fft_type=kind, fft_length=[2, 3, 2], atol=1e-13)
for length in (4, 5):
    op("fft", f"rfft_{length}", uniform(f32, 2, length), fft_type="RFFT", fft_length=[2, length], atol=1e-5)
    op("fft", f"irfft_{length}", uniform(c64, 2, 3), fft_type="IRFFT", fft_length=[2, length], atol=1e-5)
op("fft", "empty", uniform(f32, 0, 4), fft_type="RFFT", fft_length=[4])
