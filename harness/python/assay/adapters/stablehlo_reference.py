"""Runs StableHLO in its own interpreter, which ends the process on an op that it lacks, so each run is forked."""

import ctypes
import os
import pickle
import re
import signal
import sys
import tempfile
from collections.abc import Sequence

from assay.adapters import stablehlo
from assay.adapters.protocol import Outcome
from assay.engines.hlo import engine
from assay.errors import Refusal
from assay.ir.elements import Array

VERSION = engine.INTERPRETER

_LACKS = re.compile(r"[^\n]*(?:unsupported|not supported|not implemented|unimplemented)[^\n]*", re.IGNORECASE)
_PR_SET_PDEATHSIG = 1


def _interpret(text: str, inputs: Sequence[Array]) -> Outcome:
    try:
        text, arrays = stablehlo.prepared(text, inputs)
        if "complex<" in str(engine.parse(text).body.operations[0].type):
            raise Refusal("jaxlib cannot hand complex numbers to or from the interpreter")
        if "chlo." in text:
            text = stablehlo.run_passes(text, "func.func(chlo-legalize-to-stablehlo),canonicalize")
        static = stablehlo.with_static_shapes(text)
        return static if isinstance(static, Exception) else engine.run_interpreter(static, arrays)
    except (Refusal, ValueError) as error:
        return Refusal(str(error))


def run(text: str, inputs: Sequence[Array]) -> Outcome:
    with tempfile.TemporaryFile() as result, tempfile.TemporaryFile() as log:
        if (child := os.fork()) == 0:
            try:
                ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
                os.dup2(log.fileno(), 2)
                pickle.dump(_interpret(text, inputs), result)
                result.flush()
                os._exit(0)
            except Exception as error:
                print(repr(error), file=sys.stderr, flush=True)
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        result.seek(0)
        log.seek(0)
        words = log.read().decode(errors="replace")
        if status and (lack := _LACKS.search(words)):
            raise Refusal(lack[0])
        if status:
            sys.exit(f"the interpreter ended with {status}: {words}")
        outcome: Outcome = pickle.load(result)
    if isinstance(outcome, Refusal):
        raise outcome
    return outcome
