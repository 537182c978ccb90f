"""What the control flow definitions share."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from recorder.tf.text import Form

STRUCTURED: tuple[Form, ...] = ("raw", "functional", "region")
GRAPHS: tuple[Form, ...] = ("raw", "islands")


def traced(function: Callable[..., Any], *arguments: Any) -> Any:
    """A function to name in an attribute. It takes tensors of the arguments' types and any shape."""
    specs = [tf.TensorSpec(None, argument.dtype) for argument in arguments]
    return tf.function(function, autograph=False).get_concrete_function(*specs)


def counter(start: Any) -> Any:
    """A handle to a new i32 variable, through which a case sees how often something ran."""
    handle = tf.raw_ops.VarHandleOp(dtype=tf.int32, shape=[], shared_name="counter")
    tf.raw_ops.AssignVariableOp(resource=handle, value=start)
    return handle


def read(handle: Any) -> Any:
    return tf.raw_ops.ReadVariableOp(resource=handle, dtype=tf.int32)


def add_to(handle: Any, amount: Any) -> Any:
    """Gives the variable's new value."""
    tf.raw_ops.AssignAddVariableOp(resource=handle, value=amount)
    return read(handle)
