"""Measures the commands that run a program many times: what an input of `diff` costs, and what a second core gains."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmark import growth
from benchmark.measure import ASSAY, Command, Row, Table, duration, figure, on_cores, seconds_per_run
from benchmark.workloads import checked_folder, run_command

_ELAPSED = re.compile(r" in [\d.]+ s$", re.MULTILINE)
_CHAIN = "tensor<16x16xf32>"


def _timed(command: Command, cores: int) -> tuple[float, str]:
    """Wall time, and what it prints but for its own time."""
    with on_cores(cores):
        start = time.perf_counter()
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
    if ended.returncode not in (0, 1):
        sys.exit(ended.stderr)
    return time.perf_counter() - start, _ELAPSED.sub("", ended.stdout)


def _conversion() -> Row:
    programs = [checked_folder(name) / "program.mlir" for name in ("mobilenet-tf", "mobilenet-tfl")]
    with on_cores(1):
        plain = seconds_per_run(run_command("mobilenet-tf"))
    seconds, output = _timed([ASSAY, "diff", *programs], 1)
    inputs = int(re.findall(r"equivalent on (\d+) inputs", output)[0])
    runs = seconds / inputs / plain
    return Row(
        ["MobileNetV2, `tf` against `tfl`", str(inputs), duration(seconds), figure(runs), "30 inputs of 10 runs"],
        inputs >= 30 and runs <= 10,
    )


def _chain(name: str, length: int) -> str:
    lines = [f"%v{i + 1} = stablehlo.{('add', 'maximum')[i % 2]} %v{i}, %v0 : {_CHAIN}" for i in range(length)]
    return growth.function(name, _CHAIN, [*lines, f"%last = stablehlo.tanh %v{length} : {_CHAIN}"], "%last")


def _diff(folder: Path, functions: int) -> Command:
    for name in ("before", "after"):
        (folder / f"{name}.mlir").write_text("".join(_chain(f"@f{i}", 400 // functions) for i in range(functions)))
    return [ASSAY, "diff", folder / "before.mlir", folder / "after.mlir"]


def _reduce(folder: Path) -> Command:
    (folder / "program.mlir").write_text(_chain("@chain", 400))
    return [ASSAY, "reduce", folder / "program.mlir", "--pass", "sed s/tanh/sine/", "--output", folder / "reduced.mlir"]


def _fuzz(folder: Path) -> Command:
    return [ASSAY, "fuzz", "--dialect", "stablehlo", "--pass", "cat", "--count", "300", "--output-dir", folder]


def _check(folder: Path) -> Command:
    case = growth.iterations(100_000).replace(
        f"-> {growth.SCALAR} {{", f"-> ({growth.SCALAR} {{assay.expect = dense<100000> : {growth.SCALAR}}}) {{", 1
    )
    (folder / "cases.mlir").write_text("".join(case.replace("@main", f"@f{i}") for i in range(100)))
    return [ASSAY, "check", folder / "cases.mlir"]


def _gain(title: str, prepare: Callable[[Path], Command]) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        command = prepare(Path(scratch))
        rounds = [(_timed(command, 1), _timed(command, 2)) for _ in range(5)]
    (one, alone), (two, together) = (min(runs) for runs in zip(*rounds, strict=True))
    if alone != together:
        sys.exit(f"{title}: a second core changes the output")
    return Row([title, duration(one), duration(two), figure(one / two), "1.7"], one >= 1.7 * two)


TABLES = [
    Table(["`diff`", "Inputs", "Time", "Plain runs for each input", "Target"], {"verdicts/conversion": _conversion}),
    Table(
        ["Job", "One core, wall", "Two cores, wall", "Gain", "Target"],
        {
            "cores/diff": partial(_gain, "`diff` of 40 functions", partial(_diff, functions=40)),
            "cores/function": partial(_gain, "`diff` of one function", partial(_diff, functions=1)),
            "cores/reduce": partial(_gain, "`reduce` of 400 ops", _reduce),
            "cores/fuzz": partial(_gain, "`fuzz` of 300 programs", _fuzz),
            "cores/check": partial(_gain, "`check` of one file of 100 cases", _check),
        },
    ),
]
