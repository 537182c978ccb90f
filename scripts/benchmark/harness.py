"""Measures start-up beside mlir-opt, lit-style cases beside lit, and how `assay check` grows with its corpus."""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmark.measure import (
    ASSAY,
    ROOT,
    Cost,
    Row,
    Table,
    duration,
    figure,
    measure,
    measure_with_memory,
    median,
    megabytes,
    output_of,
)

LLVM = Path(os.environ.get("LLVM_ROOT", "/usr/lib/llvm-22")) / "bin"
LIT_CONFIG = """\
import lit.formats
config.name = "bench"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.environment["PATH"] = {path!r}
"""


def lit_case(number: int) -> str:
    return f"""\
// RUN: assay run %s | FileCheck %s
// CHECK: dense<{-number}> : tensor<i32>
func.func @main() -> tensor<i32> {{
  %x = arith.constant dense<{number}> : tensor<i32>
  %0 = "tf.Neg"(%x) : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}}
"""


def attribute_case(number: int) -> str:
    return f"""\
func.func @f{number}(%x: tensor<i32> {{assay.input = dense<{number}> : tensor<i32>}})
    -> (tensor<i32> {{assay.expect = dense<{-number}> : tensor<i32>}}) {{
  %0 = "tf.Neg"(%x) : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}}
"""


def write_corpus(folder: Path, case: Callable[[int], str], count: int, per_file: int = 1) -> None:
    folder.mkdir()
    for first in range(0, count, per_file):
        with (folder / f"{first}.mlir").open("w") as file:
            file.writelines(map(case, range(first, min(first + per_file, count))))


def check(folder: Path, count: int) -> tuple[Cost, int]:
    report = folder.with_suffix(".json")
    measured = measure_with_memory([ASSAY, "check", folder, "-j2", "--report", report])
    passed = json.loads(report.read_text())["summary"]["pass"]
    if passed != count:
        sys.exit(f"{passed} of {count} cases passed")
    return measured


def compared(job: str, ours: Cost, theirs: Cost, target: int) -> Row:
    cpu = [duration(ours.cpu), duration(theirs.cpu), figure(theirs.cpu / ours.cpu)]
    wall = [duration(ours.wall), duration(theirs.wall), figure(theirs.wall / ours.wall)]
    return Row([job, *cpu, str(target), *wall], theirs.cpu >= target * ours.cpu)


def start_up() -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "trivial.mlir")
        program.write_text(lit_case(1))
        pairs = [
            (measure([ASSAY, "run", program]), measure([LLVM / "mlir-opt", "--allow-unregistered-dialect", program]))
            for _ in range(50)
        ]
    ours, theirs = map(median, zip(*pairs, strict=True))
    return compared("Start-up, beside `mlir-opt` 22", ours, theirs, 10)


def lit() -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "lit")
        write_corpus(folder, lit_case, 2000)
        (folder / "lit.cfg.py").write_text(LIT_CONFIG.format(path=f"{ASSAY.parent}:{LLVM}"))
        ours = median(check(folder, 2000)[0] for _ in range(3))
        theirs = measure([LLVM / "lit", "-j2", "-q", folder])
    return compared("2,000 lit-style cases, beside `lit -j2`", ours, theirs, 20)


def python_call() -> Row:
    script = Path(__file__).with_name("python_call.py")
    ours, theirs = map(float, output_of([ROOT / "scripts/python", "-P", script]).split())
    cells = [f"{figure(ours * 1e6)} µs", f"{figure(theirs * 1e6)} µs", figure(ours / theirs), "within 2"]
    return Row(["`tanh(x @ w + b)` of 4x8 by 8x4", *cells], ours <= 2 * theirs)


def growth(corpus: str, case: Callable[[int], str], per_file: int) -> Row:
    cells = [corpus]
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        for count in (10_000, 100_000):
            folder = Path(scratch, str(count))
            write_corpus(folder, case, count, per_file)
            cost, peak = check(folder, count)
            cells += [f"{duration(cost.cpu)}, {duration(cost.wall)}", megabytes(peak)]
            times.append(cost.cpu)
    return Row([*cells, figure(times[1] / times[0])], times[1] <= 15 * times[0] and peak < 500e6)


TABLES = [
    Table(
        ["Job", "`assay`, CPU", "Peer, CPU", "Ratio", "Target", "`assay`, wall", "Peer, wall", "Ratio"],
        {"harness/start-up": start_up, "harness/lit": lit},
    ),
    Table(["Call from Python", "`assay`", "`jax.jit`", "Ratio", "Target"], {"harness/python": python_call}),
    Table(
        ["Corpus", "10,000 cases: CPU, wall", "Memory", "100,000 cases: CPU, wall", "Memory", "Growth in CPU time"],
        {
            "corpus/lit": partial(growth, "Lit-style, one to a file", lit_case, 1),
            "corpus/files": partial(growth, "Functions, 100 to a file", attribute_case, 100),
            "corpus/module": partial(growth, "Functions, all in one module", attribute_case, 100_000),
        },
    ),
]
