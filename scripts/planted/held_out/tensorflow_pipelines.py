"""Ranking, features and normalisation in TensorFlow's ops."""

from typing import Any

import tensorflow as tf

from planted.program import Floats, Integers, Program


def rank(scores: Any, grades: Any) -> Any:
    valid = grades >= 0
    gains = tf.where(valid, 2 ** tf.cast(tf.minimum(grades, 4), tf.float32) - 1, 0.0)
    discounts = 1 / tf.math.log(tf.range(3.0) + 2)
    found = tf.gather(gains, tf.math.top_k(tf.where(valid, scores, -1e9), 3).indices, batch_dims=1)
    best = tf.reduce_sum(tf.math.top_k(gains, 3).values * discounts, 1)
    pairs = tf.cast((grades[:, :, None] > grades[:, None]) & valid[:, None], tf.float32)
    hinge = tf.nn.relu(1 - (scores[:, :, None] - scores[:, None])) * pairs
    quality = tf.math.divide_no_nan(tf.reduce_sum(found * discounts, 1), best)
    return quality, tf.reduce_sum(hinge) / tf.maximum(tf.reduce_sum(pairs), 1)


def features(price: Any, age: Any, city: Any, table: Any, w: Any) -> Any:
    known = price >= 0
    size = (tf.math.log1p(tf.clip_by_value(price, 0, 1000)) - 2) / 1.5
    bucket = tf.raw_ops.Bucketize(input=age, boundaries=[18.0, 30.0, 65.0])
    place = tf.where((city >= 0) & (city < 5), city + 1, 0)
    crossed = tf.gather(table, (place * 4 + bucket) % 11)
    x = tf.concat([crossed, tf.stack([tf.where(known, size, 0.0), tf.cast(~known, tf.float32)], 1)], 1)
    return tf.sigmoid(tf.reduce_sum(x * tf.matmul(x, w) + x, 1) / 4)


def renormalise(x: Any, mean: Any, variance: Any, step: Any) -> Any:
    own_mean, own_variance = tf.nn.moments(x, [0, 1])
    deviation, usual = tf.sqrt(own_variance + 1e-3), tf.sqrt(tf.abs(variance) + 1e-3)
    most = tf.where(step < 5, 1.0, 3.0)
    r = tf.clip_by_value(deviation / usual, 1 / most, most)
    d = tf.clip_by_value((own_mean - mean) / usual, 1 - most, most - 1)
    y = tf.nn.leaky_relu((x - own_mean) / deviation * r + d, 0.1)
    return y, 0.9 * mean + 0.1 * own_mean, 0.9 * variance + 0.1 * own_variance * (12 / 11)


def quantize_vectors(x: Any, book: Any, usage: Any) -> Any:
    distances = tf.reduce_sum(tf.square(x[:, None] - book), 2)
    nearest = tf.argmin(distances, 1, tf.int32)
    counts = tf.math.unsorted_segment_sum(tf.ones(6), nearest, 4)
    usage = 0.8 * tf.abs(usage) + 0.2 * counts
    centres = tf.math.unsorted_segment_sum(x, nearest, 4) / tf.maximum(counts, 1)[:, None]
    moved = tf.where(counts[:, None] > 0, book + 0.25 * (centres - book), book)
    furthest = tf.gather(x, tf.argmax(tf.reduce_min(distances, 1)))
    return nearest, tf.where(usage[:, None] < 0.1, furthest, moved), usage


