"""An op's code and options in a flatbuffer."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from flatbuffers import flexbuffers
from tensorflow.lite.python import schema_py_generated as schema

from assay.engines.tfl.tensors import type_code
from assay.errors import Refusal
from assay.ir.elements import Element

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


def operator_for(builtin: str, options: Mapping[str, Any]) -> tuple[Any, Any]:
    """The op's code, and the op with its options but no operands. A custom op's may come `encoded` already."""
    if not hasattr(schema.BuiltinOperator, builtin):
        raise Refusal(f"TFLite has no builtin op {builtin}: name one with builtin=")
    code, operator = schema.OperatorCodeT(), schema.OperatorT()
    code.builtinCode, code.version = getattr(schema.BuiltinOperator, builtin), _FIRST_VERSIONS.get(builtin, 1)
    code.deprecatedBuiltinCode = min(code.builtinCode, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES)
    if builtin == "CUSTOM":
        code.customCode = options["custom_code"]
        entries = {key: value for key, value in options.items() if key != "custom_code"}
        operator.customOptions = np.frombuffer(
            entries["encoded"] if "encoded" in entries else flexbuffers.Dumps(entries), np.uint8
        )
        return code, operator

    stem = next((stem for stem, ops in _SHARED_OPTIONS.items() if builtin in ops.split()), builtin.replace("_", ""))
    for field, union in (("builtinOptions", schema.BuiltinOptions), ("builtinOptions2", schema.BuiltinOptions2)):
        for table in vars(union):
            if table.lower() == f"{stem.lower()}options":
                setattr(operator, f"{field}Type", getattr(union, table))
                setattr(operator, field, _options(getattr(schema, f"{table}T")(), options))
                return code, operator
    if options:
        raise Refusal(f"the op has no options, and is given {sorted(options)}")
    return code, operator


def _options(table: Any, given: Mapping[str, Any]) -> Any:
    fields = {re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", field): field for field in vars(table)}
    if unknown := given.keys() - fields.keys():
        raise Refusal(f"the op has the options {list(fields)}, not {sorted(unknown)}")
    strides = {name: 1 for name in fields if name.startswith("stride_")}
    for name, value in {**strides, **given}.items():
        field = fields[name]
        if isinstance(value, Element):
            value = type_code(value)
        elif field in _ENUMS and isinstance(value, str):
            value = getattr(_ENUMS[field], value)
        setattr(table, field, value)
    return table
