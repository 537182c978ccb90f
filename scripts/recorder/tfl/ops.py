"""Cases of one op, built directly as a flatbuffer, so that no converter rewrites or refuses them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from flatbuffers import flexbuffers
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

from recorder.case import Case, RecordingError, define, take_checks
from recorder.elements import Element
from recorder.tfl import engine
from recorder.tfl.tensors import Operand, as_operand, to_buffer, to_tensor, type_code

# The other ops have options of their own name, or none.
_SHARED_OPTIONS = {
    "Pool2D": "AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D",
    "L2Norm": "L2_NORMALIZATION",
    "Reducer": "MEAN SUM REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD",
    "SequenceRNN": "UNIDIRECTIONAL_SEQUENCE_RNN",
    "Conv3D": "CONV_3D_TRANSPOSE",
    "Random": "MULTINOMIAL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM",
}
_ENUMS = {
    "combiner": schema.CombinerType,
    "fusedActivationFunction": schema.ActivationFunctionType,
    "kernelType": schema.LSTMKernelType,
    "mode": schema.MirrorPadMode,
    "padding": schema.Padding,
    "type": schema.LSHProjectionType,
    "weightsFormat": schema.FullyConnectedOptionsWeightsFormat,
}
_FIRST_VERSIONS = {"BROADCAST_TO": 2}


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
        return Case(text or engine.text(typed), inputs, outcome, engine.version(on))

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


def operator_for(builtin: str, options: Mapping[str, Any]) -> tuple[Any, Any]:
    """The op's code, and the op with its options but no operands."""
    if not hasattr(schema.BuiltinOperator, builtin):
        raise RecordingError(f"TFLite has no builtin op {builtin}: name one with builtin=")
    code, operator = schema.OperatorCodeT(), schema.OperatorT()
    code.builtinCode, code.version = getattr(schema.BuiltinOperator, builtin), _FIRST_VERSIONS.get(builtin, 1)
    code.deprecatedBuiltinCode = min(code.builtinCode, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES)
    if builtin == "CUSTOM":
        code.customCode = options["custom_code"]
        entries = {key: value for key, value in options.items() if key != "custom_code"}
        operator.customOptions = np.frombuffer(flexbuffers.Dumps(entries), np.uint8)
        return code, operator

    stem = next((stem for stem, ops in _SHARED_OPTIONS.items() if builtin in ops.split()), builtin.replace("_", ""))
    for field, union in (("builtinOptions", schema.BuiltinOptions), ("builtinOptions2", schema.BuiltinOptions2)):
        for table in vars(union):
            if table.lower() == f"{stem.lower()}options":
                setattr(operator, f"{field}Type", getattr(union, table))
                setattr(operator, field, _options(getattr(schema, f"{table}T")(), options))
                return code, operator
    if options:
        raise RecordingError(f"the op has no options, and is given {sorted(options)}")
    return code, operator


def _options(table: Any, given: Mapping[str, Any]) -> Any:
    fields = {re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", field): field for field in vars(table)}
    if unknown := given.keys() - fields.keys():
        raise RecordingError(f"the op has the options {list(fields)}, not {sorted(unknown)}")
    strides = {name: 1 for name in fields if name.startswith("stride_")}
    for name, value in {**strides, **given}.items():
        field = fields[name]
        if isinstance(value, Element):
            value = type_code(value)
        elif field in _ENUMS:
            value = getattr(_ENUMS[field], value)
        setattr(table, field, value)
    return table
