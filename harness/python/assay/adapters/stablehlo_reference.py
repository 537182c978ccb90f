"""Runs StableHLO in its own interpreter, which ends the process on an op that it lacks, so each run is forked."""

import re
from collections.abc import Sequence

from assay.adapters import forked, scripts, stablehlo
from assay.adapters.protocol import Death, Outcome
from assay.engines.hlo import engine
from assay.errors import Refusal
from assay.ir import mlir
from assay.ir.elements import Array

VERSION = engine.INTERPRETER

_LACKS = re.compile(r"[^\n]*(?:unsupported|not supported|not implemented|unimplemented)[^\n]*", re.IGNORECASE)


def _prepared(text: str, inputs: Sequence[Array]) -> tuple[str, list[Array]]:
    text, arrays = stablehlo.prepared(text, inputs)
    if "complex<" in str(engine.parse(text).body.operations[0].type):
        raise Refusal("jaxlib cannot hand complex numbers to or from the interpreter")
    if "chlo." in text:
        text = stablehlo.run_passes(text, "func.func(chlo-legalize-to-stablehlo),canonicalize")
    return text, arrays


def _interpret(text: str, inputs: Sequence[Array]) -> Outcome:
    try:
        text, arrays = _prepared(text, inputs)
        static = stablehlo.with_static_shapes(text)
        return static if isinstance(static, Exception) else engine.run_interpreter(static, arrays)
    except (Refusal, ValueError) as error:
        return Refusal(str(error))


def run(text: str, inputs: Sequence[Array]) -> Outcome:
    try:
        return forked.outcome(lambda: _interpret(text, inputs))
    except Death as death:
        if lack := _LACKS.search(str(death)):
            raise Refusal(lack[0]) from None
        raise


def script(text: str, inputs: Sequence[Array]) -> str:
    run(text, inputs)  # Only a run tells whether the interpreter has each op.
    text, arrays = _prepared(text, inputs)
    return f"""from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

program = {scripts.text(stablehlo.static_text(text))}
inputs = {[mlir.dense(array) for array in arrays]!r}
with make_ir_context(), ir.Location.unknown():
    for result in stablehlo.eval_module(ir.Module.parse(program), [ir.Attribute.parse(each) for each in inputs]):
        print(result)
"""
