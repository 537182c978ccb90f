"""Compiles and runs StableHLO, MHLO and CHLO on XLA's CPU backend, as `jax.jit` does."""

from collections.abc import Sequence

from jax._src.lib import lapack

from assay.adapters import stablehlo
from assay.adapters.protocol import Outcome
from assay.engines.hlo import engine
from assay.ir.elements import Array

VERSION = engine.XLA

lapack._lapack.initialize()


def run(text: str, inputs: Sequence[Array]) -> Outcome:
    text, arrays = stablehlo.prepared(text, inputs)
    static = stablehlo.with_static_shapes(text)
    if isinstance(static, Exception):
        return static
    return (engine.run_xla_sharded if "sdy.mesh" in static else engine.run_xla)(static, arrays)
