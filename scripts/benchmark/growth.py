"""Measures how the time and memory of one program grow with its size, or with the length of its run."""

import shlex
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmark.harness import attribute_case
from benchmark.measure import (
    ASSAY,
    ROOT,
    Row,
    Table,
    duration,
    figure,
    measure,
    measure_with_memory,
    megabytes,
    output_of,
)

MOST_GROWTH = 15
MOST_EXTRA_BYTES = 1 << 20
SCALAR = "tensor<i64>"
VECTOR = "tensor<4xi32>"
VARIANT = "tensor<!tf_type.variant>"


def function(name: str, type_: str, lines: list[str], result: str) -> str:
    body = "".join(f"  {line}\n" for line in lines)
    given = f" {{assay.input = dense<1> : {type_}}}" if name == "@main" else ""
    return f"func.func {name}(%v0: {type_}{given}) -> {type_} {{\n{body}  return {result} : {type_}\n}}\n"


def constant(name: str, value: int, type_: str = SCALAR) -> str:
    return f'%{name} = "tf.Const"() {{value = dense<{value}> : {type_}}} : () -> {type_}'


def ops(count: int) -> str:
    lines = [f'%v{i + 1} = "tf.Maximum"(%v{i}, %v0) : ({VECTOR}, {VECTOR}) -> {VECTOR}' for i in range(count)]
    return function("@main", VECTOR, lines, f"%v{count}")


def sums(count: int) -> str:
    lines = [f"%v{i + 1} = stablehlo.add %v{i}, %v0 : {VECTOR}" for i in range(count)]
    return function("@main", VECTOR, lines, f"%v{count}")


def cases(count: int) -> str:
    return "".join(map(attribute_case, range(count)))


def functions(count: int) -> str:
    negation = [f"%v1 = stablehlo.negate %v0 : {VECTOR}"]
    calls = [f"%v{i + 1} = call @f{i}(%v{i}) : ({VECTOR}) -> {VECTOR}" for i in range(count)]
    callees = (function(f"private @f{i}", VECTOR, negation, "%v1") for i in range(count))
    return function("@main", VECTOR, calls, f"%v{count}") + "".join(callees)


def nodes(count: int) -> str:
    islands = [
        f'%v{i + 1}, %c{i} = tf_executor.island wraps "tf.Neg"(%v{i}) : ({VECTOR}) -> {VECTOR}' for i in range(count)
    ]
    lines = ["%graph = tf_executor.graph {", *islands, f"tf_executor.fetch %v{count} : {VECTOR}", "}"]
    return function("@main", VECTOR, lines, "%graph")


def loop(count: int, state: str, start: list[str], step: str) -> str:
    """`start` defines %start, and `step` makes %next of %state and %i."""
    lines = [
        *start,
        constant("zero", 0),
        constant("one", 1),
        constant("count", count),
        '%end:2 = "tf.WhileRegion"(%zero, %start) ({',
        f"^condition(%i: {SCALAR}, %state: {state}):",
        f'  %more = "tf.Less"(%i, %count) : ({SCALAR}, {SCALAR}) -> tensor<i1>',
        '  "tf.Yield"(%more) : (tensor<i1>) -> ()',
        "}, {",
        f"^body(%i: {SCALAR}, %state: {state}):",
        f'  %j = "tf.AddV2"(%i, %one) : ({SCALAR}, {SCALAR}) -> {SCALAR}',
        f"  %next = {step} -> {state}",
        f'  "tf.Yield"(%j, %next) : ({SCALAR}, {state}) -> ()',
        f"}}) {{is_stateless = true}} : ({SCALAR}, {state}) -> ({SCALAR}, {state})",
    ]
    return function("@main", SCALAR, lines, "%end#0")


def iterations(count: int) -> str:
    state = "tensor<4xi64>"
    return loop(count, state, [constant("start", 0, state)], f'"tf.AddV2"(%state, %i) : ({state}, {SCALAR})')


def pushes(count: int) -> str:
    state = f"tensor<!tf_type.variant<{SCALAR}>>"
    start = [
        constant("any", -1, "tensor<i32>"),
        f'%start = "tf.EmptyTensorList"(%any, %any) : (tensor<i32>, tensor<i32>) -> {state}',
    ]
    return loop(count, state, start, f'"tf.TensorListPushBack"(%state, %i) : ({state}, {SCALAR})')


