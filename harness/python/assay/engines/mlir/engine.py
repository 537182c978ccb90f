"""Compiles programs of MLIR's own dialects to machine code, many for each start of the tools, and runs them.

The code is for the architecture's baseline CPU, so results do not depend on the CPU model. Each run is a forked
process, which gives it fresh globals and lets it die.
"""

import ctypes
import functools
import os
import pickle
import re
import signal
import tempfile
import traceback
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from assay.engines.mlir import lowering, tools
from assay.engines.mlir.boundary import Call, Signature
from assay.engines.mlir.tools import Crash
from assay.errors import Refusal
from assay.ir.elements import Array

LIBRARIES = [
    f"{tools.HOME}/lib/libmlir_{name}.so.22.1" for name in ("c_runner_utils", "runner_utils", "apfloat_wrappers")
]
_MARKER = "// ----- next program"
_SCALABLE = re.compile(r"vector<(\d+x)*\[|vector\.vscale")


@functools.cache
def _runtime() -> ctypes.CDLL:
    """All that compiled code may call."""
    for library in (*LIBRARIES, "libm.so.6", "libgcc_s.so.1"):
        ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    return ctypes.CDLL(None)


@dataclass(frozen=True)
class Run:
    outcome: Sequence[Array] | Exception
    """The results, or the error of an assertion that failed."""
    printed: str


@dataclass(frozen=True)
class Executable:
    library: bytes
    symbol: str
    signature: Signature

    def _call(self, inputs: Sequence[Array]) -> list[Array] | Refusal:
        with tempfile.NamedTemporaryFile(suffix=".so") as file:
            file.write(self.library)
            file.flush()
            try:
                library = ctypes.CDLL(file.name)
            except OSError as error:
                return Refusal(f"the compiled code does not load: {str(error).partition(': ')[2]}")
        try:
            return Call()(library[f"_mlir_ciface_{self.symbol}"], self.signature, inputs)
        except Refusal as refusal:
            return refusal

    def run(self, inputs: Sequence[Array], seconds: int) -> Run:
        runtime = _runtime()
        with tempfile.TemporaryFile() as result, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as log:
            if (child := os.fork()) == 0:
                try:
                    signal.alarm(seconds)
                    os.dup2(output.fileno(), 1)
                    os.dup2(log.fileno(), 2)
                    runtime.setbuf(ctypes.c_void_p.in_dll(runtime, "stdout"), None)  # An abort flushes nothing.
                    pickle.dump(self._call(inputs), result)
                    result.flush()
                    os._exit(0)
                except Exception:
                    traceback.print_exc()
                finally:
                    os._exit(1)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            for file in (result, output, log):
                file.seek(0)
            pickled, printed, words = result.read(), *(file.read().decode(errors="replace") for file in (output, log))
        if status == -signal.SIGABRT and not words:  # `cf.assert` prints its message and aborts. The C library logs.
            return Run(RuntimeError(printed.strip().rpartition("\n")[2] or "an assertion failed"), printed)
        if status or not pickled:
            ending = f"died of {signal.Signals(-status).name}" if status < 0 else f"exited with {status}"
            raise Crash(f"the compiled code {ending}. {words}")
        if isinstance(outcome := pickle.loads(pickled), Refusal):
            raise outcome
        return Run(outcome, printed)


Compiled: TypeAlias = Executable | Refusal | Crash


def _each(tool: str, flag: str, texts: Sequence[str]) -> list[str]:
    """One start of a tool for all the texts. It gives nothing for those that it refuses."""
    if len(texts) == 1:
        return [tools.output(tool, flag, text=texts[0])]
    markers = (f"--split-input-file={_MARKER}", f"--output-split-marker={_MARKER}")
    outputs = tools.call(tool, flag, *markers, text=f"\n{_MARKER}\n".join(texts)).stdout.split(_MARKER)
    if len(outputs) != len(texts):
        raise Refusal(f"{tool} stopped early")
    return [output.strip() for output in outputs]


def _private(module: str) -> str:
    """LLVM IR in which only the wrapper is visible, so that it links beside any other."""
    for name in re.findall(r"(?m)^declare [^@]*@(?!llvm\.)([\w.$]+)\(", module):
        if not hasattr(_runtime(), name):
            raise Refusal(f"the function @{name.removeprefix('_mlir_ciface_')} has no body")
    module = re.sub(
        r"(?m)^define (?!private |internal |void @_mlir_ciface_assay_)(\w+_odr )?", "define internal ", module
    )
    return re.sub(r"(?m)^(@\S+ = )(?=global |constant )", r"\1internal ", module)


def _library(modules: Sequence[str], folder: Path) -> bytes:
    sources = [folder / f"{index}.ll" for index in range(len(modules))]
    for source, module in zip(sources, modules, strict=True):
        source.write_text(_private(module), encoding="utf-8")
    if len(sources) > 1:
        tools.output("llvm-link", *sources, "-o", folder / "all.bc")
        sources = [folder / "all.bc"]
    tools.output("llc", "--filetype=obj", "--relocation-model=pic", sources[0], "-o", folder / "all.o")
    tools.output("ld.lld", "-shared", folder / "all.o", "-o", folder / "all.so")
    return (folder / "all.so").read_bytes()


def _together(programs: dict[str, Signature], pipeline: str, folder: Path) -> dict[str, Compiled]:
    """A program that fails among others is compiled again alone, which gives its own message."""
    symbols = {text: f"assay_{index}" for index, text in enumerate(programs)}
    modules = {text: programs[text].with_wrapper(text, symbol) for text, symbol in symbols.items()}
    try:
        for tool, flag in (("mlir-opt", f"--pass-pipeline={pipeline}"), ("mlir-translate", "--mlir-to-llvmir")):
            outputs = _each(tool, flag, [*modules.values()]) if modules else []
            modules = {text: output for text, output in zip(modules, outputs, strict=True) if output}
        library = _library([*modules.values()], folder) if modules else b""
        compiled: dict[str, Compiled] = {text: Executable(library, symbols[text], programs[text]) for text in modules}
        again = [[text] for text in programs if text not in compiled]
    except (Refusal, Crash) as error:
        if len(programs) == 1:
            return dict.fromkeys(programs, error)
        compiled, again = {}, [[*programs][::2], [*programs][1::2]]
    for texts in again:
        compiled |= _together({text: programs[text] for text in texts}, pipeline, folder)
    return compiled


def compile_all(texts: Sequence[str], first: str = "") -> dict[str, Compiled]:
    """Each text is a module whose entry is `@main`. `first` is a pipeline to run before the usual one."""
    compiled: dict[str, Compiled] = {}
    with tempfile.TemporaryDirectory() as folder:
        transforms = Path(folder, "transforms.mlir")
        transforms.write_text(lowering.TRANSFORMS, encoding="utf-8")
        by_pipeline: dict[str, dict[str, Signature]] = defaultdict(dict)
        for text in texts:
            try:
                if _SCALABLE.search(text):
                    raise Refusal("the baseline CPU has no scalable vectors")
                signature = Signature.parse(text)
                by_pipeline[lowering.pipeline(text, first, str(transforms))][text] = signature
            except Refusal as refusal:
                compiled[text] = refusal
        for pipeline, programs in by_pipeline.items():
            compiled |= _together(programs, pipeline, Path(folder))
    return compiled


def run(compiled: Compiled, inputs: Sequence[Array], seconds: int = 0) -> Run:
    """Raises the Refusal or the Crash of a program that did not compile. `seconds`, unless 0, limits the run."""
    if isinstance(compiled, Exception):
        raise compiled.with_traceback(None)
    return compiled.run(inputs, seconds)
