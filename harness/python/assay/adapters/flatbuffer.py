"""Writes a program of `tfl` ops as a TFLite model, op for op, so that no converter rewrites it."""

import re
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

from assay.adapters import literals
from assay.adapters.flatbuffer_options import (
    INTERMEDIATES,
    STABLEHLO,
    builtin_options,
    custom_options,
    sparsity,
    stablehlo_options,
)
from assay.adapters.generic import Block, Op
from assay.engines.tfl.operators import operator_for
from assay.engines.tfl.tensors import Operand, to_buffer, to_tensor
from assay.errors import Refusal
from assay.ir.elements import i64

Value: TypeAlias = int | Operand
"""A tensor of the subgraph, or a constant, which is written where it is used."""
Scope: TypeAlias = ChainMap[str, Value]

_ABSENT = -1
_QUANTIZED = re.compile(r"!quant\.uniform<([iu])(\d+)(?:<[^>]*>)?:\w+(?::(\d+))?, \{?([^}>]*)\}?>")
_CONSTANTS = (
    "arith.constant",
    "stablehlo.constant",
    "tf.Const",
    "tfl.pseudo_const",
    "tfl.pseudo_qconst",
    "tfl.pseudo_sparse_const",
    "tfl.pseudo_sparse_qconst",
)
_STATE_OPERANDS = {
    "BIDIRECTIONAL_SEQUENCE_LSTM": (35, 36, 37, 38),
    "LSTM": (18, 19),
    "SVDF": (4,),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": (18, 19),
    "UNIDIRECTIONAL_SEQUENCE_RNN": (4,),
}
# The places of the input and the bias. Beside 16-bit inputs a bias has 64 bits, though the text may say 32.
_BIASED = {"CONV_2D": (0, 2), "DEPTHWISE_CONV_2D": (0, 2), "FULLY_CONNECTED": (0, 2), "TRANSPOSE_CONV": (2, 3)}


def _operand(tensor_type: str) -> Operand:
    """One without elements, which has the type's element type and quantization."""
    spelling = literals.split_type(tensor_type)[1]
    if not (match := _QUANTIZED.fullmatch(spelling)):
        return Operand(literals.element(spelling)([]))
    storage = literals.element(f"{'ui' if match[1] == 'u' else 'i'}{match[2]}")
    pairs = [pair.partition(":") for pair in match[4].split(",")]
    scales, zero_points = [float(pair[0]) for pair in pairs], [int(pair[2] or 0) for pair in pairs]
    return Operand(storage([]), scale=scales, zero_point=zero_points, axis=int(match[3] or 0))


def _constant(op: Op) -> Operand:
    (declared,) = map(_operand, op.results.values())
    constant = replace(
        declared, array=literals.dense(op.attributes["value"]).astype(declared.array.dtype), role="const"
    )
    if "s_param" not in op.attributes:
        return constant
    stored = literals.dense(op.attributes["compressed_data"]).astype(declared.array.dtype)
    return replace(constant, sparsity=sparsity(op.attributes["s_param"]), stored=stored)


