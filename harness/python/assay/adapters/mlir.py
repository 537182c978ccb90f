"""Compiles MLIR's own dialects with MLIR's own passes, and runs the machine code."""

import functools
import importlib
from collections.abc import Sequence

from assay.adapters import scripts
from assay.adapters.protocol import Death, Printing
from assay.engines.mlir import engine, lowering, printing, tools
from assay.ir.elements import Array

VERSION = tools.version()


def _without_stablehlo(text: str) -> str:
    if '"stablehlo.' not in text and '"chlo.' not in text:
        return text
    stablehlo = importlib.import_module("assay.adapters.stablehlo")  # Only now, as jaxlib is slow to load.
    return str(stablehlo.run_passes(text, "func.func(chlo-legalize-to-stablehlo),stablehlo-legalize-to-linalg"))


@functools.lru_cache(maxsize=8)
def _compiled(text: str) -> engine.Compiled:
    text = _without_stablehlo(text)
    return engine.compile_all([text])[text]


def run(text: str, inputs: Sequence[Array]) -> Printing:
    try:
        done = engine.run(_compiled(text), inputs)
    except tools.Crash as crash:
        raise Death(f"crashed: {crash}") from None
    return Printing(done.outcome, done.printed)


def script(text: str, inputs: Sequence[Array]) -> str:
    program = printing.with_printer(_without_stablehlo(text), inputs)
    pipeline = lowering.pipeline(program, "", "{transforms}")
    transforms = f"transforms.write({scripts.text(lowering.TRANSFORMS)})\ntransforms.flush()\n" * (
        "{transforms}" in pipeline
    )
    return f"""import subprocess
import tempfile

program = {scripts.text(program)}
transforms = tempfile.NamedTemporaryFile("w")
{transforms}pipeline = {pipeline!r}.replace("{{transforms}}", transforms.name)
tools = "{tools.HOME}/bin"
lowered = subprocess.check_output([f"{{tools}}/mlir-opt", f"--pass-pipeline={{pipeline}}"], input=program.encode())
libraries = "--shared-libs={",".join(engine.LIBRARIES)}"
runner = [f"{{tools}}/mlir-runner", "-e", "{printing.ENTRY}", "--entry-point-result=void", libraries]
subprocess.run(runner, input=lowered, check=True)
"""