def dataset(count: int) -> str:
    spec = "output_shapes = [#tf_type.shape<>], output_types = [i64]"
    lines = [
        constant("zero", 0),
        constant("one", 1),
        constant("count", count),
        f'%range = "tf.RangeDataset"(%zero, %count, %one) {{{spec}}} : ({SCALAR}, {SCALAR}, {SCALAR}) -> {VARIANT}',
        f'%map = "tf.MapDataset"(%range) {{f = @square, {spec}}} : ({VARIANT}) -> {VARIANT}',
        f'%sum = "tf.ReduceDataset"(%map, %zero) {{f = @add, Targuments = [], Tstate = [i64], {spec}}}'
        f" : ({VARIANT}, {SCALAR}) -> {SCALAR}",
    ]
    square = function("private @square", SCALAR, [f'%v1 = "tf.Square"(%v0) : ({SCALAR}) -> {SCALAR}'], "%v1")
    add = f"""\
func.func private @add(%x: {SCALAR}, %y: {SCALAR}) -> {SCALAR} {{
  %sum = "tf.AddV2"(%x, %y) : ({SCALAR}, {SCALAR}) -> {SCALAR}
  return %sum : {SCALAR}
}}
"""
    return function("@main", SCALAR, lines, "%sum") + square + add


def elements(count: int) -> str:
    large = f"tensor<{count}xi64>"
    lines = [
        f"%iota = stablehlo.iota dim = 0 : {large}",
        f"%squares = stablehlo.multiply %iota, %iota : {large}",
        f"%reversed = stablehlo.reverse %squares, dims = [0] : {large}",
        "%sum = stablehlo.reduce(%reversed init: %v0) applies stablehlo.add across dimensions = [0]"
        f" : ({large}, {SCALAR}) -> {SCALAR}",
    ]
    return function("@main", SCALAR, lines, "%sum")


def _arguments(command: str, program: Path, size: int) -> list[str | Path]:
    folder = program.parent
    if command == "diff":
        return [program, program]
    if command == "reduce":
        spoil = "sed -e s/Maximum/AddV2/ -e s/negate/abs/ -e s/Neg/Square/"
        return [program, "--pass", spoil, "--output", folder / "reduced.mlir"]
    if command == "record":
        python = Path(output_of([ROOT / "scripts/engines", "jax"]).strip(), "bin/python")
        backend = "example=" + shlex.join([str(python), str(ROOT / "scripts/example_backend.py")])
        return [program, "--backend", backend, "--output", Path(tempfile.mkdtemp(dir=folder), "case")]
    if command == "merge":
        report = folder / "report.json"
        measure([ASSAY, "check", program, "--report", report])
        return [report, "--junit", folder / "junit.xml", "--html", folder / "page.html"]
    if command == "fuzz":
        return ["--dialect", "stablehlo", "--pass", "cat", "--count", str(size), "--output-dir", folder / "found"]
    return [program]


def growth(what: str, program: Callable[[int], str], count: int, command: str, *, flat: bool = False) -> Row:
    """`flat` if the memory may not grow."""
    times, peaks = [], []
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "program.mlir")
        for size in (count, 10 * count):
            file.write_text(program(size))
            runs = [measure_with_memory([ASSAY, command, *_arguments(command, file, size)]) for _ in range(3)]
            times.append(min(cost.cpu for cost, _ in runs))
            peaks.append(min(peak for _, peak in runs))
    ratio = times[1] / times[0]
    sizes = [f"{duration(time)}, {megabytes(peak)}" for time, peak in zip(times, peaks, strict=True)]
    within = peaks[1] <= (peaks[0] + MOST_EXTRA_BYTES if flat else peaks[0] * MOST_GROWTH)
    return Row([f"{count:,} {what}", f"`{command}`", *sizes, figure(ratio)], ratio <= MOST_GROWTH and within)


ROWS = {
    f"growth/{program.__name__}/{command}": partial(growth, what, program, count, command)
    for what, program, count in [("ops", ops, 10_000), ("functions", functions, 2_000), ("graph nodes", nodes, 5_000)]
    for command in ("print", "run", "survey", "diff", "reduce")
} | {
    "growth/record": partial(growth, "ops", sums, 10_000, "record"),
    "growth/merge": partial(growth, "cases", cases, 10_000, "merge"),
    "growth/fuzz": partial(growth, "programs", lambda _: "", 100, "fuzz"),
    "growth/iterations": partial(growth, "iterations", iterations, 200_000, "run", flat=True),
    "growth/dataset": partial(growth, "dataset elements", dataset, 200_000, "run", flat=True),
    "growth/pushes": partial(growth, "pushes onto a list", pushes, 100_000, "run"),
    "growth/elements": partial(growth, "tensor elements", elements, 2_000_000, "run"),
}
TABLES = [Table(["Program", "Command", "CPU time, peak memory", "At ten times the size", "Growth in time"], ROWS)]
