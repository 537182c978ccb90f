"""Carries TFLite ops past TensorFlow's importer as custom ops, which it does not look into."""

import re
from typing import Any

import numpy as np
from tensorflow.lite.python import schema_py_generated as schema

from assay.ir import mlir

_CODE = "assay.bidirectional_sequence_lstm."
_DISGUISED = re.compile(rf'"tfl\.custom"(\([^)]*\)) <\{{custom_code = "{re.escape(_CODE)}(\d+)".*?\}}>')
_ACTIVATIONS = {code: name for name, code in vars(schema.ActivationFunctionType).items() if name.isupper()}


def _builtin_of(code: Any) -> int:
    """An entry of a model's operator codes has the op in one of two fields, by its age."""
    return int(max(code.builtinCode, code.deprecatedBuiltinCode))


def _make_custom(code: Any, name: str) -> Any:
    code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.CUSTOM
    code.customCode = name
    return code


def hide_splits(model: Any) -> None:
    """SPLIT_V is the one op whose verifier would object to made-up values in a long constant."""
    for code in model.operatorCodes or []:
        if _builtin_of(code) == schema.BuiltinOperator.SPLIT_V:
            _make_custom(code, "SplitV")


def hide_bidirectional_lstms(model: Any) -> list[str]:
    """The importer crashes on these. Each becomes a numbered custom op. Gives the attributes of each."""
    attributes: list[str] = []
    for operator in (operator for graph in model.subgraphs for operator in graph.operators or []):
        if _builtin_of(model.operatorCodes[operator.opcodeIndex]) == schema.BuiltinOperator.BIDIRECTIONAL_SEQUENCE_LSTM:
            operator.opcodeIndex = len(model.operatorCodes)
            model.operatorCodes.append(_make_custom(schema.OperatorCodeT(), f"{_CODE}{len(attributes)}"))
            attributes.append(_attributes(operator.builtinOptions))
            operator.builtinOptions, operator.builtinOptionsType = None, schema.BuiltinOptions.NONE
    return attributes


def reveal_bidirectional_lstm(line: str, attributes: list[str]) -> str:
    return _DISGUISED.sub(lambda op: f'"tfl.bidirectional_sequence_lstm"{op[1]} <{attributes[int(op[2])]}>', line)


def _attributes(options: Any) -> str:
    if not isinstance(options, schema.BidirectionalSequenceLSTMOptionsT) or (
        options.fusedActivationFunction not in _ACTIVATIONS
    ):
        raise ValueError("a bidirectional LSTM lacks its options")
    return mlir.dictionary(
        {
            "asymmetric_quantize_inputs": str(options.asymmetricQuantizeInputs).lower(),
            "cell_clip": f"{mlir.float_literal(np.float32(options.cellClip))} : f32",
            "fused_activation_function": mlir.quoted(_ACTIVATIONS[options.fusedActivationFunction]),
            "merge_outputs": str(options.mergeOutputs).lower(),
            "proj_clip": f"{mlir.float_literal(np.float32(options.projClip))} : f32",
            "time_major": str(options.timeMajor).lower(),
        }
    )
