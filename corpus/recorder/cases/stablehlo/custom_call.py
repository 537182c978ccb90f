"""The targets of custom_call."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.lax import linalg

from assay.ir.elements import c64, f32, f64, i64, ui32
from recorder.hlo import derived_op, op, program
from recorder.values import ramp, uniform


def case(name: str, function: Callable[..., Any], *inputs: Any, **options: Any) -> None:
    program("custom_call", name, function, *inputs, **options)


def svd_product(x: Any) -> Any:
    """The signs of singular vectors are free, but this is not."""
    u, values, vh = linalg.svd(x, full_matrices=False)
    return values, (u * values) @ vh


def eigen_product(x: Any, lower: bool) -> Any:
    vectors, values = linalg.eigh(x, lower=lower, symmetrize_input=False)
    return values, (vectors * values) @ vectors.conj().T


def left_eigen_residual(x: Any) -> Any:
    values, vectors = linalg.eig(x, compute_right_eigenvectors=False)
    rows = vectors.conj().T
    return rows @ x - values[:, None] * rows, jnp.abs(vectors**2).sum(0)


def eigen_residual(x: Any) -> Any:
    values, vectors = linalg.eig(x, compute_left_eigenvectors=False)
    return jnp.sort(values.real), jnp.sort(values.imag), x @ vectors - vectors * values, jnp.abs(vectors**2).sum(0)


def schur_product(x: Any) -> Any:
    form, vectors = linalg.schur(x)
    return jnp.tril(form, -2), vectors @ form @ vectors.conj().T


MHLO_OP: dict[str, Any] = {"mhlo.attributes": "{}", "mhlo.version": 1}
TOP_TWO: dict[str, Any] = MHLO_OP | {"mhlo.attributes": "{k = 2 : i64, largest = true}"}
REPLICATED: dict[str, Any] = {"mhlo.sharding": '"{replicated}"'}

for name in ("erf", "tan"):
    op("custom_call", name, f32([-1, 0.5]), call_target_name=f'"mhlo.{name}"', **MHLO_OP)
op(
    "custom_call",
    "topk",
    f32([1, 3, 3, 2]),
    call_target_name='"mhlo.topk"',
    result=["tensor<2xf32>", "tensor<2xi32>"],
    **TOP_TWO,
)
op("custom_call", "sharding", f32([1, 2]), call_target_name='"Sharding"', **REPLICATED)
derived_op(
    "custom_call",
    "sharding_with_shape_operand",
    f32([1, 2]),
    [2],
    call_target_name='"Sharding"',
    indices_of_shape_operands=i64([1]),
    result="tensor<?xf32>",
    how="the second operand only gives the shape of the result",
    expect=[f32([1, 2])],
    **REPLICATED,
)
derived_op(
    "custom_call",
    "check_eq",
    f32([1]),
    f32([1.00001]),
    call_target_name='"check.eq"',
    result="tensor<i1>",
    how="they differ by less than 0.0001",
    expect=[True],
)
case("approximate_top_k", lambda x: lax.approx_min_k(x, 2, reduction_dimension=0), uniform(f32, 4, 2))

case("shape_assertion_holds", jnp.add, ramp(f32, 2), ramp(f32, 2), shapes=["n", "n"])
case("shape_assertion_fails", jnp.add, ramp(f32, 2), ramp(f32, 3), shapes=["n", "n"], error=True)
case("dynamic_reduce_window", jnp.cumsum, ramp(f32, 4), shapes=["n"])
case("dynamic_top_k", lambda x: lax.top_k(x, x.shape[0] - 1), f32([1, 3, 3, 2]), shapes=["n"])
case("dynamic_approximate_top_k", lambda x: lax.approx_max_k(x, x.shape[0] - 1), f32([1, 4, 3, 2]), shapes=["n + 1"])
case("dynamic_rng", lambda key, x: lax.rng_bit_generator(key, x.shape), ramp(ui32, 4), ramp(f32, 3), shapes=["4", "n"])
case("dynamic_lu", linalg.lu, uniform(f32, 2, 2, 2), shapes=["n, 2, 2"], atol=1e-5)

for t, atol in ((f64, 1e-12), (c64, 2e-5)):
    square, tall = uniform(t, 3, 3), uniform(t, 4, 3)
    lapack = partial(case, atol=atol)
    lapack(f"potrf_{t}", linalg.cholesky, t([square @ square.conj().T + np.eye(3), -np.eye(3)]))
    lapack(f"getrf_{t}", linalg.lu, tall)
    lapack(f"trsm_{t}", jnp.linalg.solve, t(square + 6 * np.eye(3)), uniform(t, 3, 2))
    lapack(f"geqrf_{t}", linalg.qr, tall)
    lapack(f"geqp3_{t}", partial(linalg.qr, pivoting=True), tall.T)
    for left in (True, False):
        multiply = partial(linalg.ormqr, left=left, transpose=left)
        lapack(f"ormqr_left_{left}_{t}".lower(), multiply, square / 4, uniform(t, 3, low=0, high=1), uniform(t, 3, 3))
    lapack(f"gehrd_{t}", linalg.hessenberg, square)
    lapack(f"gtsv_{t}", linalg.tridiagonal_solve, t([0, 5, 1]), t([1, 2, 3]), t([2, 1, 0]), uniform(t, 3, 2))
    lapack(f"gesdd_{t}", svd_product, tall)
    lapack(f"geev_{t}", eigen_residual, t(square + 6 * np.eye(3, k=1) - 6 * np.eye(3, k=-1)))
    lapack(f"geev_left_{t}", left_eigen_residual, t(square + 6 * np.eye(3, k=1) - 6 * np.eye(3, k=-1)))
    lapack(f"gees_{t}", schur_product, square)
    lapack(f"gesdd_values_{t}", partial(linalg.svd, compute_uv=False), tall.T)
    for lower in (True, False):
        lapack(f"sytrd_lower_{lower}_{t}".lower(), partial(linalg.tridiagonal, lower=lower), square)
        lapack(f"syevd_lower_{lower}_{t}".lower(), partial(eigen_product, lower=lower), square)
PERTURBED = partial(linalg.tridiagonal_solve, perturb_singular=True)
case("tridiagonal_perturbed", PERTURBED, f32([0, 5, 1]), f32([1, 2, 3]), f32([2, 1, 0]), f32([[1], [2], [4]]))
case("tridiagonal_singular", PERTURBED, f64([0, 2]), f64([1, 4]), f64([2, 0]), f64([[1], [3]]))
case("getrf_singular", linalg.lu, f32([[1, 2], [2, 4]]))
