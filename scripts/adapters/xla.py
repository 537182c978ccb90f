"""Compiles and runs StableHLO, MHLO and CHLO on XLA's CPU backend, as `jax.jit` does."""

import re
from collections.abc import Sequence

from jax._src.lib import lapack

from adapters import stablehlo
from adapters.protocol import Outcome, Refusal
from recorder.elements import Array
from recorder.hlo import engine

VERSION = engine.XLA

lapack._lapack.initialize()


def run(text: str, inputs: Sequence[Array]) -> Outcome:
    text, arrays = stablehlo.prepared(text, inputs)
    static = stablehlo.with_static_shapes(text)
    if isinstance(static, Exception):
        return static
    outcome = engine.run_xla(static, arrays)
    if isinstance(outcome, Exception) and re.match("UNIMPLEMENTED|NOT_FOUND", str(outcome)):
        raise Refusal(str(outcome))
    return outcome
