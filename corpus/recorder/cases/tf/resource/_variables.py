"""Makes and reads the variables of a case, behind resource handles or references."""

from typing import Any

import tensorflow as tf

raw = tf.raw_ops


def handle_to(name: str, dtype: Any, container: str = "") -> Any:
    return raw.VarHandleOp(dtype=dtype, shape=None, shared_name=name, container=container)


def variable(value: Any, name: str = "v") -> Any:
    handle = handle_to(name, value.dtype)
    raw.AssignVariableOp(resource=handle, value=value)
    return handle


def read(handle: Any, dtype: Any = tf.float32) -> Any:
    return raw.ReadVariableOp(resource=handle, dtype=dtype)


def reference(value: Any) -> Any:
    """A reference to a new variable. Whatever uses it runs after the variable has its value."""
    return raw.Assign(ref=raw.VariableV2(shape=value.shape, dtype=value.dtype), value=value)


def after(earlier: Any, function: Any) -> Any:
    with tf.control_dependencies(tf.nest.flatten(earlier)):
        return function()