PROGRAMS = [
    Program(
        rank,
        [Floats(2, 5), Integers(2, 5, among=range(-1, 7))],
        faults=[
            ("grade zero is padding", ">= 0", "> 0"),
            ("higher greatest grade", "grades, 4", "grades, 5"),
            ("irrelevant items gain", " - 1, 0.0", ", 0.0"),
            ("discounts start later", "+ 2)", "+ 3)"),
            ("padding is ranked", "tf.where(valid, scores, -1e9)", "scores"),
            ("weak mask", "-1e9", "-10.0"),
            ("ties are pairs", "> grades", ">= grades"),
            ("padding is paired", " & valid[:, None]", ""),
            ("other margin", "relu(1 -", "relu(0.9 -"),
            (
                "empty lists are perfect",
                "discounts, 1), best)",
                "discounts, 1), best) + tf.cast(best == 0, tf.float32)",
            ),
            ("larger least count", "(pairs), 1)", "(pairs), 2)"),
        ],
        rewrites=[
            (
                "brackets opened",
                "1 - (scores[:, :, None] - scores[:, None])",
                "1 + (scores[:, None] - scores[:, :, None])",
            )
        ],
    ),
    Program(
        features,
        [
            Floats(4, notable=(0, -1, 2000)),
            Floats(4, signed=False, notable=(17.5, 18, 25, 30, 64.5, 65, 80)),
            Integers(4, among=range(-1, 8)),
            Floats(11, 2),
            Floats(4, 4),
        ],
        faults=[
            ("free is unknown", "price >= 0", "price > 0"),
            ("higher greatest price", "1000", "10000"),
            ("variance for deviation", "1.5", "2.25"),
            ("adults a year earlier", "18.0", "17.0"),
            ("retired a year earlier", "65.0", "64.0"),
            ("first city is unknown", "city >= 0", "city > 0"),
            ("one city too many", "< 5", "<= 5"),
            ("crosses collide", "* 4 +", "* 3 +"),
            ("last row unused", "% 11", "% 10"),
            ("unknown prices not zeroed", "tf.where(known, size, 0.0)", "size"),
            ("no residual", " + x, 1", ", 1"),
        ],
        rewrites=[("quarter as a product", "/ 4", "* 0.25")],
    ),
    Program(
        renormalise,
        [Floats(3, 4, 2), Floats(2), Floats(2), Integers(among=range(10))],
        faults=[
            ("statistics of each position", "(x - own_mean)", "(x - tf.reduce_mean(x, 0))"),
            ("other epsilon", "own_variance + 1e-3", "own_variance + 1e-5"),
            ("epsilon outside the root", "tf.abs(variance) + 1e-3)", "tf.abs(variance)) + 1e-3"),
            ("relaxed a step later", "< 5", "<= 5"),
            ("wider limit", "3.0", "4.0"),
            ("no least ratio", "1 / most", "0.0"),
            ("shift by the batch's deviation", "mean) / usual", "mean) / deviation"),
            ("no least shift", "1 - most", "-100.0"),
            ("other slope", ", 0.1)", ", 0.2)"),
            ("momentum reversed", "0.9 * mean + 0.1 * own_mean", "0.1 * mean + 0.9 * own_mean"),
            ("biased variance", " * (12 / 11)", ""),
        ],
        rewrites=[("terms swapped", "0.9 * mean + 0.1 * own_mean", "0.1 * own_mean + 0.9 * mean")],
    ),
    Program(
        quantize_vectors,
        [Floats(6, 2), Floats(4, 2), Floats(4, notable=(0.125, 0.11))],
        faults=[
            ("city-block distance", "tf.square", "tf.abs"),
            (
                "last of tied codes",
                "tf.argmin(distances, 1, tf.int32)",
                "3 - tf.argmin(distances[:, ::-1], 1, tf.int32)",
            ),
            ("usage by presence", "0.2 * counts", "0.2 * tf.sign(counts)"),
            ("slower usage", "0.8 *", "0.9 *"),
            ("smoothed counts", "tf.maximum(counts, 1)", "(counts + 1)"),
            ("unused codes shrink", "> 0,", ">= 0,"),
            ("single members ignored", "> 0,", "> 1,"),
            ("other rate", "0.25", "0.2"),
            ("revived at the nearest", "tf.argmax", "tf.argmin"),
            ("revived by the mean distance", "tf.reduce_min", "tf.reduce_mean"),
            ("other least usage", "< 0.1", "< 0.08"),
        ],
        rewrites=[("factor last", "0.2 * counts", "counts * 0.2")],
    ),
]
