"""Decompositions, determinants and linear systems."""

import math
from typing import Any

import numpy as np
import tensorflow as tf

from assay.ir.elements import COMPLEX, Array, Element, f16, f32, f64, i64
from recorder.tf import op, program
from recorder.values import uniform

SINGULAR = f32([[1, 2], [2, 4]])
OBLONG = f32([[1, 2, 3], [4, 5, 6]])
EMPTY = uniform(f32, 2, 0, 0)


def close(element: Element) -> dict[str, Any]:
    """The engine computes in the element type, so its error is some tens of roundings."""
    return {"rtol": 100 * float(element.limits.eps), "atol": 100 * float(element.limits.eps)}


def invertible(element: Element, *shape: int) -> Array:
    """Well conditioned, with the large elements off the diagonal so that rows must be swapped."""
    return element(uniform(element, *shape, low=-1, high=1) + 4 * np.roll(np.eye(shape[-1]), 1, axis=0))


def definite(element: Element, *shape: int) -> Array:
    """The lower triangle stands for a positive definite matrix; the upper one is not to be read."""
    return element(uniform(element, *shape, low=-1, high=1) * (1 - np.eye(shape[-1])) + 5 * np.eye(shape[-1]))


def rebuilt_from_svd(x: Any) -> Any:
    s, u, v = tf.raw_ops.Svd(input=x)
    return s, tf.matmul(u * s[..., None, :], v, adjoint_b=True)


def full_svd_is_unitary(x: Any) -> Any:
    s, u, v = tf.raw_ops.Svd(input=x, full_matrices=True)
    return s, tf.matmul(u, u, adjoint_b=True), tf.matmul(v, v, adjoint_b=True)


def singular_values(x: Any) -> Any:
    return tf.raw_ops.Svd(input=x, compute_uv=False).s


def rebuilt_from_eigenvectors(x: Any) -> Any:
    e, v = tf.raw_ops.SelfAdjointEigV2(input=x)
    return e, tf.matmul(v * e[..., None, :], v, adjoint_b=True)


def eigenvalues(x: Any) -> Any:
    return tf.raw_ops.SelfAdjointEigV2(input=x, compute_v=False).e


for t in (f32, f64, *COMPLEX):
    op("Cholesky", f"batch_{t}", definite(t, 2, 3, 3), **close(t))
    op("MatrixDeterminant", f"batch_{t}", invertible(t, 2, 4, 4), **close(t))
    op("LogMatrixDeterminant", f"batch_{t}", invertible(t, 2, 4, 4), **close(t))
    op("Lu", f"batch_{t}", invertible(t, 2, 3, 3), **close(t))
    for adjoint in (False, True):
        name = f"{'adjoint' if adjoint else 'plain'}_{t}"
        op("MatrixInverse", name, invertible(t, 3, 3), adjoint=adjoint, **close(t))
        op("MatrixSolve", name, invertible(t, 2, 3, 3), uniform(t, 2, 3, 1), adjoint=adjoint, **close(t))
        for side in ("lower", "upper"):
            operands = definite(t, 3, 3), uniform(t, 3, 2)
            op("MatrixTriangularSolve", f"{side}_{name}", *operands, lower=side == "lower", adjoint=adjoint, **close(t))
    for name, shape in {"tall": (4, 2), "wide": (2, 2, 3)}.items():
        op("Qr", f"{name}_{t}", uniform(t, *shape), **close(t))
        program("Svd", f"{name}_{t}", rebuilt_from_svd, uniform(t, *shape), **close(t))
    op("Qr", f"full_{t}", uniform(t, 3, 2), full_matrices=True, **close(t))
    program("SelfAdjointEigV2", f"batch_{t}", rebuilt_from_eigenvectors, definite(t, 2, 3, 3), **close(t))

for name in ("Cholesky", "MatrixDeterminant", "LogMatrixDeterminant", "MatrixInverse", "Lu"):
    op(name, "empty", EMPTY)
    op(name, "oblong", OBLONG, error=True)
    op(name, "vector", f32([1]), error=True)
op("Cholesky", "indefinite", f32([[[1, 0], [2, 1]], [[4, 0], [2, 5]]]))
op("MatrixDeterminant", "singular", SINGULAR)
op("MatrixDeterminant", "nan", f32([[math.nan, 1], [1, 1]]))
op("LogMatrixDeterminant", "singular", SINGULAR)
op("LogMatrixDeterminant", "past_the_range", f32([[0, 1e30], [1e30, 0]]))
op("LogMatrixDeterminant", "infinite", f32([[math.inf, 0], [0, -1]]))
op("MatrixInverse", "nan", f32([[math.nan, 1], [1, 1]]), error=True)
op("SelfAdjointEigV2", "nan", f32([[math.nan, 1], [1, 1]]), error=True)
program("Svd", "nan", singular_values, f32([[math.nan, 1], [1, 1]]))
op("Lu", "i64_permutation", invertible(f32, 3, 3), output_idx_type=i64, **close(f32))
op("Lu", "singular", SINGULAR, error=True)
op("MatrixInverse", "f16", invertible(f16, 2, 2), atol=2e-3)
op("MatrixInverse", "singular", SINGULAR, error=True)
op("MatrixSolve", "no_columns", SINGULAR, uniform(f32, 2, 0))
op("MatrixSolve", "singular", SINGULAR, SINGULAR, error=True)
op("MatrixSolve", "rows_differ", invertible(f32, 3, 3), OBLONG, error=True)
op("MatrixSolve", "does_not_broadcast", invertible(f32, 2, 2), uniform(f32, 2, 2, 1), error=True)
op("MatrixTriangularSolve", "broadcast", definite(f32, 2, 1, 2, 2), uniform(f32, 2, 2, 1), **close(f32))
op("MatrixTriangularSolve", "zero_on_diagonal", f32([[1, 0], [1, 0]]), f32([[1], [2]]))
op("MatrixTriangularSolve", "rows_differ", definite(f32, 3, 3), OBLONG, error=True)
op("Qr", "triangular", f32([[2, 1], [0, -3]]))
op("Qr", "zero_column", f32([[0, 1], [0, 2], [0, 2]]), **close(f32))
op("Qr", "empty", uniform(f32, 3, 0))
op("Qr", "vector", f32([1]), error=True)
program("Svd", "full", full_svd_is_unitary, OBLONG, **close(f32))
program("Svd", "values", singular_values, uniform(f32, 2, 3, 3), **close(f32))
program("Svd", "rank_one", singular_values, SINGULAR, **close(f32))
op("Svd", "empty", uniform(f32, 0, 2), full_matrices=True)
op("Svd", "vector", f32([1]), error=True)
program("SelfAdjointEigV2", "values", eigenvalues, uniform(f32, 4, 4), **close(f32))
op("SelfAdjointEigV2", "empty", EMPTY)
op("SelfAdjointEigV2", "oblong", OBLONG, error=True)
