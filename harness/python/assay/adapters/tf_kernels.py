"""Runs one op of the `tf` dialect on TensorFlow's own kernel, with the attributes that the dialect leaves to types."""

import keyword
from collections.abc import Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import op_def_library, op_def_registry

from assay.adapters import literals
from assay.adapters.generic import Op
from assay.engines.tf import attributes, engine
from assay.engines.tf.attributes import is_list
from assay.errors import Refusal
from assay.ir.signature import items_at

_ONLY_IN_THE_DIALECT = ("device", "is_stateless", "operandSegmentSizes", "resultSegmentSizes")
# TensorFlow calls these stateful, though they leave nothing behind.
_ONLY_ORDERED = ("tf.Assert", "tf.Case", "tf.CheckNumerics", "tf.If", "tf.Print", "tf.While")


def dtype_of(spelling: str) -> Any:
    if spelling.startswith(("!tf_type.resource", "!tf_type.variant")):
        return tf.resource if spelling.startswith("!tf_type.resource") else tf.variant
    element = literals.element(spelling)
    try:
        return engine.dtype(element)
    except TypeError:
        raise Refusal(f"TensorFlow has no type {spelling}") from None


def _groups(op: Op, arguments: Sequence[Any], items: Sequence[Any], side: str) -> list[Sequence[Any]]:
    """The operands or results that belong to each of the op's declared inputs or outputs."""
    lists = sum(map(is_list, arguments))
    each_list = (len(items) - len(arguments) + lists) // max(lists, 1)
    sizes = [each_list if is_list(argument) else 1 for argument in arguments]
    if given := op.attributes.get(f"{side}SegmentSizes"):
        sizes = literals.value(given)
    if sum(sizes) != len(items) or len(sizes) != len(arguments):
        raise Refusal(f"{op.name} has other {side}s than TensorFlow's op")
    return [items[sum(sizes[:index]) :][:size] for index, size in enumerate(sizes)]


def _from_subtypes(op: Op) -> dict[str, Any]:
    """What the first handle that declares its contents says of them."""
    for text in [*op.results.values(), *op.operand_types]:
        spelling = literals.split_type(text)[1]
        if spelling.startswith(("!tf_type.resource<", "!tf_type.variant<")):
            shape, element = literals.split_type(items_at(spelling, spelling.index("<"))[0][0])
            return {"dtype": dtype_of(element), "element_dtype": dtype_of(element), "shape": shape}
    return {}


def _derived(op: Op, op_def: Any, operands: Sequence[Any]) -> dict[str, Any]:
    results = [literals.split_type(text) for text in op.results.values()]
    found = {"output_shapes": [shape for shape, _ in results]} | _from_subtypes(op)
    sides = (
        (op_def.output_arg, [dtype_of(element) for _, element in results], "result"),
        (op_def.input_arg, [operand.dtype for operand in operands], "operand"),
    )
    for arguments, dtypes, side in sides:
        for argument, group in zip(arguments, _groups(op, arguments, dtypes, side), strict=True):
            if argument.is_ref:
                raise Refusal(f"{op.name} needs a graph, as it has a reference")
            found[argument.number_attr] = len(group)
            found[argument.type_list_attr] = group
            if group:
                found[argument.type_attr] = group[0]
    return found


def _given(kind: str, text: str) -> Any:
    if kind == "type":
        return dtype_of(text)
    if kind == "list(type)":
        return [dtype_of(item) for item in items_at(text, 0)[0]]
    if "func" in kind or "tensor" in kind:
        raise Refusal(f"an op with an attribute of type {kind} cannot run alone")
    return literals.value(text)


def _attributes(op: Op, op_def: Any, operands: Sequence[Any]) -> tuple[Any, ...]:
    """Names and values in turn, as the runtime takes them."""
    given = {"template" if name == "strtemplate" else name: text for name, text in op.attributes.items()}
    known = {each.name for each in op_def.attr}.union(_ONLY_IN_THE_DIALECT)
    if unknown := [name for name in given if name not in known and name[0] != "_" and "." not in name]:
        raise Refusal(f"TensorFlow's {op_def.name} has no attribute {unknown[0]}")
    derived = _derived(op, op_def, operands)
    flat: list[Any] = []
    for each in op_def.attr:
        text = given.get(each.name)
        if each.name == "shared_name" and text in (None, '""'):
            value: Any = f"op{id(op)}"  # In a graph, the node's name would keep it apart.
        elif text is not None and not (each.name in derived and text.startswith('"')):
            value = _given(each.type, text)
        elif each.name in derived:
            value = derived[each.name]
        elif each.default_value.type:
            value = each.default_value.type
        else:
            continue
        flat += [each.name, attributes.for_runtime(each.type, value)]
    return tuple(flat)


def _definition(op: Op) -> Any:
    return op_def_registry.get(op.name.removeprefix("tf.")) if op.name.startswith("tf.") else None


def holds_state(op: Op) -> bool:
    return op.name not in _ONLY_ORDERED and bool((op_def := _definition(op)) and op_def.is_stateful)


class Kernel:
    """An op with its attributes read, for operands of the types of these."""

    def __init__(self, op: Op, operands: Sequence[Any]) -> None:
        self.op = op
        self.op_def = _definition(op)
        if self.op_def is None:
            raise Refusal(f"TensorFlow has no kernel for {op.name}")
        self.attributes = _attributes(op, self.op_def, operands)

    def run(self, operands: Sequence[Any]) -> list[Any]:
        if not tf.executing_eagerly():
            return self._traced(operands)
        name = self.op_def.name.encode()
        context.ensure_initialized()
        try:
            return execute.execute(name, len(self.op.results), operands, self.attributes, context.context()) or []
        except (TypeError, ValueError) as error:
            raise Refusal(f"TensorFlow does not take this {self.op.name}: {error}") from None

    def call(self, operands: Sequence[str]) -> str:
        """As Python, for operands of these names."""
        inputs = self.op_def.input_arg
        groups = zip(inputs, _groups(self.op, inputs, operands, "operand"), strict=True)
        given = {each.name: f"[{', '.join(group)}]" if is_list(each) else group[0] for each, group in groups}
        inferred = {name for each in inputs for name in (each.type_attr, each.number_attr, each.type_list_attr)}
        named = zip(self.attributes[::2], self.attributes[1::2], strict=True)
        given |= {name: repr(value) for name, value in named if name not in inferred}
        arguments = (f"{name}{'_' * keyword.iskeyword(name)}={value}" for name, value in given.items())
        return f"tf.raw_ops.{self.op_def.name}({', '.join(arguments)})"

    def _traced(self, operands: Sequence[Any]) -> list[Any]:
        kinds = {each.name: each.type for each in self.op_def.attr}
        named = zip(self.attributes[::2], self.attributes[1::2], strict=True)
        values = {name: op_def_library.value_to_attr_value(value, kinds[name], name) for name, value in named}
        return list(tf.compat.v1.get_default_graph().create_op(self.op_def.name, operands, attrs=values).outputs)
