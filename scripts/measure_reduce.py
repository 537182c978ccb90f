#!/usr/bin/env python3
"""Buries known bugs in random programs of 200 ops, and measures how small `assay reduce` gets them again.

Exits 1 if one is hidden by its burial, stays above 6 ops in 300 trials or does not replay. docs/results.md gives the
figures.
"""

import argparse
import math
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ASSAY = Path(__file__).resolve().parents[1] / "build/assay"
OPS, MOST_OPS_LEFT, MOST_TRIALS = 200, 6, 300
MOST_ELEMENTS = 48
INPUT_SHAPES = ((3, 4), (3, 4), (12,), (2, 3))
# What tf calls these ops of StableHLO.
NAMES = {
    "negate": "Neg",
    "abs": "Abs",
    "add": "AddV2",
    "subtract": "Sub",
    "maximum": "Maximum",
    "minimum": "Minimum",
    "convert": "Cast",
    "select": "SelectV2",
    "return": "Yield",
}


class Value(NamedTuple):
    name: str
    shape: tuple[int, ...]
    element: str = "f32"

    @property
    def type(self) -> str:
        return f"tensor<{''.join(f'{extent}x' for extent in self.shape)}{self.element}>"


def typed(name: str, text: str) -> Value:
    *extents, element = re.split(r"(?<=\d)x", text.removeprefix("tensor<").removesuffix(">"))
    return Value(name, tuple(map(int, extents)), element)


def integers(values: Sequence[int]) -> str:
    return f"array<i64{': ' if values else ''}{', '.join(map(str, values))}>"


def declared(values: Sequence[Value]) -> str:
    return ", ".join(f"{value.name}: {value.type}" for value in values)


class Writer:
    """Writes ops in generic form, in either dialect."""

    def __init__(self, is_tf: bool) -> None:
        self.is_tf = is_tf
        self.lines: list[str] = []
        self.functions: list[str] = []
        self.count = 0

    def fresh(self, like: Value) -> Value:
        self.count += 1
        return like._replace(name=f"%v{self.count}")

    def op(self, name: str, operands: Sequence[Value], like: Value, rest: str = "") -> Value:
        result = self.fresh(like)
        self.write(f"{result.name} = ", name, operands, rest, result.type)
        return result

    def write(self, start: str, name: str, operands: Sequence[Value], rest: str = "", types: str = "") -> None:
        if "." not in name:
            name = f"tf.{NAMES.get(name, name)}" if self.is_tf else f"stablehlo.{name}"
        names, taken = ", ".join(x.name for x in operands), ", ".join(x.type for x in operands)
        self.lines.append(f'{start}"{name}"({names}) {rest} : ({taken}) -> ({types})')

    def region(self, like: Sequence[Value], body: Callable[..., Sequence[Value]], end: str = "return") -> str:
        outer, self.lines = self.lines, []
        arguments = [x._replace(name=f"%a{self.count}_{i}") for i, x in enumerate(like)]
        self.write("", end, body(*arguments))
        inner, self.lines = self.lines, outer
        return "\n".join(["{", f"^bb0({declared(arguments)}):", *inner, "}"])

    def constant(self, number: float, like: Value) -> Value:
        literal = float(number) if like.element.startswith("f") else int(number)
        return self.op("Const" if self.is_tf else "constant", [], like, f"{{value = dense<{literal}> : {like.type}}}")

    def operand(self, values: Sequence[int]) -> Value:
        like = Value("", (len(values),), "i32")
        return self.op("Const", [], like, f"{{value = dense<{list(values)}> : {like.type}}}")

    def less(self, x: Value, number: int) -> Value:
        operands, like = [x, self.constant(number, x)], x._replace(element="i1")
        if self.is_tf:
            return self.op("Less", operands, like)
        return self.op("compare", operands, like, "{comparison_direction = #stablehlo<comparison_direction LT>}")

    def reshape(self, x: Value, shape: tuple[int, ...]) -> Value:
        like = x._replace(shape=shape)
        return self.op("Reshape", [x, self.operand(shape)], like) if self.is_tf else self.op("reshape", [x], like)

    def transpose(self, x: Value) -> Value:
        order, like = range(len(x.shape))[::-1], x._replace(shape=x.shape[::-1])
        if self.is_tf:
            return self.op("Transpose", [x, self.operand(order)], like)
        return self.op("transpose", [x], like, f"{{permutation = {integers(order)}}}")

    def tail(self, x: Value) -> Value:
        like = x._replace(shape=(x.shape[0] - 1, *x.shape[1:]))
        starts = [1] + [0] * (len(x.shape) - 1)
        if self.is_tf:
            return self.op("Slice", [x, self.operand(starts), self.operand(like.shape)], like)
        bounds = f"start_indices = {integers(starts)}, limit_indices = {integers(x.shape)}"
        return self.op("slice", [x], like, f"{{{bounds}, strides = {integers([1] * len(starts))}}}")

    def concatenate(self, x: Value, y: Value) -> Value:
        like = x._replace(shape=(x.shape[0] + y.shape[0], *x.shape[1:]))
        if self.is_tf:
            return self.op("ConcatV2", [x, y, self.constant(0, Value("", (), "i32"))], like)
        return self.op("concatenate", [x, y], like, "{dimension = 0 : i64}")

    def sum(self, x: Value, axes: int) -> Value:
        like, scalar = x._replace(shape=x.shape[axes:]), Value("", ())
        if self.is_tf:
            return self.op("Sum", [x, self.operand(range(axes))], like, "{keep_dims = false}")
        body = self.region([scalar, scalar], lambda a, b: [self.op("add", [a, b], a)])
        rest = f"({body}) {{dimensions = {integers(range(axes))}}}"
        return self.op("reduce", [x, self.constant(0, scalar)], like, rest)

    def truth(self, x: Value) -> Value:
        """True, which no compiler can tell."""
        return self.less(self.sum(x, len(x.shape)), 10**9)

    def call(self, x: Value, y: Value) -> Value:
        name = f"f{len(self.functions)}"
        body = self.region([x, y], lambda a, b: [self.op("subtract", [self.op("negate", [a], a), b], a)], "func.return")
        self.functions.append(function(name, "private", [x, y], [x], body))
        return self.op("func.call", [x, y], x, f"{{callee = @{name}}}")

    def conditional(self, x: Value, y: Value) -> Value:
        taken = self.region([], lambda: [self.op("add", [x, y], x)])
        other = self.region([], lambda: [self.op("abs", [y], y)])
        rest = f"({taken}, {other})" + " {is_stateless = true}" * self.is_tf
        return self.op("IfRegion" if self.is_tf else "if", [self.truth(y)], x, rest)

    def loop(self, x: Value, y: Value) -> Value:
        state = [self.constant(0, Value("", (), "i32")), x, y]
        condition = self.region(state, lambda i, *_: [self.less(i, 3)])
        body = self.region(
            state, lambda i, a, b: [self.op("add", [i, self.constant(1, i)], i), self.op("subtract", [a, b], a), b]
        )
        rest = f"({condition}, {body})" + " {is_stateless = true}" * self.is_tf
        results = self.fresh(x).name
        name = "WhileRegion" if self.is_tf else "while"
        self.write(f"{results}:3 = ", name, state, rest, ", ".join(each.type for each in state))
        return x._replace(name=f"{results}#1")


