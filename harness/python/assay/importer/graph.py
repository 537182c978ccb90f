"""Turns a GraphDef into text. No op is folded or simplified, because TensorFlow's own pipeline can change results."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import tensorflow as tf
from google.protobuf import message, text_format
from tensorflow.core.framework import types_pb2
from tensorflow.python import pywrap_mlir

from assay.importer import ModelError
from assay.ir.mlir import quoted, sizes

REFERENCE_VARIABLES = ("Variable", "VariableV2")
VARIABLES = (*REFERENCE_VARIABLES, "VarHandleOp")


def frozen_to_text(data: bytes, inputs: Sequence[str] | None, outputs: Sequence[str] | None) -> str:
    """A module for a binary or text GraphDef. Without names, it takes the placeholders and gives what nothing uses."""
    with tf.Graph().as_default() as graph:
        try:
            tf.import_graph_def(_parsed(data), name="")
        except (ValueError, tf.errors.OpError) as error:
            raise ModelError(f"TensorFlow refuses this graph: {first_line(error)}") from error
    fetches = [tensor_named(graph, name) for name in outputs] if outputs else _unused_results(graph)
    if not fetches:
        raise ModelError("every result in this graph is used or constant; name the outputs with --outputs")
    feeds = [tensor_named(graph, name) for name in inputs or []]
    ops = needed_ops(feeds, fetches)
    if not inputs:
        feeds = [op.outputs[0] for op in ops if op.type == "Placeholder"]
    variable = next((op for op in ops if op.type in VARIABLES), None)
    if variable and not any(op.type in ("Assign", "AssignVariableOp") for op in ops):
        raise ModelError(f"the graph is not frozen: it has no value for the variable '{variable.name}'")
    return to_text(graph, ops, {each.name: each for each in feeds}, {each.name: each for each in fetches})


def _parsed(data: bytes) -> Any:
    graph_def = tf.compat.v1.GraphDef()
    try:
        graph_def.ParseFromString(data)
    except message.DecodeError:
        try:
            text_format.Parse(data.decode("utf-8-sig"), graph_def := tf.compat.v1.GraphDef())
        except (UnicodeDecodeError, text_format.ParseError) as error:
            where = f" (as text, {str(error)[:120]})" if isinstance(error, text_format.ParseError) else ""
            raise ModelError(f"this is no TFLite model or GraphDef, or it is damaged{where}") from error
    if not graph_def.node:
        raise ModelError("this is no TFLite model, and as a GraphDef it has no nodes")
    return graph_def


def first_line(error: Exception) -> str:
    return str(getattr(error, "message", error)).strip().partition("\n")[0]


def tensor_named(graph: Any, name: str) -> Any:
    try:
        return graph.get_tensor_by_name(name if ":" in name else f"{name}:0")
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"the graph has no tensor '{name}'") from error


def _unused_results(graph: Any) -> list[Any]:
    ops = graph.get_operations()
    used = {source for op in ops for source in _sources(op)}
    return [each for op in ops if op not in used and op.inputs for each in op.outputs]


def _sources(op: Any) -> list[Any]:
    return [*(each.op for each in op.inputs), *op.control_inputs]


def needed_ops(feeds: Iterable[Any], fetches: Iterable[Any]) -> list[Any]:
    """The ops that lie between these tensors, in the graph's order, without those that are fed."""
    waiting = [fetch.op for fetch in fetches]
    graph = waiting[0].graph
    fed = {feed.op for feed in feeds}
    needed = set()
    while waiting:
        op = waiting.pop()
        if op not in needed and op not in fed:
            needed.add(op)
            waiting += _sources(op)
    return [op for op in graph.get_operations() if op in needed]


def to_text(
    graph: Any,
    ops: Sequence[Any],
    feeds: Mapping[str, Any],
    fetches: Mapping[str, Any],
    replaced: Mapping[str, Sequence[Any]] | None = None,
    with_names: bool = False,
) -> str:
    """A module whose `@main` runs these ops. `replaced` has the nodes that stand for some of them, by name."""
    fed, replaced = {feed.op for feed in feeds.values()}, replaced or {}
    if missing := next(
        (op for op in ops if op.type == "Placeholder" and op not in fed and op.name not in replaced), None
    ):
        raise ModelError(f"the outputs need the placeholder '{missing.name}', which is not among the inputs")
    whole = graph.as_graph_def()
    graph_def = tf.compat.v1.GraphDef(versions=whole.versions, library=whole.library)
    for feed in feeds.values():
        if len(feed.op.outputs) > 1:
            raise ModelError(f"'{feed.name}' cannot be an input, because its op has other results too")
        node = graph_def.node.add(name=feed.op.name, op="Placeholder")
        node.attr["dtype"].type = feed.dtype.base_dtype.as_datatype_enum
        node.attr["shape"].shape.CopyFrom(feed.shape.as_proto())
    graph_def.node.extend(node for op in ops if op not in fed for node in replaced.get(op.name, [op.node_def]))
    for node in graph_def.node:  # It may name a node that is left out, and only places the op.
        node.attr.pop("_class", None)
    try:
        text = imported(graph_def, "symbol-dce", [*feeds.values()], [*fetches.values()], with_names)
    except tf.errors.OpError as error:
        raise ModelError(f"TensorFlow's importer refuses this graph: {first_line(error)}") from error
    return f"// Arguments: {_listed(feeds)}\n// Results: {_listed(fetches)}\n{text}"


def imported(
    graph_def: Any, pipeline: str, feeds: Sequence[Any], fetches: Sequence[Any], with_names: bool = False
) -> str:
    """What TensorFlow's importer prints for the graph between these tensors, after the passes."""
    text: str = pywrap_mlir.import_graphdef(
        graph_def,
        pipeline,
        with_names,
        input_names=[feed.op.name for feed in feeds],
        input_data_types=[types_pb2.DataType.Name(feed.dtype.base_dtype.as_datatype_enum) for feed in feeds],
        input_data_shapes=[
            ",".join(sizes(None if feed.shape.rank is None else feed.shape.as_list())) for feed in feeds
        ],
        output_names=[fetch.name for fetch in fetches],
    )
    return text


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names)) or "none"
