"""TF1's tensor arrays and stacks."""

from collections.abc import Callable
from functools import partial
from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, i32, i64
from recorder.cases.tf.resource._variables import after, raw
from recorder.tf import graph
from recorder.values import ramp

X, ROWS = f32([1, 2]), ramp(f32, 3, 2)


def array(length: int = 3, **options: Any) -> Any:
    return tf.TensorArray(tf.float32, length, **{"infer_shape": False, **options})


def size(items: Any) -> Any:
    return raw.TensorArraySizeV3(handle=items.handle, flow_in=items.flow)


def read_twice(x: Any, **options: Any) -> Any:
    written = array(**options).write(0, x)
    return after(written.read(0), lambda: written.read(0))


def write_after_read(x: Any) -> Any:
    empty = array(element_shape=[2])
    return after(empty.read(0), lambda: size(empty.write(0, x)))


def closed(x: Any) -> Any:
    written = array().write(0, x)
    return after(written.flow, lambda: after(written.close(), lambda: -x))


graph("TensorArrayV3", "grows", lambda x: size(array(0, dynamic_size=True).write(4, x)), X)
graph("TensorArrayV3", "negative_size", lambda n: size(array(n)), -1, error=True)
graph("TensorArrayReadV3", "twice", read_twice, X, error=True)
graph("TensorArrayReadV3", "twice_without_clearing", partial(read_twice, clear_after_read=False), X)
graph("TensorArrayReadV3", "unwritten_is_zero", lambda x: array(infer_shape=True).write(0, x).read(1), X)
graph("TensorArrayReadV3", "unwritten_of_no_shape", lambda x: array().write(0, x).read(1), X, error=True)
graph("TensorArrayWriteV3", "twice", lambda x: size(array().write(0, x).write(0, x)), X, error=True)
graph("TensorArrayWriteV3", "past_end", lambda x: size(array().write(3, x)), X, error=True)
graph("TensorArrayWriteV3", "after_read", write_after_read, X, error=True)
graph("TensorArrayScatterV3", "permuted", lambda x, i: array().scatter(i, x).stack(), ROWS, [2, 0, 1])
graph("TensorArrayScatterV3", "past_end", lambda x, i: size(array().scatter(i, x)), ROWS, [3, 0, 1], error=True)
graph("TensorArrayGatherV3", "some", lambda x, i: array().unstack(x).gather(i), ROWS, [2, 0])
graph("TensorArrayGatherV3", "none", lambda i: array(element_shape=[2]).gather(i), i32([]))
graph("TensorArrayGatherV3", "ragged", lambda x: array(2).write(0, x).write(1, x[:1]).stack(), X, error=True)
graph("TensorArraySplitV3", "uneven", lambda x, n: array().split(x, n).read(2), ROWS, i64([1, 0, 2]))
graph("TensorArraySplitV3", "too_few", lambda x, n: size(array().split(x, n)), ROWS, i64([1, 2]), error=True)
graph("TensorArrayConcatV3", "uneven", lambda x: array(2).write(1, x).write(0, x[2:]).concat(), ROWS)
graph("TensorArrayConcatV3", "empty", lambda: array(0, element_shape=[None, 2]).concat())
graph("TensorArrayConcatV3", "scalars", lambda x: array(2).unstack(x).concat(), X, error=True)
graph("TensorArrayCloseV3", "written", closed, X)


def gradient_of(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: tf.compat.v1.gradients(function(x), x)


def reads_one_twice(x: Any) -> Any:
    rows = array(clear_after_read=False).unstack(x)
    return rows.read(0) * rows.read(0) + rows.read(2)


def with_prefix(x: Any) -> Any:
    written = array().write(0, x)
    handle, flow = raw.TensorArrayGradWithShape(
        handle=written.handle, flow_in=written.flow, shape_to_prepend=[3], source="s"
    )
    return raw.TensorArrayReadV3(handle=handle, index=0, flow_in=flow, dtype=tf.float32)


graph("TensorArrayGradV3", "sums_and_fills_zeros", gradient_of(reads_one_twice), ROWS)
graph("TensorArrayGradV3", "of_split", gradient_of(lambda x: array(2).split(x, [2, 1]).concat() * x), ROWS)
graph("TensorArrayGradV3", "of_loop", gradient_of(lambda x: tf.scan(tf.multiply, x)), f32([2, 3, 4]))
graph("TensorArrayGradWithShape", "zeros", with_prefix, X)


def pushed(x: Any, pops: int, limit: int = -1, close: bool = False) -> Any:
    handle = raw.StackV2(max_size=limit, elem_type=x.dtype)
    last = raw.StackPushV2(handle=handle, elem=raw.StackPushV2(handle=handle, elem=x)[1:])
    if close:
        last = after(last, lambda: raw.StackCloseV2(handle=handle))
    popped = []
    for _ in range(pops):
        last = after(last, lambda: raw.StackPopV2(handle=handle, elem_type=x.dtype))
        popped.append(last)
    return popped or after(last, lambda: -x)


graph("StackPopV2", "last_first", partial(pushed, pops=2, limit=2), X)
graph("StackPopV2", "empty", partial(pushed, pops=3), X, error=True)
graph("StackPushV2", "full", partial(pushed, pops=1, limit=1), X, error=True)
graph("StackCloseV2", "unused_after", partial(pushed, pops=0, close=True), X)
graph("StackCloseV2", "popped_after", partial(pushed, pops=1, close=True), X, error=True)
