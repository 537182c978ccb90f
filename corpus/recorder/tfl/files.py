"""Cases whose program is the .tflite file itself, which test the reader of that format."""

from collections.abc import Callable, Sequence
from typing import Any, Unpack

from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

from assay.engines.tfl import engine
from assay.engines.tfl.operators import operator_for
from assay.engines.tfl.tensors import as_operand, to_buffer, to_tensor
from assay.ir.elements import as_array
from recorder.case import Case, Checks, define


def file(
    name: str, build: Callable[[], bytes], *inputs: Any, on: engine.Kernels = "reference", **checks: Unpack[Checks]
) -> None:
    """Defines a case folder from the model that `build` gives."""

    def record() -> Case:
        model, arrays = build(), [as_array(value) for value in inputs]
        return Case(name, arrays, engine.outcome(model, arrays, on), engine.version(on), model=model)

    define(name, name, record, checks)


class Graph:
    """A subgraph that is put together op by op. Tensors are their numbers. The first one makes the model."""

    def __init__(self, sibling: "Graph | None" = None) -> None:
        self.model: Any = sibling.model if sibling else schema.ModelT()
        if not sibling:
            self.model.version, self.model.buffers = 3, [schema.BufferT()]
            self.model.operatorCodes, self.model.subgraphs = [], []
        self.index, self.graph = len(self.model.subgraphs), schema.SubGraphT()
        self.graph.tensors, self.graph.operators, self.graph.inputs = [], [], []
        self.model.subgraphs.append(self.graph)

    def tensor(self, value: Any) -> int:
        """A constant, a state, or a tensor like this one that an op will give."""
        operand, index = as_operand(value), len(self.graph.tensors)
        self.graph.tensors.append(to_tensor(operand, f"t{index}"))
        if operand.role == "const":
            self.graph.tensors[index].buffer = len(self.model.buffers)
            self.model.buffers.append(to_buffer(operand))
        return index

    def input(self, like: Any) -> int:
        self.graph.inputs.append(index := self.tensor(like))
        return index

    def op(self, builtin: str, operands: Sequence[int], like: Any, /, **options: Any) -> int:
        code, operator = operator_for(builtin, options)
        result = self.tensor(like)
        operator.opcodeIndex, operator.inputs, operator.outputs = len(self.model.operatorCodes), operands, [result]
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return result

    def gives(self, *results: int) -> bytes:
        """The whole model as it then stands."""
        self.graph.outputs = results
        return bytes(flatbuffer_utils.convert_object_to_bytearray(self.model))
