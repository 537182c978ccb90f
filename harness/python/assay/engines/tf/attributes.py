"""An op's attributes, as TensorFlow's runtime takes them and as the `tf` dialect prints them."""

from typing import Any

import numpy as np
import tensorflow as tf

from assay.engines.tf import engine
from assay.ir import mlir
from assay.ir.elements import as_array


def _item_kind(kind: str) -> str | None:
    return kind.removeprefix("list(").removesuffix(")") if kind.startswith("list(") else None


def is_list(argument: Any) -> bool:
    """Whether an operand or a result in an op's definition stands for several tensors."""
    return bool(argument.number_attr or argument.type_list_attr)


def element_type(dtype: Any) -> str:
    return f"!tf_type.{dtype.name}" if dtype in (tf.resource, tf.variant) else engine.element(dtype).mlir


def for_runtime(kind: str, value: Any) -> Any:
    """`kind` is the attribute's type in the op's definition, such as `int` or `list(shape)`."""
    if item_kind := _item_kind(kind):
        return [for_runtime(item_kind, item) for item in value]
    match kind:
        case "type":
            return engine.dtype(value).as_datatype_enum
        case "shape":
            return None if value is None else [-1 if size is None else int(size) for size in value]
        case "int":
            return int(value)
        case "float":
            return float(value)
        case _:
            return value


def for_text(kind: str, value: Any) -> str:
    if item_kind := _item_kind(kind):
        return mlir.bracketed(for_text(item_kind, item).removesuffix(" : i64") for item in value)
    match kind:
        case "bool":
            return "true" if value else "false"
        case "int":
            return f"{int(value)} : i64"
        case "float":
            return f"{mlir.float_literal(np.float32(value))} : f32"
        case "string":
            return mlir.quoted(value)
        case "type":
            return element_type(engine.dtype(value))
        case "shape":
            return f"#tf_type.shape<{'x'.join(mlir.sizes(value))}>"
        case _:
            return mlir.dense(as_array(value))
