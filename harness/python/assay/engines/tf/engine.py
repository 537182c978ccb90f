"""Runs TensorFlow's own kernels, with no graph rewrites, and carries values in and out."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from assay.errors import Refusal
from assay.ir.elements import Array, Element, element_of, string

VERSION = f"tensorflow {tf.__version__}"

# These say that the op is ill-formed or has no kernel, which is no error of a running program.
_NOT_RUN = re.compile(
    r"Could not find device for node|No OpKernel was registered|No registered '\w+' OpKernel|Value for attr '"
    r"|NodeDef (missing|mentions)|cannot compute \w+ as input|Length for attr '|No attr named '"
    r"|Cannot deserialize computation"  # An artifact that is newer than this TensorFlow.
)


def session_config() -> Any:
    config = tf.compat.v1.ConfigProto(inter_op_parallelism_threads=1, intra_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    return config


def dtype(element: Any) -> Any:
    """TensorFlow's dtype for an element type. One of TensorFlow's own stays as it is."""
    if element is string:
        return tf.string
    return tf.as_dtype(element.dtype if isinstance(element, Element) else element)


def element(tf_dtype: Any) -> Element:
    if tf_dtype in (tf.resource, tf.variant):
        raise Refusal(f"a case cannot take or return a {tf_dtype.name}: use it inside a program")
    return element_of(tf_dtype.as_numpy_dtype)


def to_tensor(array: Array) -> Any:
    return tf.constant(array, dtype(element_of(array.dtype)))


def outcome(run: Callable[[], Any]) -> list[Array] | Exception:
    """The tensors that `run` gives, flattened, or the error that a kernel raised."""
    try:
        results = run()
    except tf.errors.OpError as error:
        if _NOT_RUN.search(error.message):
            raise Refusal(f"TensorFlow cannot run this: {error.message.splitlines()[0]}") from error
        return Exception(error.message)
    return [_to_array(result) for result in tf.nest.flatten(results) if result is not None]


def _to_array(result: Any) -> Array:
    if tf.is_tensor(result):
        return element(result.dtype)(result.numpy())
    return string(result) if isinstance(result, bytes) else np.asarray(result)
