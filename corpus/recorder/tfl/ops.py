"""Cases of one op, built directly as a flatbuffer, so that no converter rewrites or refuses them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

from assay.engines.tfl import engine
from assay.engines.tfl.operators import operator_for
from assay.engines.tfl.tensors import Operand, as_operand, to_buffer, to_tensor
from recorder.case import Case, define, take_checks
from recorder.tfl.text import text_of


def op(
    op_name: str,
    name: str,
    /,
    *operands: Any,
    result: Any = None,
    intermediates: Sequence[Any] = (),
    builtin: str | None = None,
    on: engine.Kernels = "reference",
    text: str | None = None,
    **keywords: Any,
) -> None:
    """Defines a case of one op. The other keywords are the op's options, in snake case, and those of `Checks`."""
    checks = take_checks(keywords)

    def record() -> Case:
        given = [None if each is None else as_operand(each) for each in operands]
        declared = given[0] if result is None else result
        results = [as_operand(each) for each in (declared if isinstance(declared, list) else [declared])]
        inputs = [each.array for each in given if each and each.role == "input"]

        def model(shapes: Sequence[Sequence[int] | None]) -> bytes:
            outputs = list(zip(results, shapes, strict=True))
            return _model((builtin or op_name).upper(), keywords, given, outputs, [*map(as_operand, intermediates)])

        unranked = model([None] * len(results))
        outcome = engine.outcome(unranked, inputs, on)
        typed = unranked if isinstance(outcome, Exception) else model([array.shape for array in outcome])
        return Case(text or text_of(typed), inputs, outcome, engine.version(on))

    define(op_name, name, record, checks)


def _model(
    builtin: str,
    options: Mapping[str, Any],
    operands: Sequence[Operand | None],
    results: Sequence[tuple[Operand, Sequence[int] | None]],
    intermediates: Sequence[Operand],
) -> bytes:
    model, graph = schema.ModelT(), schema.SubGraphT()
    code, operator = operator_for(builtin, options)
    model.version, model.operatorCodes, model.subgraphs, model.buffers = 3, [code], [graph], [schema.BufferT()]
    graph.name, graph.operators, graph.tensors, graph.inputs = "main", [operator], [], []

    def add(operand: Operand, shape: Sequence[int] | None) -> int:
        tensor = to_tensor(operand, f"t{len(graph.tensors)}")
        tensor.shape, tensor.hasRank = list(shape or ()), shape is not None
        if operand.role == "const":
            tensor.buffer = len(model.buffers)
            model.buffers.append(to_buffer(operand))
        graph.tensors.append(tensor)
        return len(graph.tensors) - 1

    operator.inputs = [add(each, each.array.shape) if each else -1 for each in operands]
    graph.inputs = [at for at, each in zip(operator.inputs, operands, strict=True) if each and each.role == "input"]
    graph.outputs = operator.outputs = [add(replace(each, role="input", sparsity=None), s) for each, s in results]
    operator.intermediates = [add(each, [0]) for each in intermediates]
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))
