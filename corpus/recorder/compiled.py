"""Cases of `arith` and `math`, with the results of MLIR's own compiled code.

All the cases of one op are compiled together. Elements go in and come out as bits, so nothing else rounds them.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from assay.engines.mlir import engine, tools
from assay.ir import mlir
from assay.ir.elements import Array, Element, as_array, bf16, element_of, f32, f64, i1, i4, i8, i16, i32, i64
from recorder.case import Case, Checks, define

# The usual lowering has none for these, or one that approximates.
_FIRST_PASS = {
    **{
        f"arith.{name}": "--arith-expand"
        for name in ("ceildivsi", "ceildivui", "floordivsi", "scaling_extf", "scaling_truncf")
    },
    **{f"math.{name}": "--convert-math-to-libm" for name in ("expm1", "log1p")},
}
# APFloat's emulation of these rounds to nearest. They are exact in f32, so they run there.
_EXACT_IN_F32 = ("arith.remf", "arith.fptosi", "arith.fptoui")
_WORDS = {4: i4, 8: i8, 16: i16, 32: i32, 64: i64}


def width(element: Element) -> int:
    return 1 if element == i1 else int(element.limits.bits)


def from_bits(element: Element, bits: Sequence[int]) -> Array:
    return np.array(bits, dtype=f"u{element.dtype.itemsize}").view(element.dtype)


def bits_of(array: Array) -> list[int]:
    mask = (1 << width(element_of(array.dtype))) - 1
    return [int(value) & mask for value in array.view(f"u{array.dtype.itemsize}")]


@dataclass(frozen=True, eq=False)
class _Call:
    """One op on each element of some vectors."""

    op: str
    operands: Sequence[Array]
    results: Sequence[Element]
    attributes: Mapping[str, str | None]

    @property
    def elements(self) -> list[Element]:
        return [element_of(operand.dtype) for operand in self.operands]

    @property
    def is_emulated(self) -> bool:
        """LLVM has no float below 16 bits, rounds twice on the way to f16, and lets some CPUs flush bf16 to zero."""
        if self.op in ("math.isinf", "math.isnormal") or bf16 in (*self.elements, *self.results):
            return True
        narrowest = min((width(t) for t in (*self.elements, *self.results) if t.kind == "float"), default=64)
        return narrowest < 16 or (
            narrowest == 16 and self.op in ("arith.sitofp", "arith.uitofp", "arith.truncf", "math.fma")
        )

    def widened(self, to: Element) -> "_Call":
        """The same call, with `to` for each float type that is narrower."""

        def wider(t: Element) -> Element:
            return to if t.kind == "float" and width(t) < width(to) else t

        operands = [wider(t)(operand) for operand, t in zip(self.operands, self.elements, strict=True)]
        return replace(self, operands=operands, results=[wider(t) for t in self.results])

    def text(self, name: str) -> str:
        """A function that prints the bits of the results."""
        size = len(self.operands[0])
        tables, body = [], []
        for k, (operand, t) in enumerate(zip(self.operands, self.elements, strict=True)):
            table = f"memref<{size}xi64>"
            tables.append(f"memref.global @{name}_{k} : {table} = dense<{bits_of(operand)}>")
            body += [
                f"%table{k} = memref.get_global @{name}_{k} : {table}",
                f"%a{k} = memref.load %table{k}[%i] : {table}",
            ]
            body += [
                _resized(f"%b{k}", f"%a{k}", 64, width(t)),
                f"%x{k} = arith.bitcast %b{k} : i{width(t)} to {t.mlir}",
            ]
        operands = ", ".join(f"%x{k}" for k in range(len(self.operands)))
        types = " -> ".join(f"({', '.join(t.mlir for t in side)})" for side in (self.elements, self.results))
        body.append(f'%y:{len(self.results)} = "{self.op}"({operands}) {mlir.dictionary(self.attributes)} : {types}')
        for k, t in enumerate(self.results):
            body += [
                f"%c{k} = arith.bitcast %y#{k} : {t.mlir} to i{width(t)}",
                _resized(f"%d{k}", f"%c{k}", width(t), 64),
            ]
            body += [f"func.call @printU64(%d{k}) : (i64) -> ()", "func.call @printNewline() : () -> ()"]
        bounds = [
            f"%{label} = arith.constant {value} : index" for label, value in (("first", 0), ("step", 1), ("end", size))
        ]
        loop = ["scf.for %i = %first to %end step %step {", *body, "}"]
        return "\n".join([*tables, f"func.func @{name}() {{", *bounds, *loop, "return", "}"])


def _resized(target: str, source: str, before: int, after: int) -> str:
    cast = "bitcast" if before == after else "trunci" if before > after else "extui"
    return f"{target} = arith.{cast} {source} : i{before} to i{after}"


def _run(calls: Sequence[_Call], emulation: Sequence[str]) -> dict[_Call, list[Array]]:
    if not calls:
        return {}
    lines = [call.text(f"case{index}") for index, call in enumerate(calls)]
    lines += ["func.func private @printU64(i64)", "func.func private @printNewline()", "func.func @main() {"]
    lines += [*(f"func.call @case{index}() : () -> ()" for index in range(len(calls))), "return", "}"]
    text = tools.output("mlir-opt", "--verify-each=false", "--mlir-print-op-generic", *emulation, text="\n".join(lines))
    # The APFloat passes write casts from i64 to i64, which do not verify.
    text = re.sub(
        r'"arith.(?:trunci|extui|extsi)"(\(%\w+\)).* : \(i64\) -> i64', r'"arith.bitcast"\1 : (i64) -> i64', text
    )
    printed = iter(engine.run(engine.compile_all([text])[text], []).printed.split())
    results = {}
    for call in calls:
        rows = [[int(next(printed)) for _ in call.results] for _ in call.operands[0]]
        results[call] = [from_bits(t, [row[k] for row in rows]) for k, t in enumerate(call.results)]
    return results


_calls: dict[str, list[_Call]] = defaultdict(list)


@functools.cache
def _results(op_name: str) -> dict[_Call, list[Array]]:
    """What MLIR emulates with APFloat is rounded once. Its other `math` ops run in f32, between conversions."""
    first = [_FIRST_PASS[op_name]] if op_name in _FIRST_PASS else []
    emulation = ["--convert-math-to-apfloat", "--math-extend-to-supported-types", "--convert-arith-to-apfloat"]
    emulation = first + emulation if op_name.startswith("arith.") else emulation + first
    ran = {call: call.widened(f32) if op_name in _EXACT_IN_F32 else call for call in _calls[op_name]}
    results = _run([call for call in ran.values() if not call.is_emulated], first)
    results |= _run([call for call in ran.values() if call.is_emulated], emulation)
    return {call: [t(x) for t, x in zip(call.results, results[ran[call]], strict=True)] for call in ran}


@functools.cache
def _unrounded(op_name: str) -> dict[_Call, list[Array]]:
    """The results, before rounding, of the calls whose result type has neither an infinity nor a NaN."""
    calls = [call for call in _calls[op_name] if call.results[0].kind == "float" and width(call.results[0]) < 8]
    if op_name == "arith.truncf":
        return {call: list(call.operands) for call in calls}
    wide = {call: call.widened(f32) for call in calls if call.elements[0] == call.results[0]}
    results = _run(list(wide.values()), [])
    return {call: results[wide[call]] for call in wide}


def _record(call: _Call, as_bits: bool) -> Case:
    # Where a type cannot say that a result is not finite, the result is open.
    unrounded = _unrounded(call.op).get(call)
    kept = np.isfinite(f64(unrounded)).all(0) if unrounded else slice(None)
    operands, results = ([array[kept] for array in side] for side in (call.operands, _results(call.op)[call]))
    types = [[mlir.type_of(array) for array in side] for side in (operands, results)]
    text = mlir.single_op(call.op, types[0], types[1], call.attributes)
    if as_bits:
        results = [from_bits(_WORDS[width(call.results[0])], bits_of(results[0]))]
        before, after = types[1][0], mlir.type_of(results[0])
        text = text.replace(f"-> ({before}) {{", f"-> ({after}) {{")
        text = text.replace(
            f"return %0 : {before}", f"%1 = arith.bitcast %0 : {before} to {after}\n  return %1 : {after}"
        )
    return Case(text, operands, results, tools.version())


def op(
    op_name: str,
    name: str,
    operands: Sequence[Any],
    results: Sequence[Element] = (),
    attributes: Mapping[str, str | None] | None = None,
    as_bits: bool = False,
    **checks: Unpack[Checks],
) -> None:
    """Defines a case of one op on vectors. Without `results` it gives one, of the first operand's element type.

    With `as_bits` the case compares the bits of the result, and so the sign and the payload of a NaN.
    """
    arrays = [as_array(operand) for operand in operands]
    call = _Call(op_name, arrays, results or [element_of(arrays[0].dtype)], attributes or {})
    _calls[op_name].append(call)
    define(op_name.partition(".")[2], name, lambda: _record(call, as_bits), checks)
