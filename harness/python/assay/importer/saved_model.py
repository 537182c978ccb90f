"""Turns one signature of a SavedModel into text.

TensorFlow loads the model, and each variable and table of the signature's graph is replaced by nodes that first fill it
with what it then holds. TensorFlow's own importer for SavedModels would optimise the graph and shuffle the arguments.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.saved_model import loader_impl

from assay.importer import ModelError, graph
from assay.ir.mlir import quoted

_NAMES = re.compile(r'(tf\.entry_function = \{[^}]*\binputs = )"[^"]*"([^}]*\boutputs = )"[^"]*"')
_TABLES = ("HashTableV2", "MutableDenseHashTableV2", "MutableHashTableOfTensorsV2", "MutableHashTableV2")


def to_text(folder: Path, signature_name: str | None, tags: Sequence[str] | None) -> str:
    """A module whose `@main` takes and gives the signature's tensors, in the order of their names."""
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.compat.v1.Session(graph=tf.Graph(), config=config) as session:
        try:
            loader = loader_impl.SavedModelLoader(str(folder))
            tags = _tags(loader.saved_model, tags)
            signature = _signature(loader.get_meta_graph_def_from_tags(tags).signature_def, signature_name)
            loader.load(session, tags, clear_devices=True)
        except (OSError, ValueError, tf.errors.OpError) as error:
            raise ModelError(f"TensorFlow cannot load this SavedModel: {graph.first_line(error)}") from error
        feeds, fetches = (_tensors(session.graph, each) for each in (signature.inputs, signature.outputs))
        if not fetches:
            raise ModelError("the signature has no outputs")
        ops = graph.needed_ops(feeds.values(), fetches.values())
        stateful = [op for op in ops if op.type in graph.VARIABLES + _TABLES]
        text = graph.to_text(session.graph, ops, feeds, fetches, _filled(session, stateful))
    # Values go by the signature's names, and not by those of the graph's tensors.
    inputs, outputs = (quoted(",".join(names)) for names in (feeds, fetches))
    return _NAMES.sub(lambda found: found[1] + inputs + found[2] + outputs, text, count=1)


def _tags(model: Any, wanted: Sequence[str] | None) -> list[str]:
    sets = [sorted(each.meta_info_def.tags) for each in model.meta_graphs]
    tags = sorted(wanted) if wanted else sets[0] if len(sets) == 1 else ["serve"]
    if tags not in sets:
        raise ModelError(f"no graph has the tags {','.join(tags)}; --tags takes {' or '.join(map(','.join, sets))}")
    return tags


def _signature(signatures: Mapping[str, Any], wanted: str | None) -> Any:
    names = sorted(name for name in signatures if not name.startswith("__saved_model"))
    if not names:
        raise ModelError("the model has no signature; save it with tf.saved_model.save(..., signatures=...)")
    name = wanted or (names[0] if len(names) == 1 else "serving_default")
    if name not in names:
        raise ModelError(f"the model has no signature '{name}'; --signature takes {' or '.join(names)}")
    return signatures[name]


def _tensors(loaded: Any, described: Mapping[str, Any]) -> dict[str, Any]:
    if composite := next((key for key in described if not described[key].name), None):
        raise ModelError(f"'{composite}' is sparse or ragged, and only dense tensors can be passed")
    return {key: graph.tensor_named(loaded, described[key].name) for key in sorted(described)}


def _filled(session: Any, ops: Sequence[Any]) -> dict[str, list[Any]]:
    """For each op that has contents, the nodes that give its handle, under its name, once they are in place."""
    initialized = session.run([_is_initialized(op) for op in ops]) if ops else []
    ops = [op for op, has_contents in zip(ops, initialized, strict=True) if has_contents]
    readers = [_contents(op) for op in ops]
    try:
        contents = session.run(readers) if ops else []
    except tf.errors.OpError as error:
        raise ModelError(f"TensorFlow cannot read a variable or table: {graph.first_line(error)}") from error
    return {
        op.name: filling(
            op.node_def, [tf.make_tensor_proto(v, t.dtype.base_dtype) for t, v in zip(read, values, strict=True)]
        )
        for op, read, values in zip(ops, readers, contents, strict=True)
    }


def _is_initialized(op: Any) -> Any:
    if op.type in graph.REFERENCE_VARIABLES:
        return tf.raw_ops.IsVariableInitialized(ref=op.outputs[0])
    return tf.constant(True) if op.type in _TABLES else tf.raw_ops.VarIsInitializedOp(resource=op.outputs[0])


def _contents(op: Any) -> list[Any]:
    if op.type in _TABLES:
        types = {"Tkeys": op.get_attr("key_dtype"), "Tvalues": op.get_attr("value_dtype")}
        return list(tf.raw_ops.LookupTableExportV2(table_handle=op.outputs[0], **types))
    if op.type in graph.REFERENCE_VARIABLES:
        return [op.outputs[0]]
    return [tf.raw_ops.ReadVariableOp(resource=op.outputs[0], dtype=op.get_attr("dtype"))]


def _node(name: str, op: str, inputs: Sequence[str], **types: int) -> Any:
    attributes = {key: tf.compat.v1.AttrValue(type=value) for key, value in types.items()}
    return tf.compat.v1.NodeDef(name=name, op=op, input=inputs, attr=attributes)


def constant(name: str, value: Any) -> Any:
    node = _node(name, "Const", [], dtype=value.dtype)
    node.attr["value"].tensor.CopyFrom(value)
    return node


def filling(op: Any, contents: Sequence[Any]) -> list[Any]:
    """What stands for the NodeDef of a variable or a table, and first gives it these contents."""
    handle = tf.compat.v1.NodeDef()
    handle.CopyFrom(op)
    handle.name = f"{op.name}/assay.handle"
    constants = [constant(f"{op.name}/assay.value{i}", each) for i, each in enumerate(contents)]
    inputs = [node.name for node in (handle, *constants)]
    if op.op in graph.REFERENCE_VARIABLES:
        assign = _node(op.name, "Assign", inputs, T=contents[0].dtype)
        assign.attr["validate_shape"].b = False
        return [handle, *constants, assign]
    name = f"{op.name}/assay.fill"
    if op.op in _TABLES:
        fill = _node(name, "LookupTableImportV2", inputs, Tin=contents[0].dtype, Tout=contents[1].dtype)
    else:
        fill = _node(name, "AssignVariableOp", inputs, dtype=contents[0].dtype)
    filled = _node(op.name, "Identity", [handle.name, f"^{name}"], T=tf.resource.as_datatype_enum)
    return [handle, *constants, fill, filled]
