"""What a TFLite model stores for an op's attributes."""

import re
from typing import Any

import numpy as np
from tensorflow.lite.python import schema_py_generated as schema

from assay.adapters import literals
from assay.adapters.generic import Op
from assay.errors import Refusal
from assay.ir.signature import items_at

INTERMEDIATES = [f"input_to_{gate}_intermediate" for gate in ("input", "forget", "cell", "output")]
INTERMEDIATES.append("effective_hidden_scale_intermediate")
# The options that the dialect leaves to the type of the last result.
_RESULT_TYPES = {"ARG_MAX": "output_type", "ARG_MIN": "output_type", "SHAPE": "out_type", "UNIQUE": "idx_out_type"}
# The ops of StableHLO that TFLite has kernels for, and the option that names the subgraph of a region.
STABLEHLO = dict.fromkeys(["add", "and", "gather", "maximum", "minimum", "multiply", "pad", "shift_left"], "")
STABLEHLO |= {"reduce_window": "body_subgraph_index", "scatter": "update_computation_subgraph_index"}


def builtin_options(op: Op, builtin: str) -> dict[str, Any]:
    def option(name: str, text: str) -> Any:
        if name.endswith(("_dtype", "_bias_type")):
            return literals.element(text)
        value = literals.value(text)
        return value.decode() if isinstance(value, bytes) else value

    skipped = ("qtype", *INTERMEDIATES)
    names = [name for name in op.attributes if name not in skipped and name[0] != "_" and "." not in name]
    options: dict[str, Any] = {name: option(name, op.attributes[name]) for name in names}
    if builtin in _RESULT_TYPES:
        options[_RESULT_TYPES[builtin]] = literals.element(literals.split_type([*op.results.values()][-1])[1])
    if builtin in ("ADD", "SUB"):
        options.setdefault("pot_scale_int16", False)
    return options


def _fields(record: str) -> dict[str, Any]:
    """Of `<name = value, ...>`."""
    pairs = (item.partition(" = ") for item in items_at(record, record.index("<"))[0])
    return {name: literals.value(text) for name, _, text in pairs}


def stablehlo_options(op: Op) -> dict[str, Any]:
    """The fields of a record are options of their own, and a window leaves nothing to a default."""
    options: dict[str, Any] = {}
    if op.name == "stablehlo.reduce_window":
        rank = len(literals.value(op.attributes["window_dimensions"]))
        options = dict.fromkeys(["window_strides", "base_dilations", "window_dilations"], [1] * rank)
        options["padding"] = [0, 0] * rank
    for name, value in builtin_options(op, "").items():
        if name.endswith("dimension_numbers"):
            options |= _fields(value)
        else:
            options[name] = value.ravel().tolist() if isinstance(value, np.ndarray) else value
    return options


def custom_options(op: Op) -> dict[str, Any]:
    digits = re.search(r'"0x(\w*)"', op.attributes.get("custom_option", ""))
    if not digits:
        raise Refusal("the options of tfl.custom are not in hex")
    return {"custom_code": literals.value(op.attributes["custom_code"]), "encoded": bytes.fromhex(digits[1])}


def sparsity(text: str) -> Any:
    """Of a #tfl.sparsity_parameter."""
    head, _, levels = text.partition(", dim_metadata = ")
    fields, parameters = _fields(f"{head}>"), schema.SparsityParametersT()
    parameters.traversalOrder, parameters.blockMap = fields["traversal_order"], fields["block_map"]
    parameters.dimMetadata = []
    for given in map(_fields, re.findall(r"<[^<>]*>", levels)):
        level = schema.DimensionMetadataT()
        level.format, level.denseSize = getattr(schema.DimensionType, given["format"]), given["dense_size"]
        if level.format == schema.DimensionType.SPARSE_CSR:
            level.arraySegmentsType = level.arrayIndicesType = schema.SparseIndexVector.Int32Vector
            level.arraySegments, level.arrayIndices = schema.Int32VectorT(), schema.Int32VectorT()
            level.arraySegments.values, level.arrayIndices.values = given["segments"], given["indices"]
        parameters.dimMetadata.append(level)
    return parameters
