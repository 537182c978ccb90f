"""Cases of one op, run eagerly."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import op_def_registry

from assay.engines.tf import attributes, engine
from assay.engines.tf.attributes import is_list
from assay.engines.tf.state import restart
from assay.ir import mlir
from assay.ir.elements import Array, as_array, element_of
from recorder.case import Case, RecordingError, define, take_checks


def op(op_name: str, name: str, /, *operands: Any, **keywords: Any) -> None:
    """Defines a case of one op. The keywords are the op's attributes and those of `Checks`.

    An operand is an array, or a list of them where the op takes a list. Plain Python values take the type that the op
    or another operand fixes, and otherwise i32 or f32.
    """
    checks = take_checks(keywords)
    define(op_name, name, lambda: _record(op_name, operands, keywords), checks)


def _operand_groups(arguments: Sequence[Any], operands: Sequence[Any]) -> list[list[Array]]:
    """The arrays for each of the op's declared inputs."""
    if len(operands) != len(arguments):
        raise RecordingError(f"the op takes the operands {[each.name for each in arguments]}, not {len(operands)}")
    groups = [(each, list(x) if is_list(each) else [x]) for each, x in zip(arguments, operands, strict=True)]
    typed = np.ndarray | np.generic
    fixed = {each.type_attr: as_array(x).dtype for each, group in groups for x in group if isinstance(x, typed)}

    def convert(argument: Any, value: Any) -> Array:
        if isinstance(value, typed):
            return as_array(value)
        if argument.type:
            return engine.element(tf.as_dtype(argument.type))(value)
        if argument.type_attr and argument.type_attr in fixed:
            return element_of(fixed[argument.type_attr])(value)
        return as_array(value)

    return [[convert(argument, value) for value in group] for argument, group in groups]


def _operand_attributes(arguments: Sequence[Any], groups: Sequence[Sequence[Array]]) -> dict[str, Any]:
    """The attributes that follow from the operands' types and number."""
    found: dict[str, Any] = {}
    for argument, group in zip(arguments, groups, strict=True):
        elements = [element_of(array.dtype) for array in group]
        if argument.number_attr:
            found.setdefault(argument.number_attr, len(group))
        if argument.type_list_attr:
            found.setdefault(argument.type_list_attr, elements)
        if argument.type_attr and group:
            found.setdefault(argument.type_attr, elements[0])
    return found


def _result_groups(op_def: Any, given: dict[str, Any]) -> list[list[Any]]:
    """The dtypes for each of the op's declared outputs."""
    defaults = {attribute.name: attribute.default_value for attribute in op_def.attr}

    def dtypes(argument: Any) -> list[Any]:
        if name := argument.type_list_attr:
            return list(given.get(name, defaults[name].list.type))
        one = argument.type or given.get(argument.type_attr, defaults[argument.type_attr].type)
        if not one:
            raise RecordingError(f"the attribute {argument.type_attr} is missing")
        count = given.get(argument.number_attr, defaults[argument.number_attr].i) if argument.number_attr else 1
        return [one] * int(count)

    return [[engine.dtype(each) for each in dtypes(argument)] for argument in op_def.output_arg]


def _printed_attributes(op_def: Any, given: dict[str, Any], operands: Sequence[Any], results: Sequence[Any]) -> Any:
    """The dialect leaves out what the types say, and adds the lengths of lists that can differ in length."""
    arguments = [*op_def.input_arg, *op_def.output_arg]
    implied = {name for each in arguments for name in (each.type_attr, each.number_attr, each.type_list_attr)}
    kinds = {attribute.name: attribute.type for attribute in op_def.attr}
    printed = {name: attributes.for_text(kinds[name], value) for name, value in given.items() if name not in implied}
    for side, declared, groups in (("operand", op_def.input_arg, operands), ("result", op_def.output_arg, results)):
        if len({each.number_attr or each.type_list_attr for each in declared if is_list(each)}) > 1:
            printed[f"{side}SegmentSizes"] = f"array<i32: {', '.join(str(len(group)) for group in groups)}>"
    return printed


def _record(op_name: str, operands: Sequence[Any], given: dict[str, Any]) -> Case:
    op_def = op_def_registry.get(op_name)
    if op_def is None:
        raise RecordingError("TensorFlow has no such op")
    kinds = {attribute.name: attribute.type for attribute in op_def.attr}
    if unknown := given.keys() - kinds.keys():
        raise RecordingError(f"the op has the attributes {list(kinds)}, not {sorted(unknown)}")
    groups = _operand_groups(op_def.input_arg, operands)
    inputs = [array for group in groups for array in group]
    # The runtime fills in other defaults itself, but not those of types.
    default_types = {each.name: each.default_value.type for each in op_def.attr if each.default_value.type}
    every = default_types | _operand_attributes(op_def.input_arg, groups) | given
    result_groups = _result_groups(op_def, every)
    elements = [attributes.element_type(each) for group in result_groups for each in group]

    if op_def.is_stateful:
        restart()
    context.ensure_initialized()
    # tf.raw_ops ends in this call, after renaming some operands and raising some errors of its own.
    flat = tuple(part for name, value in every.items() for part in (name, attributes.for_runtime(kinds[name], value)))
    tensors = [engine.to_tensor(array) for array in inputs]
    outcome = engine.outcome(lambda: execute.execute(op_name.encode(), len(elements), tensors, flat, context.context()))

    if isinstance(outcome, Exception):
        result_types = [mlir.tensor_type(None, element) for element in elements]
    else:
        result_types = [mlir.type_of(array) for array in outcome]
    printed = _printed_attributes(op_def, given, groups, result_groups)
    text = mlir.single_op(f"tf.{op_name}", [mlir.type_of(array) for array in inputs], result_types, printed)
    return Case(text, inputs, outcome, engine.VERSION)
