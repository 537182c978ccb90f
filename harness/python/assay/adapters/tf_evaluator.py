"""Runs the `tf` dialect op by op on TensorFlow's kernels, or traces it into the graph that is being built."""

import functools
from collections import ChainMap
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import tensorflow as tf

from assay.adapters import literals
from assay.adapters.generic import Block, Op
from assay.adapters.protocol import as_element
from assay.adapters.tf_kernels import Kernel, holds_state
from assay.engines.tf import engine
from assay.errors import Refusal
from assay.ir.elements import Array

Scope: TypeAlias = ChainMap[str, Any]
Routine: TypeAlias = Callable[[Sequence[Any]], list[Any]]

_CALLEES = {
    "func.call": "callee",
    "tf.LegacyCall": "f",
    "tf.PartitionedCall": "f",
    "tf.StatefulPartitionedCall": "f",
}

_dense = functools.lru_cache(maxsize=256)(literals.dense)


def _truth(condition: Any) -> bool:
    return bool(tf.raw_ops.ToBool(input=condition))


class Evaluator:
    """Only the control flow is ours."""

    def __init__(self, functions: dict[str, Block]) -> None:
        self.functions = functions
        self.holds_state = any(holds_state(op) for body in functions.values() for top in body.ops for op in top.walk())
        self.kernels: dict[int, Kernel] = {}

    def function(self, reference: str) -> Routine:
        if (name := literals.symbol(reference)) not in self.functions:
            raise Refusal(f"the function @{name} has no body")
        return self.region(self.functions[name], ChainMap())

    def region(self, block: Block, outer: Scope) -> Routine:
        def run(arguments: Sequence[Any]) -> list[Any]:
            scope = outer.new_child(dict(zip(block.arguments, arguments, strict=False)))
            for op in block.ops[:-1]:
                if op.name.startswith("tf_executor.") and not op.regions:
                    raise Refusal(f"{op.name} needs TensorFlow's graph executor")
                scope.update(zip(op.results, self.op(op, self.operands(op, scope), scope), strict=True))
            return self.operands(block.ops[-1], scope)

        return run

    @staticmethod
    def operands(op: Op, scope: Scope) -> list[Any]:
        if not all(name in scope for name in op.operands):
            raise Refusal("the graph is not in the order of its dependencies")
        return [scope[name] for name in op.operands]

    def routines(self, op: Op, scope: Scope, *names: str) -> list[Routine]:
        """An op's regions, or in its functional form the functions that these attributes name."""
        if op.regions:
            return [self.region(region, scope) for region in op.regions]
        texts = [op.attributes[name] for name in names]
        return [self.function(each) for text in texts for each in (literals.value(text) if text[0] == "[" else [text])]

    def op(self, op: Op, operands: list[Any], scope: Scope) -> list[Any]:
        match op.name.removesuffix("Region"):
            case "tf.Const" | "arith.constant":
                return [engine.to_tensor(_dense(op.attributes["value"]))]
            case "tf_executor.graph":
                return self.region(op.regions[0], scope)([])[: len(op.results)]
            case "tf_executor.island":
                return [*self.region(op.regions[0], scope)([]), None]
            case "tf.If":
                return self.routines(op, scope, "then_branch", "else_branch")[not _truth(operands[0])](operands[1:])
            case "tf.Case":
                branches, index = self.routines(op, scope, "branches"), int(operands[0])
                return branches[index if 0 <= index < len(branches) else -1](operands[1:])
            case "tf.While":
                condition, body = self.routines(op, scope, "cond", "body")
                while _truth((answer := condition(operands))[0]):
                    operands = body(answer[1:] or operands)
                return answer[1:] or operands
            case name if name in _CALLEES:
                return self.function(op.attributes[_CALLEES[name]])(operands)
            case _:
                if id(op) not in self.kernels:
                    self.kernels[id(op)] = Kernel(op, operands)
                return self.apply(self.kernels[id(op)], operands)

    def apply(self, kernel: Kernel, operands: list[Any]) -> list[Any]:
        return kernel.run(operands)


def typed_inputs(main: Block, inputs: Sequence[Array]) -> list[Array]:
    if len(inputs) != len(main.arguments):
        raise Refusal("the module binds some of the arguments")
    elements = [literals.element(literals.split_type(text)[1]) for text in main.arguments.values()]
    return list(map(as_element, inputs, elements))
