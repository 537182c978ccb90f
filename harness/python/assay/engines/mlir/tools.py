"""Runs the programs of Debian's MLIR and LLVM."""

import functools
import signal
import subprocess
from pathlib import Path

from assay.errors import Refusal

HOME = Path("/usr/lib/llvm-22")


class Crash(Exception):
    """A tool, or the code that it made, died of a signal."""


def call(name: str, *arguments: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    """A tool's run, whether it succeeded or not."""
    command = [HOME / "bin" / name, *arguments]
    done = subprocess.run(command, input=text, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode >= 0:
        return done
    words = done.stderr.partition("PLEASE submit a bug report")[0].strip()
    if "LLVM ERROR" in words:  # How LLVM says that the target lacks a type or an instruction.
        raise Refusal(f"{name}: {words}")
    raise Crash(f"{name} died of {signal.Signals(-done.returncode).name}. {words}")


def output(name: str, *arguments: str | Path, text: str = "") -> str:
    done = call(name, *arguments, text=text)
    if done.returncode != 0:
        raise Refusal(f"{name}: {done.stderr.strip()}")
    return done.stdout


@functools.cache
def version() -> str:
    return "mlir " + output("mlir-opt", "--version").partition("version ")[2].split()[0]
