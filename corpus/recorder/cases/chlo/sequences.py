"""CHLO's ops along an axis: scan and ragged_dot."""

from typing import Any

import jax
import numpy as np

from assay.ir import mlir
from assay.ir.elements import Array, f32, i32, i64
from recorder.hlo import derived_op, op, record, region
from recorder.values import ramp, uniform


def scan(name: str, x: Array, axis: int, expect: Any, carry: Any, dialect: str = "chlo", **attributes: Any) -> None:
    """Each step gives carry - x, and carries on 2 * carry + x."""
    start = np.ones(np.delete(x.shape, axis), np.int32)
    t = mlir.type_of(start)
    text = (
        f"""%0 = "stablehlo.subtract"(%b, %a) : ({t}, {t}) -> {t}
    %1 = "stablehlo.add"(%b, %b) : ({t}, {t}) -> {t}
    %2 = "stablehlo.add"(%1, %a) : ({t}, {t}) -> {t}
    "stablehlo.return"(%0, %2) : ({t}, {t}) -> ()""".replace("%0", "%r")
        .replace("%1", "%s")
        .replace("%2", "%t")
    )
    derived_op(
        f"{dialect}.scan",
        name,
        x,
        start,
        regions=[region([t, t], text)],
        result=[x.shape, start.shape],
        dimension=axis,
        operandSegmentSizes="array<i32: 1, 1>",
        resultSegmentSizes="array<i32: 1, 1>",
        how="each step gives carry - x, and carries on 2 * carry + x",
        expect=[i32(expect), i32(carry)],
        **attributes,
    )


scan("forward", i32([1, 2, 3]), 0, [0, 1, 5], 19)
scan("mhlo", i32([1, 2, 3]), 0, [0, 1, 5], 19, dialect="mhlo", scan_dim_size=3)
scan("reverse", i32([1, 2, 3]), 0, [11, 3, -2], 25, is_reverse=True)
scan("columns", i32([[1, 2], [3, 4]]), 1, [[0, 1], [-2, 1]], [8, 14])
scan("no_steps", ramp(i32, 2, 0), 1, [[], []], [1, 1])


def ragged_dot(name: str, lhs: Array, rhs: Array, sizes: Array, dialect: str = "chlo", **axes: list[int]) -> None:
    """XLA's CPU backend does not compile the op, so the values are those of JAX's own expansion of it."""
    lists = {key: axes.get(key, []) for key in ("lhs_batching", "rhs_batching", "lhs_contracting", "rhs_contracting")}
    lhs_batch, rhs_batch, lhs_summed, rhs_summed = lists.values()
    numbers = jax.lax.RaggedDotDimensionNumbers(
        ((lhs_summed, rhs_summed), (lhs_batch, rhs_batch)), axes["ragged"], axes.get("group", [])
    )
    expect = np.asarray(jax.lax.ragged_dot_general(lhs, rhs, sizes, numbers))
    dot: dict[str, Any] = {f"{key}_dimensions": value for key, value in lists.items()}
    if dialect == "mhlo":
        dot = {"dot_dimension_numbers": record("dot", dialect, **dot)}
    own = {"lhs_ragged_dimensions": axes["ragged"], "rhs_group_dimensions": axes.get("group", [])}
    derived_op(
        f"{dialect}.ragged_dot",
        name,
        lhs,
        rhs,
        sizes,
        result=expect.shape,
        ragged_dot_dimension_numbers=record("ragged_dot", dialect, **dot, **own),
        how="the result of jax.lax.ragged_dot_general",
        expect=[expect],
    )


ROWS: dict[str, Any] = {"lhs_contracting": [1], "rhs_contracting": [1], "ragged": [0], "group": [0]}
ragged_dot("rows", uniform(f32, 5, 2), uniform(f32, 3, 2, 2), i32([2, 0, 3]), **ROWS)
ragged_dot("rows_left_over", uniform(i32, 5, 2), uniform(i32, 2, 2, 3), i32([1, 2]), **ROWS)
ragged_dot("rows_run_out", uniform(i32, 3, 2), uniform(i32, 3, 2, 1), i64([2, 4, 1]), **ROWS)
ragged_dot("mhlo", uniform(i32, 3, 2), uniform(i32, 2, 2, 2), i64([1, 2]), "mhlo", **ROWS)
BATCHED: dict[str, Any] = {"lhs_batching": [0], "rhs_batching": [0], "lhs_contracting": [2], "rhs_contracting": [1]}
ragged_dot(
    "rows_of_each_batch",
    uniform(i32, 2, 4, 2),
    uniform(i32, 2, 2, 2, 3),
    i32([[1, 3], [3, 0]]),
    **BATCHED,
    ragged=[1],
    group=[2],
)
ragged_dot("sums", uniform(i32, 2, 2, 5), uniform(i32, 2, 5, 2), i32([2, 0, 2]), **BATCHED, ragged=[2])
ragged_dot(
    "sums_of_each_batch", uniform(i32, 2, 1, 4), uniform(i32, 2, 4, 2), i32([[1, 3], [4, 0]]), **BATCHED, ragged=[2]
)
ragged_dot("batches", uniform(i32, 3, 2, 2), uniform(i32, 3, 2, 2), i32([1, 2]), **BATCHED, ragged=[0])

op("chlo.top_k", "rows", uniform(f32, 2, 5), k=3)
op("chlo.top_k", "ties", i32([1, 3, 3, 1, 3]), k=4)
op("chlo.top_k", "total_order", f32([-0.0, np.nan, 0.0, np.inf, -np.nan]), k=5, signed_zeros=True)
op("chlo.top_k", "none", ramp(f32, 2, 3), k=0)
