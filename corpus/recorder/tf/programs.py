"""Cases of many ops: traced functions, TF1-style graphs, and text that is written by hand."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias, Unpack

import tensorflow as tf

from assay.engines.tf import engine
from assay.engines.tf.state import restart
from assay.importer.graph import imported
from assay.ir.elements import Array, as_array, element_of
from assay.ir.mlir import Shape
from recorder.case import Case, Checks, RecordingError, define
from recorder.tf.text import Form, in_form

Function: TypeAlias = Callable[..., Any]


def program(
    op: str,
    name: str,
    function: Function,
    *inputs: Any,
    form: Form | Sequence[Form] = "functional",
    shapes: Sequence[Shape] | None = None,
    **checks: Unpack[Checks],
) -> None:
    """Defines a case from a Python function that `tf.function` traces, without AutoGraph.

    With several forms there is a case for each, named `<name>_<form>`. `shapes` declares the arguments less exactly
    than the inputs do, which also keeps TensorFlow from finding an error before the program runs.
    """
    _define_forms(op, name, form, partial(_record_program, function, inputs, shapes), checks)


def graph(
    op: str,
    name: str,
    function: Function,
    *inputs: Any,
    form: Form | Sequence[Form] = "raw",
    shapes: Sequence[Shape] | None = None,
    **checks: Unpack[Checks],
) -> None:
    """Like `program`, but builds a graph with TF1's control flow and reference variables, and runs it in a session."""
    _define_forms(op, name, form, partial(_record_graph, function, inputs, shapes), checks)


def written(op: str, name: str, text: str, function: Function, *inputs: Any, **checks: Unpack[Checks]) -> None:
    """Defines a case from MLIR text with a `@main`. `function`, called eagerly, does the same in TensorFlow."""

    def record() -> Case:
        restart()
        arrays = [as_array(value) for value in inputs]
        return Case(text, arrays, engine.outcome(lambda: function(*map(engine.to_tensor, arrays))), engine.VERSION)

    define(op, name, record, checks)


def _define_forms(
    op: str, name: str, forms: Form | Sequence[Form], record: Callable[[Form], Case], checks: Checks
) -> None:
    named = {name: forms} if isinstance(forms, str) else {f"{name}_{form}": form for form in forms}
    for case_name, form in named.items():
        define(op, case_name, partial(record, form), checks)


def _specs(arrays: Sequence[Array], shapes: Sequence[Shape] | None) -> list[Any]:
    declared = [array.shape for array in arrays] if shapes is None else shapes
    return [tf.TensorSpec(s, engine.dtype(element_of(a.dtype))) for a, s in zip(arrays, declared, strict=True)]


def _record_program(function: Function, inputs: Sequence[Any], shapes: Sequence[Shape] | None, form: Form) -> Case:
    restart()
    arrays = [as_array(value) for value in inputs]
    traced = tf.function(lambda *arguments: function(*arguments), autograph=False)
    concrete = traced.get_concrete_function(*_specs(arrays, shapes))
    if concrete.captured_inputs:
        raise RecordingError("the function captures a tensor or resource: make it inside the function, or pass it in")
    outcome = engine.outcome(lambda: concrete(*map(engine.to_tensor, arrays)))
    raw = tf.mlir.experimental.convert_function(concrete, pass_pipeline="")
    return Case(in_form(raw, form), arrays, outcome, engine.VERSION)


def _record_graph(function: Function, inputs: Sequence[Any], shapes: Sequence[Shape] | None, form: Form) -> Case:
    arrays = [as_array(value) for value in inputs]
    tf.compat.v1.disable_control_flow_v2()
    try:
        with tf.Graph().as_default() as built:
            feeds = [tf.compat.v1.placeholder(spec.dtype, spec.shape) for spec in _specs(arrays, shapes)]
            fetches = [tf.identity(result) for result in tf.nest.flatten(function(*feeds))]
    finally:
        tf.compat.v1.enable_control_flow_v2()
    with tf.compat.v1.Session(graph=built, config=engine.session_config()) as session:
        outcome = engine.outcome(lambda: session.run(fetches, dict(zip(feeds, arrays, strict=True))))
    if not isinstance(outcome, Exception):  # A session gives quantized tensors as their storage.
        outcome = [engine.element(fetch.dtype)(array) for fetch, array in zip(fetches, outcome, strict=True)]
    raw = imported(built.as_graph_def(), "", feeds, fetches)
    return Case(in_form(raw, form), arrays, outcome, engine.VERSION)
