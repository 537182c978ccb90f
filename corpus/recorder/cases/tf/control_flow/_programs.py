"""Functions that are recorded twice: traced to If and While, and built from Switch, Merge and loop frames."""

from typing import Any

import tensorflow as tf


def nested(x: Any) -> Any:
    return tf.cond(x > 0, lambda: tf.cond(x > 10, lambda: x - 10, lambda: x * 100), lambda: -x)


def triangle(n: Any) -> Any:
    def row(i: Any, total: Any) -> Any:
        return i + 1, tf.while_loop(lambda j, t: j < i, lambda j, t: (j + 1, t + i * j), (0, total))[1]

    return tf.while_loop(lambda i, total: i < n, row, (0, 0))


def branches_inside(n: Any) -> Any:
    return tf.while_loop(lambda n: n > 3, lambda n: [tf.cond(n % 3 > 0, lambda: n - 1, lambda: n // 3)], [n])


def doubles_in_length(x: Any) -> Any:
    return tf.while_loop(lambda x: tf.size(x) < 7, lambda x: [tf.concat([x, -x], 0)], [x], [tf.TensorShape([None])])


def hits_zero(n: Any) -> Any:
    return tf.while_loop(lambda n, q: n > -2, lambda n, q: (n - 1, q + 12 // n), (n, 0))
