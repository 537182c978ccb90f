"""Retrieval, forecasting and image preprocessing in TensorFlow's ops."""

from typing import Any

import tensorflow as tf

from planted.program import Floats, Integers, Program


def retrieve(users: Any, table: Any, items: Any, counts: Any, seconds: Any) -> Any:
    vectors = tf.clip_by_norm(tf.gather(table, items % 9), 2.0, 1)
    share = tf.cast(tf.gather(counts, items % 9), tf.float32) / 1000
    logits = tf.matmul(users, vectors, transpose_b=True) / 0.5 - tf.math.log(tf.clip_by_value(share, 1e-4, 1))
    repeated = (items[:, None] == items) & (tf.eye(5) == 0)
    logits = tf.where(repeated, -1e6, logits)
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.range(5), logits)
    weights = tf.where(seconds < 3, 0.0, tf.math.log1p(tf.minimum(seconds, 600)))
    hits = tf.math.in_top_k(tf.range(5), logits, 2) & (weights > 0)
    return tf.math.divide_no_nan(tf.reduce_sum(losses * weights), tf.reduce_sum(weights)), hits


def forecast_loss(series: Any, observed: Any, w: Any, hour: Any, truth: Any) -> Any:
    seen = tf.cast(observed != 0, tf.float32)
    count = tf.reduce_sum(seen, 1, True)
    level = tf.reduce_sum(tf.abs(series) * seen, 1, True) / tf.maximum(count, 1)
    scale = tf.where((count >= 2) & (level > 1e-3), level, 1.0)
    x = tf.pad(tf.clip_by_value(series / scale, -5, 5) * seen, [[0, 0], [2, 0]])
    h = tf.nn.elu(tf.nn.conv1d(x[..., None], w, 1, "VALID"))
    night = (hour % 24 >= 22) | (hour % 24 < 6)
    quantiles = tf.cumsum(tf.nn.softplus(tf.reduce_mean(h, 1)), 1) * scale * tf.where(night, 0.5, 1.0)
    error = truth[:, None] - quantiles
    return tf.reduce_mean(tf.maximum([0.1, 0.5, 0.9] * error, [-0.9, -0.5, -0.1] * error)), error <= 0


def equalize(pixels: Any, corner: Any, bits: Any, gamma: Any) -> Any:
    x = tf.slice(tf.clip_by_value(pixels, 0, 255), tf.clip_by_value(corner, 0, 2), [6, 6])
    histogram = tf.math.bincount(x // 32, minlength=8, maxlength=8)
    below = tf.cumsum(histogram, exclusive=True)
    rest = 36 - tf.gather(histogram, tf.reduce_max(x) // 32)
    x = tf.where(rest > 0, tf.gather((below * 255 + rest // 2) // tf.maximum(rest, 1), x // 32), x)
    drop = 8 - tf.clip_by_value(bits, 2, 8)
    x = tf.bitwise.left_shift(tf.bitwise.right_shift(x, drop), drop)
    y = (tf.cast(x, tf.float32) / 255) ** tf.clip_by_value(gamma, 0.5, 2)
    return tf.nn.avg_pool2d(y[None, :, :, None], 3, 2, "SAME")


PROGRAMS = [
    Program(
        retrieve,
        [
            Floats(5, 4),
            Floats(9, 4),
            Integers(5, among=range(20)),
            Integers(9, among=(0, 1, 30, 900, 1500)),
            Floats(5, signed=False, notable=(3,)),
        ],
        faults=[
            ("norm over the batch", "2.0, 1", "2.0, 0"),
            ("no correction", " - tf.math.log(tf.clip_by_value(share, 1e-4, 1))", ""),
            ("other least share", "1e-4", "1e-3"),
            ("share may pass one", "1e-4, 1)", "1e-4, 9)"),
            ("collisions are repeats", "items[:, None] == items", "items[:, None] % 9 == items % 9"),
            ("weak mask", "-1e6", "-1e2"),
            ("least watch is exclusive", "< 3", "<= 3"),
            ("watch not capped", "600", "6e8"),
            ("top three", "logits, 2", "logits, 3"),
            ("skipped items can hit", " & (weights > 0)", ""),
            ("no weight divides by zero", "tf.math.divide_no_nan", "tf.divide"),
        ],
        rewrites=[("temperature as a product", "/ 0.5", "* 2")],
    ),
    Program(
        forecast_loss,
        [Floats(2, 8), Integers(2, 8, among=range(2)), Floats(3, 1, 3), Integers(among=range(-30, 100)), Floats(2)],
        faults=[
            ("missing values set the level", "tf.abs(series) * seen", "tf.abs(series)"),
            ("one value is enough", "count >= 2", "count >= 1"),
            ("other least level", "1e-3", "1e-4"),
            ("spikes not clipped below", "-5, 5", "-50, 5"),
            ("sees the future", "[2, 0]", "[1, 1]"),
            ("selu for elu", "nn.elu", "nn.selu"),
            ("night starts late", ">= 22", "> 22"),
            ("only the first morning", "hour % 24 < 6", "hour < 6"),
            ("naive softplus", "tf.nn.softplus(", "(lambda z: tf.math.log(1 + tf.exp(z)))("),
            ("quantiles may cross", "tf.cumsum(", "(lambda z, _: z)("),
            ("quantiles mirrored", "[0.1, 0.5, 0.9]", "[0.9, 0.5, 0.1]"),
        ],
        rewrites=[("count over one", "count >= 2", "count > 1")],
    ),
    Program(
        equalize,
        [
            Integers(8, 8, among=(*range(0, 256, 8), *[255] * 200)),
            Integers(2, among=range(4)),
            Integers(among=range(10)),
            Floats(signed=False),
        ],
        faults=[
            ("last offset lost", "corner, 0, 2", "corner, 0, 1"),
            ("corner swapped", "(corner,", "(corner[::-1],"),
            ("inclusive sum", "exclusive=True", "exclusive=False"),
            ("last bin for the brightest", "tf.reduce_max(x) // 32", "7"),
            ("flat image turns black", "rest > 0", "rest >= 0"),
            ("nearly flat image kept", "rest > 0", "rest > 1"),
            ("table truncated", " + rest // 2", ""),
            ("one bit allowed", "bits, 2", "bits, 1"),
            ("divides by 256", "/ 255", "/ 256"),
            ("gamma not capped", "0.5, 2", "0.5, 20"),
            ("maximum for average", "avg_pool2d", "max_pool2d"),
        ],
        rewrites=[("some rest", "rest > 0", "rest >= 1")],
    ),
]
