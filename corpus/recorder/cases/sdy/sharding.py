"""JAX programs on a mesh of six devices."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import jax
import numpy as np
from jax import P, lax
from jax.experimental.shard_alike import shard_alike

from assay.engines.hlo import engine
from assay.ir.elements import Array, f32, i32
from recorder.case import Case, define
from recorder.values import ramp

MESH = jax.sharding.Mesh(np.array(jax.devices()).reshape(2, 3), ("x", "y"))
MATRIX = ramp(i32, 6, 6)


def recorded(function: Callable[..., Any], *inputs: Array) -> Case:
    jitted = jax.jit(function, in_shardings=jax.NamedSharding(MESH, P()))
    text = engine.functions(engine.parse(jitted.lower(*inputs).as_text()))
    results = [np.asarray(result) for result in jax.tree.leaves(jitted(*inputs))]
    return Case(text, inputs, results, engine.XLA)


def sharded(op: str, name: str, function: Callable[..., Any], *inputs: Array) -> None:
    define(op, name, lambda: recorded(function, *inputs), {})


def manual(name: str, body: Callable[..., Any], inputs: Any, outputs: Any, *values: Array, **options: Any) -> None:
    function = jax.shard_map(body, mesh=MESH, in_specs=inputs, out_specs=outputs, **options)
    sharded("manual_computation", name, function, *values)


def constrained(x: Any) -> Any:
    return lax.with_sharding_constraint(x * 2, jax.NamedSharding(MESH, P("y", P.UNCONSTRAINED))) + 1


def resharded() -> Case:
    """Shardy's propagation puts this op in the place of the constraint."""
    case = recorded(constrained, MATRIX)
    return replace(case, text=case.text.replace("sdy.sharding_constraint", "sdy.reshard"))


sharded("sharding_constraint", "open_dimension", constrained, MATRIX)
define("reshard", "open_dimension", resharded, {})
sharded("sharding_group", "pair", lambda a, b: shard_alike(a + b, b), MATRIX, -2 * MATRIX)

manual(
    "device_numbers", lambda a: a * 0 + 10 * lax.axis_index("x") + lax.axis_index("y"), P("y", "x"), P("x", "y"), MATRIX
)
manual("two_axes_on_one", lambda a: a, P(("y", "x")), P(("x", "y")), MATRIX)
manual("sum_and_replicated", lambda a, b: (lax.psum(a, "y"), b), (P("x", "y"), P()), (P("x"), P()), MATRIX, f32(0.5))
manual("gather", lambda a: lax.all_gather(a, "y", axis=1, tiled=True), P("y"), P("y"), MATRIX)
manual("scatter", lambda a: lax.psum_scatter(a, "x", scatter_dimension=1, tiled=True), P("x"), P(None, "x"), MATRIX)
manual("permute", lambda a: lax.ppermute(a, "y", [(0, 1), (1, 2)]), P("x", "y"), P("x", "y"), MATRIX)
manual("all_to_all", lambda a: lax.all_to_all(a, "y", 1, 0, tiled=True), P("y"), P("y"), MATRIX)
manual("one_manual_axis", lambda a: lax.psum(a, "y") + a, P("y"), P("y"), MATRIX, axis_names={"y"})
manual(
    "in_a_loop",
    lambda a: lax.fori_loop(0, 2, lambda _, b: b + lax.ppermute(b, "x", [(0, 1), (1, 0)]) * a, a),
    P("x"),
    P("x"),
    MATRIX,
)
