"""Turns a function that builds a dataset into a case whose results show all the elements."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from recorder.tf import program

Dataset = tf.data.Dataset
raw = tf.raw_ops
to_variant = tf.data.experimental.to_variant


def contents(dataset: Any) -> Any:
    """Each component's values end to end, the number of them in each element, and the dataset's cardinality."""

    def append(state: Any, element: Any) -> Any:
        parts = [tf.reshape(part, [-1]) for part in tf.nest.flatten(element)]
        return tuple(tf.concat(pair, 0) for pair in zip(state, [*parts, tf.shape(parts[0])], strict=True))

    types = [spec.dtype for spec in tf.nest.flatten(dataset.element_spec)]
    return dataset.reduce(tuple(tf.constant([], t) for t in [*types, tf.int32]), append), dataset.cardinality()


def pipeline(op: str, name: str, build: Callable[..., Any], *inputs: Any, **options: Any) -> None:
    program(op, name, lambda *arguments: contents(build(*arguments)), *inputs, **options)


def stage(op: str, like: Any, **arguments: Any) -> Any:
    """A dataset from an op that Python no longer emits. Its elements are of the same kind as those of `like`."""
    specs = tf.nest.flatten(like.element_spec)
    if "Padded" not in op:
        arguments["output_types"] = [spec.dtype for spec in specs]
    variant = getattr(raw, op)(output_shapes=[spec.shape for spec in specs], **arguments)
    return tf.data.experimental.from_variant(variant, like.element_spec)


def of_integers(function: Callable[..., Any], count: int = 1) -> Any:
    """A function of i64 scalars, to name in an attribute."""
    return tf.function(function, autograph=False).get_concrete_function(*[tf.TensorSpec([], tf.int64)] * count)


def counter(name: str = "counter") -> Any:
    handle = raw.VarHandleOp(dtype=tf.int64, shape=[], shared_name=name)
    raw.AssignVariableOp(resource=handle, value=tf.constant(0, tf.int64))
    return handle


def read(handle: Any) -> Any:
    return raw.ReadVariableOp(resource=handle, dtype=tf.int64)


def bump(handle: Any, amount: Any = 1) -> Any:
    """Gives the variable's new value."""
    raw.AssignAddVariableOp(resource=handle, value=tf.cast(amount, tf.int64))
    return read(handle)
