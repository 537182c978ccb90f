"""Compiles MLIR's own dialects with MLIR's own passes, and runs the machine code."""

import functools
import importlib
import sys
from collections.abc import Sequence

from assay.adapters.protocol import Printing
from assay.engines.mlir import engine, tools
from assay.ir.elements import Array

VERSION = tools.version()


@functools.lru_cache(maxsize=8)
def _compiled(text: str) -> engine.Compiled:
    if '"stablehlo.' in text or '"chlo.' in text:
        stablehlo = importlib.import_module("assay.adapters.stablehlo")  # Only now, as jaxlib is slow to load.
        text = stablehlo.run_passes(text, "func.func(chlo-legalize-to-stablehlo),stablehlo-legalize-to-linalg")
    return engine.compile_all([text])[text]


def run(text: str, inputs: Sequence[Array]) -> Printing:
    try:
        done = engine.run(_compiled(text), inputs)
    except tools.Crash as crash:
        sys.exit(str(crash))
    return Printing(done.outcome, done.printed)
