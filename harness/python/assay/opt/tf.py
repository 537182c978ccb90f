"""Runs passes through the one call that the TensorFlow package has for it.

That call prints in one way only, and drops errors unless a pass fails. So each pipeline ends with a pass that writes
the module to a file, which takes printing flags, and then with one that always fails. Warnings and remarks go to
TensorFlow's log, and are read back from there.
"""

import os
import re
import tempfile

os.environ["TF_CPP_VMODULE"] = "error_util=1"
os.environ["TF_CPP_MIN_LOG_LEVEL"] = "0"

import tensorflow as tf
from tensorflow.python import pywrap_mlir

from assay.opt import UnableError, tf_passes
from assay.opt.client import private_folder
from assay.opt.diagnostics import Diagnostic
from assay.opt.driver import Rewritten
from assay.opt.options import Options

_PRINTING = {
    "mlir-pretty-debuginfo": "print-pretty-debuginfo",
    "mlir-print-debuginfo": "print-debuginfo",
    "mlir-print-local-scope": "print-local-scope",
    "mlir-print-op-generic": "print-op-generic",
}
_UNWRITABLE = "/dev/null/end-of-pipeline"
_NO_OPTION = "end-of-pipeline"
_START = re.compile(r"^(?:<unknown>:0|(.+?):(\d+):(\d+)): (error|warning|remark|note): ", re.MULTILINE)
_LOGGED = re.compile(r"^[^\n]* \S*error_util\.cc:\d+\] (.*?\n)\n", re.MULTILINE | re.DOTALL)


def _failure(source: bytes, pipeline: str) -> str:
    try:
        pywrap_mlir.ExperimentalRunPassPipeline(source, pipeline.encode(), False)
    except tf.errors.OpError as error:
        return str(error.message)
    raise AssertionError(f"{pipeline} did not fail")


def _diagnostics(text: str) -> list[Diagnostic]:
    fields = iter(_START.split(text)[1:])
    return [
        Diagnostic(severity, message.rstrip("\n"), file, int(line or 0), int(column or 0))
        for file, line, column, severity, message in zip(*[fields] * 5, strict=True)
    ]


def _take_log(start: int) -> str:
    """Removes what standard error has gained since this position."""
    log = os.pread(2, os.fstat(2).st_size - start, start).decode(errors="replace")
    os.ftruncate(2, os.lseek(2, start, os.SEEK_SET))
    return log


class Engine:
    package = f"TensorFlow {tf.__version__}"

    def __init__(self) -> None:
        _failure(b"", _NO_OPTION)  # The first call registers the package's own passes.
        tf_passes.register()

    def refusal(self, pipeline: str) -> str | None:
        start = os.lseek(2, 0, os.SEEK_CUR)
        if (pid := os.fork()) == 0:  # A registered pipeline aborts if it is nested wrongly.
            try:
                # Passes are added in order, so the last one stops a sound pipeline from running.
                os.write(2, _failure(b"", f"builtin.module({pipeline}),cse{{{_NO_OPTION}}}").encode())
            finally:
                os._exit(0)
        os.waitpid(pid, 0)
        refusal = _take_log(start)
        return None if f"no such option {_NO_OPTION}" in refusal else refusal

    def run(self, source: bytes, pipeline: str, options: Options) -> Rewritten:
        for flag in sorted(options.printing.keys() - _PRINTING.keys() | options.switches & {"emit-bytecode"}):
            raise UnableError(f"{self.package} cannot honour -{flag}")
        start = os.lseek(2, 0, os.SEEK_CUR)
        with tempfile.TemporaryFile(dir=private_folder()) as printed:
            flags = " ".join(
                [f"filename=/proc/self/fd/{printed.fileno()}", *map(_PRINTING.__getitem__, options.printing)]
            )
            ending = f"snapshot-op-locations{{{flags}}},snapshot-op-locations{{filename={_UNWRITABLE}}}"
            errors = _diagnostics(_failure(source, f"{pipeline},{ending}" if pipeline else ending))
            end = next((at for at, error in enumerate(errors) if _UNWRITABLE in error.message), None)
            output = None if end is None else printed.read().rstrip(b"\n") + b"\n\n"
        log = _take_log(start)
        os.write(2, _LOGGED.sub("", log).encode())
        return Rewritten(output, _diagnostics("".join(_LOGGED.findall(log))) + errors[:end])
