"""Definitions of StableHLO, MHLO and CHLO cases. docs/guide/corpus.md describes them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, Unpack

import jax
import numpy as np

from assay.engines.hlo import engine
from assay.ir import mlir
from assay.ir.elements import Array, as_array
from assay.ir.signature import Entry
from recorder.case import Case, Checks, define, defined, take_checks
from recorder.hlo import text

Engine: TypeAlias = Literal["xla", "interpreter"]


def _run(source: str, inputs: Sequence[Array], on: Engine) -> Case:
    printed = engine.functions(engine.parse(source))
    if on == "xla":
        return Case(printed, inputs, engine.run_xla(printed, inputs), engine.XLA)
    return Case(printed, inputs, engine.run_interpreter(printed, inputs), engine.INTERPRETER)


def _in_mhlo(case: Case) -> Case:
    if case.derived:
        return replace(case, text=text.as_mhlo(case.text))
    generic = engine.functions(engine.parse(case.text), generic=True)
    return replace(case, text=engine.functions(engine.parse(text.as_mhlo(generic))))


def _define(op: str, name: str, record: Callable[[], Case], mhlo: bool | None, checks: Checks) -> None:
    """Unless `mhlo` says otherwise, the first case of each StableHLO op is written under its MHLO name too."""
    dialect, _, short = _qualified(op).partition(".")
    if mhlo is None:
        mhlo = dialect == "stablehlo" and all(definition.op != short for definition in defined)
    define(short, name, record, checks)
    if mhlo:
        define(short, f"mhlo_{name}", lambda: _in_mhlo(record()), checks)


def _qualified(op: str) -> str:
    return op if "." in op else f"stablehlo.{op}"


def _source(
    op: str, operands: Sequence[text.Operand], result: Any, regions: Sequence[str], keywords: dict[str, Any]
) -> str:
    name = _qualified(op)
    attributes = text.attributes_of(name, keywords)
    types = [operand.type for operand in operands]
    if result is not None:
        results = text.result_types(result, operands[0] if operands else None)
    elif regions or any("!quant" in each for each in types):
        results = types[:1]
    else:
        results = engine.infer(name, types, mlir.dictionary(attributes)) or types[:1]
    return text.function(name, operands, results, attributes, regions)


def op(
    op: str,
    name: str,
    *values: Any,
    result: Any = None,
    regions: Sequence[str] = (),
    on: Engine = "xla",
    mhlo: bool | None = None,
    **keywords: Any,
) -> None:
    """One op on the arguments of `@main`."""
    checks = take_checks(keywords)
    operands = [text.as_operand(value) for value in values]
    inputs = [operand.array for operand in operands]
    _define(op, name, lambda: _run(_source(op, operands, result, regions, keywords), inputs, on), mhlo, checks)


def derived_op(
    op: str,
    name: str,
    *values: Any,
    how: str,
    expect: Sequence[Any] = (),
    result: Any = None,
    regions: Sequence[str] = (),
    mhlo: bool | None = None,
    **keywords: Any,
) -> None:
    """One op that no engine runs: `how` says how `expect`, or the error, follows from the specification."""
    checks = take_checks(keywords)
    operands = [text.as_operand(value) for value in values]
    outcome = Exception(how) if checks.get("error") else [as_array(value) for value in expect]

    def record() -> Case:
        source = _source(op, operands, result, regions, keywords)
        return Case(source, [operand.array for operand in operands], outcome, derived=how)

    _define(op, name, record, mhlo, checks)


def collective(
    op: str,
    name: str,
    *values: Array,
    grid: tuple[int, int] | None = None,
    result: Any = None,
    regions: Sequence[str] = (),
    how: str | None = None,
    expect: Sequence[Array] = (),
    mhlo: bool | None = None,
    **keywords: Any,
) -> None:
    """One op in each process of a grid. The first axis of each value, and of each of `expect`, counts the processes."""
    checks = take_checks(keywords)
    replicas, partitions = grid or (len(values[0]), 1)
    processes = range(replicas * partitions)
    inputs = [array[index, ...] for index in processes for array in values]

    def record() -> Case:
        source = _source(op, [text.as_operand(array[0, ...]) for array in values], result, regions, keywords)
        results = Entry.parse(source).results * len(processes)
        whole = text.on_grid(
            source.replace("@main", "@process"), [["process"] * partitions] * replicas, inputs, results
        )
        if how:
            outputs = [array[index, ...] for index in processes for array in expect]
            return Case(whole, inputs, Exception(how) if checks.get("error") else outputs, derived=how)
        outputs = engine.run_xla_grid(source, values, replicas, partitions)
        return Case(engine.functions(engine.parse(whole)), inputs, outputs, engine.XLA)

    _define(op, name, record, mhlo, checks)


def written(
    op: str,
    name: str,
    source: str,
    *values: Any,
    on: Engine = "xla",
    mhlo: bool | None = None,
    **checks: Unpack[Checks],
) -> None:
    """Your own text, whose entry is `@main`."""
    inputs = [as_array(value) for value in values]
    _define(op, name, lambda: _run(source, inputs, on), mhlo, checks)


def program(
    op: str,
    name: str,
    function: Callable[..., Any],
    *values: Any,
    shapes: Sequence[str] | None = None,
    mhlo: bool | None = None,
    **checks: Unpack[Checks],
) -> None:
    """A JAX function. With `shapes`, such as `["n, 2"]`, it is exported with those symbolic dimensions."""
    inputs = [as_array(value) for value in values]

    def record() -> Case:
        jitted = jax.jit(function, keep_unused=True)
        if shapes is None:
            return _run(jitted.lower(*inputs).as_text(), inputs, "xla")
        exported = jax.export.export(jitted)(*jax.export.symbolic_args_specs(tuple(inputs), tuple(shapes)))
        outcome: list[Array] | Exception
        try:
            outcome = [np.asarray(result) for result in jax.tree.leaves(exported.call(*inputs))]
        except ValueError as error:  # A shape assertion failed.
            outcome = error
        return Case(engine.functions(engine.parse(exported.mlir_module())), inputs, outcome, engine.XLA)

    _define(op, name, record, mhlo, checks)