def function(name: str, visibility: str, arguments: Sequence[Value], results: Sequence[Value], body: str) -> str:
    signature = " -> ".join(f"({', '.join(x.type for x in values)})" for values in (arguments, results))
    properties = f'function_type = {signature}, sym_name = "{name}", sym_visibility = "{visibility}"'
    return f'"func.func"() <{{{properties}}}> ({body}) : () -> ()'


class Burial(Writer):
    """A random graph of f32 ops. Some decide the bug's inputs, and one path from its result loses no element."""

    def __init__(self, program: str, seed: int, has_calls: bool) -> None:
        super().__init__('"tf.' in program)
        self.random = random.Random(seed)
        self.controls = [self.conditional, self.loop, *[self.call] * has_calls]
        inputs = [Value(f"%input{i}", shape) for i, shape in enumerate(INPUT_SHAPES)]
        self.literals = [f"dense<{self.numbers(x.shape)}> : {x.type}" for x in inputs]
        self.values = list(inputs)
        self.spoiled: set[Value] = set()

        arguments = [typed(*each) for each in re.findall(r"(%arg\d+): (tensor<\w+>)", program)]
        *bug, end = re.findall(r'^ +((?:%\w+ = |"func.return").*)', program, re.MULTILINE)
        self.grow(OPS // 2 - 15, self.random.choice(inputs))
        for x in arguments:
            fed = self.op("select", [self.truth(self.pick(self.values)), x, self.constant(0, x)], x)
            bug = [re.sub(rf"{x.name}\b", fed.name, line) for line in bug]
        for line in bug:
            self.count += 1
            self.lines.append(line)
            self.branch()
        result = typed(*re.findall(r"\((%\w+)\) : \((tensor<\w+>)\)", end)[0])
        if result.element != "f32":
            result = self.op("convert", [result], result._replace(element="f32"))
        self.spoiled.add(result)
        self.grow(OPS, result)

        results = [x for x in self.values if self.is_unused(x)]
        self.write("", "func.return", results)
        body = "\n".join(["{", f"^bb0({declared(arguments + inputs)}):", *self.lines, "}"])
        functions = "\n".join([function("main", "public", arguments + inputs, results, body), *self.functions])
        self.text = f'"builtin.module"() ({{\n{functions}\n{program.rstrip().splitlines()[-1]}\n'

    def numbers(self, shape: Sequence[int]) -> object:
        return [self.numbers(shape[1:]) for _ in range(shape[0])] if shape else float(self.random.randint(-4, 4))

    def is_unused(self, x: Value) -> bool:
        return not any(re.search(rf"{x.name}[,)]", line) for line in self.lines)

    def pick(self, values: Sequence[Value]) -> Value:
        unused = [x for x in values if self.is_unused(x)]
        return self.random.choice(unused if unused and self.random.random() < 0.7 else values)

    def partner(self, x: Value) -> Value:
        """A value of the same shape that the bug has not reached."""
        sound = [y for y in self.values if y not in self.spoiled and y != x]
        if alike := [y for y in sound if y.shape == x.shape]:
            return self.pick(alike)
        if alike := [y for y in sound if math.prod(y.shape) == math.prod(x.shape)]:
            return self.reshape(self.pick(alike), x.shape)
        return self.constant(self.random.randint(1, 4), x)

    def note(self, result: Value, source: Value) -> Value:
        self.values.append(result)
        if source in self.spoiled:
            self.spoiled.add(result)
        return result

    def lossless(self, x: Value) -> Value:
        size, kind = math.prod(x.shape), self.random.randrange(8)
        if kind == 0 and len(x.shape) > 1:
            return self.transpose(x)
        if kind == 1:
            rows = self.random.choice([n for n in range(1, size + 1) if size % n == 0])
            return self.reshape(x, (rows, size // rows))
        if kind == 2 and 2 * size <= MOST_ELEMENTS:
            return self.concatenate(x, self.partner(x))
        if kind == 3:
            return self.op("negate", [x], x)
        return self.op(self.random.choice(["add", "subtract"]), [x, self.partner(x)], x)

    def branch(self) -> None:
        x, kind = self.pick(self.values), self.random.randrange(10)
        if kind == 0 and len(x.shape) > 1:
            self.note(self.sum(x, 1), x)
        elif kind == 1 and x.shape[0] > 1:
            self.note(self.tail(x), x)
        elif kind == 2:
            self.note(self.op("abs", [x], x), x)
        elif kind < 6:
            self.note(self.op(self.random.choice(["maximum", "minimum"]), [x, self.partner(x)], x), x)
        else:
            self.note(self.lossless(x), x)

    def grow(self, count: int, path: Value) -> None:
        """Up to that many ops, with each kind of control flow on a path from the value."""
        controls = self.random.sample(self.controls, len(self.controls))
        while self.count < count or controls:
            if self.random.random() < 0.6 and self.count < count:
                self.branch()
            elif controls and (self.random.random() < 0.3 or self.count >= count):
                path = self.note(controls.pop()(path, self.partner(path)), path)
            else:
                path = self.note(self.lossless(path), path)


def assay(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([ASSAY, *words], capture_output=True, text=True, check=False)


def measure(folder: Path, seed: int, flag: str, suspect: str, work: Path) -> bool:
    source = next(path for name in ("before.mlir", "program.mlir") if (path := folder / name).exists())
    # TFLite's converter takes the text of one function only.
    burial = Burial(assay("print", source).stdout, seed, has_calls=not suspect.startswith("tflite"))
    buried, small = work / f"{folder.name}.{seed}.mlir", work / f"{folder.name}.{seed}.reduced.mlir"
    buried.write_text(burial.text)
    inputs = [f"--input={value}" for value in (*sorted(folder.glob("input_*.npy")), *burial.literals)]
    run = assay("reduce", buried, flag, suspect, *inputs, f"--max-trials={MOST_TRIALS}", "--output", small)
    if run.returncode != 0:
        print(f"{folder.name}, seed {seed}: {run.stderr.strip()}")
        return False
    steps = [(int(trial), int(ops)) for trial, ops in re.findall(r"^trial (\d+): (\d+) op", run.stderr, re.MULTILINE)]
    reached = next((trial for trial, ops in steps if ops <= MOST_OPS_LEFT), None)
    replay = assay("check" if flag == "--backend" else "diff", small, flag, suspect)
    replays = assay("check", small).returncode == 0 and replay.returncode == 1 and "crash" not in replay.stdout
    print(
        f"{folder.name}, seed {seed}: {steps[0][1]} ops became {run.stdout.partition(': ')[2].strip()};",
        f"{MOST_OPS_LEFT} or fewer at trial {reached}; {'replays' if replays else 'does not replay'}",
        flush=True,
    )
    return steps[-1][1] <= MOST_OPS_LEFT and replays


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each with program.mlir or before.mlir, and input_N.npy")
    suspects = parser.add_mutually_exclusive_group(required=True)
    suspects.add_argument("--backend", metavar="NAME")
    suspects.add_argument("--pass", dest="command")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], metavar="N")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the buried and the reduced programs here")
    options = parser.parse_args()
    flag, suspect = ("--backend", options.backend) if options.backend else ("--pass", options.command)
    with tempfile.TemporaryDirectory() as scratch:
        work = options.keep or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        passed = [measure(folder, seed, flag, suspect, work) for folder in options.folders for seed in options.seeds]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