class _Subgraph:
    def __init__(self, model: Any, functions: dict[str, Block]) -> None:
        self.model, self.functions = model, functions
        self.index, self.graph = len(model.subgraphs), schema.SubGraphT()
        self.graph.name, self.graph.tensors, self.graph.operators = f"graph{self.index}", [], []
        model.subgraphs.append(self.graph)

    def add(self, operand: Operand) -> int:
        tensor = to_tensor(operand, f"t{len(self.graph.tensors)}")
        if operand.role == "const":
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(to_buffer(operand))
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def declare(self, tensor_type: str) -> int:
        shape, element = literals.split_type(tensor_type)
        is_handle = element.startswith("!tf_type.resource")
        index = self.add(_operand("tensor<i32>" if is_handle else tensor_type))
        tensor = self.graph.tensors[index]
        if is_handle:
            tensor.type = schema.TensorType.RESOURCE
        tensor.shape, tensor.hasRank = [abs(size) for size in shape or ()], shape is not None
        tensor.shapeSignature = shape if shape and -1 in shape else None
        return index

    def tensors(self, values: Sequence[Value]) -> list[int]:
        return [value if isinstance(value, int) else self.add(value) for value in values]

    def fill(self, block: Block, outer: Scope, captured: dict[str, str], carried: bool = False) -> int:
        """Takes the block's arguments and then the captured values, which a loop's body also hands back."""
        inputs = {name: self.declare(text) for name, text in (block.arguments | captured).items()}
        results = self.inline(block, outer.new_child(dict(inputs)))
        self.graph.inputs = list(inputs.values())
        self.graph.outputs = self.tensors(results) + [inputs[name] for name in captured if carried]
        return self.index

    def inline(self, block: Block, scope: Scope) -> list[Value]:
        for op in block.ops[:-1]:
            scope.update(zip(op.results, self.op(op, scope), strict=False))
        return [scope[name] for name in block.ops[-1].operands]

    def function(self, reference: str) -> Block:
        if (name := literals.symbol(reference)) not in self.functions:
            raise Refusal(f"the function @{name} has no body")
        return self.functions[name]

    def branch(self, block: Block, outer: Scope, captured: dict[str, str], carried: bool = False) -> int:
        return _Subgraph(self.model, self.functions).fill(block, outer, captured, carried)

    def op(self, op: Op, scope: Scope) -> Sequence[Value]:
        operands, results = [scope[name] for name in op.operands], list(op.results.values())
        if op.name in _CONSTANTS:
            return [_constant(op)]
        match op.name:
            case "tfl.no_value":
                return [_ABSENT]
            case "quantfork.stats":
                return operands
            case "func.call" | "stablehlo.composite":
                body = self.function(op.attributes.get("callee") or op.attributes["decomposition"])
                return self.inline(body, ChainMap(dict(zip(body.arguments, operands, strict=True))))
            case "tfl.call_once":
                index = self.branch(self.function(op.attributes["session_init_function"]), ChainMap(), {})
                return self.emit("CALL_ONCE", {"init_subgraph_index": index}, [], [])
            case "tf.If" | "tfl.if" | "tfl.while":
                return self.control_flow(op, operands, scope)
            case "tfl.custom":
                return self.emit("CUSTOM", custom_options(op), operands, results)
        dialect, _, name = op.name.partition(".")
        if dialect == "stablehlo" and name in STABLEHLO:
            subgraphs = {STABLEHLO[name]: self.branch(op.regions[0], scope, {})} if op.regions else {}
            return self.emit(f"STABLEHLO_{name.upper()}", stablehlo_options(op) | subgraphs, operands, results)
        builtin = op.name.removeprefix("tfl.").upper()
        if not hasattr(schema.BuiltinOperator, builtin):
            raise Refusal(f"TFLite has no builtin op for {op.name}")
        self.adjust(builtin, op, operands)
        intermediates = [op.attributes[name] for name in INTERMEDIATES if name in op.attributes]
        return self.emit(builtin, builtin_options(op, builtin), operands, results, intermediates)

    @staticmethod
    def adjust(builtin: str, op: Op, operands: list[Value]) -> None:
        """Undoes what the dialect does to states and to wide biases."""
        for at in _STATE_OPERANDS.get(builtin, ()):
            if not isinstance(state := operands[at], Operand):
                raise Refusal(f"the state of {op.name} is not a constant")
            operands[at] = replace(state, role="state")
        if builtin == "SVDF" and "uniform<i8" in op.operand_types[4]:
            raise Refusal("only TFLite Micro has SVDF with a state of 8 bits; TFLite writes past its end")
        source, at = _BIASED.get(builtin, (0, len(operands)))
        bias = operands[at] if at < len(operands) else None
        is_narrow = "quantized_bias_type" in op.attributes
        if isinstance(bias, Operand) and "uniform<i16" in op.operand_types[source] and not is_narrow:
            operands[at] = replace(bias, array=i64(bias.array))

    def control_flow(self, op: Op, operands: list[Value], scope: Scope) -> list[int]:
        inner = [each for region in op.regions for top in region.ops for each in top.walk()]
        used = {name: text for each in inner for name, text in zip(each.operands, each.operand_types, strict=True)}
        captured = {name: text for name, text in used.items() if isinstance(at := scope.get(name), int) and at >= 0}
        operands, results = operands + [scope[name] for name in captured], list(op.results.values())
        first, second = op.regions or [self.function(op.attributes[name]) for name in ("then_branch", "else_branch")]
        is_loop = op.name == "tfl.while"
        indices = self.branch(first, scope, captured), self.branch(second, scope, captured, carried=is_loop)
        if is_loop:
            options = dict(zip(("cond_subgraph_index", "body_subgraph_index"), indices, strict=True))
            return self.emit("WHILE", options, operands, [*results, *captured.values()])
        options = dict(zip(("then_subgraph_index", "else_subgraph_index"), indices, strict=True))
        return self.emit("IF", options, operands, results)

    def emit(
        self,
        builtin: str,
        options: dict[str, Any],
        operands: Sequence[Value],
        results: Sequence[str],
        intermediates: Sequence[str] = (),
    ) -> list[int]:
        code, operator = operator_for(builtin, options)
        operator.opcodeIndex = len(self.model.operatorCodes)
        operator.inputs = self.tensors(operands)
        operator.outputs = outputs = [self.declare(text) for text in results]
        operator.intermediates = [self.declare(text) for text in intermediates]
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return outputs


def storage_of(tensor_type: str) -> np.dtype[Any]:
    return _operand(tensor_type).array.dtype


def to_model(functions: dict[str, Block]) -> bytes:
    model = schema.ModelT()
    model.version, model.operatorCodes, model.subgraphs, model.buffers = 3, [], [], [schema.BufferT()]
    try:
        _Subgraph(model, functions).fill(functions["main"], ChainMap(), {})
    except RecursionError:
        raise Refusal("a model cannot hold recursion") from None
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))
