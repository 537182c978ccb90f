"""A concrete function of TensorFlow as a program, which starts each run with its variables as they are now."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager.polymorphic_function import function_type_utils

from assay.api.convention import Convention
from assay.errors import InvalidError, UnsupportedError
from assay.importer import ModelError, graph, saved_model
from assay.ir.mlir import quoted

_FRAMEWORK = re.compile(r"[/\\](?:tensorflow|keras|tf_keras)[/\\]|__autograph_generated")


@dataclass
class TensorFlowConvention(Convention):
    function: Any

    def inputs(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Sequence[Any]:
        signature = self.function.function_type
        try:
            # An argument that is no tensor may be left out, since the function was traced for one value of it.
            traced_args, traced_kwargs = self.function.structured_input_signature
            bound = signature.bind(*traced_args, **traced_kwargs)
            bound.arguments.update(signature.bind_partial(*args, **kwargs).arguments)
            bound = function_type_utils.canonicalize_function_inputs(bound.args, bound.kwargs, signature)
            return [np.asarray(leaf) for leaf in signature.unpack_inputs(bound)]
        except (TypeError, ValueError) as error:
            raise InvalidError(f"the arguments do not fit the function: {error}") from None

    def returned(self, results: list[Any]) -> Any:
        structure, rest = self.function.structured_outputs, iter(results)
        leaves = [None if leaf is None else next(rest) for leaf in tf.nest.flatten(structure, expand_composites=True)]
        return tf.nest.pack_sequence_as(structure, leaves, expand_composites=True)


def _captured(function: Any, outer: Any, inner: Any) -> dict[str, list[Any]]:
    """The nodes that bring a tensor or a variable from outside into the graph, by the op that they replace."""
    name = inner.op.name
    if outer.dtype != tf.resource:
        return {name: [saved_model.constant(name, tf.make_tensor_proto(outer.numpy(), outer.dtype))]}
    variable = next((each for each in function.variables if each.handle is outer), None)
    if variable is None:
        raise UnsupportedError("the function uses a table or another resource that is no variable; save it as a model")
    value = tf.make_tensor_proto(variable.numpy(), variable.dtype)
    if all(op.type == "ReadVariableOp" for op in inner.consumers()):
        return {name: []} | {op.name: [saved_model.constant(op.name, value)] for op in inner.consumers()}
    handle = tf.compat.v1.NodeDef(name=name, op="VarHandleOp")
    handle.attr["dtype"].type = variable.dtype.as_datatype_enum
    handle.attr["shape"].shape.CopyFrom(variable.shape.as_proto())
    handle.attr["shared_name"].s = name.encode()
    return {name: saved_model.filling(handle, [value])}


def _with_origins(text: str, ops: Sequence[Any]) -> str:
    """The location of each op, which is its name, also gets the line of the user's code that made it."""
    lines = {}
    for op in ops:
        if frames := [frame for frame in op.traceback if not _FRAMEWORK.search(frame.filename)]:
            lines[quoted(op.name)] = f"({quoted(os.fspath(frames[-1].filename))}:{frames[-1].lineno}:0)"
    return re.sub(r'(?m)^(#loc\d* = loc\()(".*")\)$', lambda at: f"{at[1]}{at[2]}{lines.get(at[2], '')})", text)


def of_concrete(function: Any) -> tuple[str, TensorFlowConvention]:
    replaced: dict[str, list[Any]] = {}
    for outer, inner in function.graph.captures:
        replaced |= _captured(function, outer, inner)
    feeds = {each.name: each for each in function.inputs if each.op.name not in replaced}
    fetches = {each.name: each for each in function.outputs}
    if not fetches:
        raise InvalidError("the function returns no tensor")
    ops = graph.needed_ops(feeds.values(), fetches.values())
    try:
        text = graph.to_text(function.graph, ops, feeds, fetches, replaced, with_names=True)
    except ModelError as error:
        raise InvalidError(str(error)) from error
    return _with_origins(text, ops), TensorFlowConvention(function)
