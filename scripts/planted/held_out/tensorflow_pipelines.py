"""Ranking, online learning, audio and integer inference in TensorFlow's ops."""

from typing import Any

import tensorflow as tf

from planted.program import Floats, Integers, Program


def rank(scores: Any, grades: Any) -> Any:
    valid = grades >= 0
    gains = tf.where(valid, 2.0 ** tf.cast(tf.minimum(grades, 4), tf.float32) - 1, 0.0)
    order = tf.math.top_k(tf.where(valid, scores, -1e9), 4).indices
    discounts = 1 / tf.math.log(tf.range(4.0) + 2)
    got = tf.reduce_sum(tf.gather(gains, order, batch_dims=1) * discounts, 1)
    ideal = tf.reduce_sum(tf.math.top_k(gains, 4).values * discounts, 1)
    pairs = tf.cast((grades[:, :, None] > grades[:, None]) & valid[:, None], tf.float32)
    hinge = tf.nn.relu(1 - scores[:, :, None] + scores[:, None]) * pairs
    queries = tf.maximum(tf.math.count_nonzero(ideal, dtype=tf.float32), 1)
    return tf.reduce_sum(tf.math.divide_no_nan(got, ideal)) / queries, tf.reduce_sum(hinge)


def follow_the_leader(ids: Any, x: Any, label: Any, z: Any, n: Any) -> Any:
    slots = tf.bitwise.bitwise_xor(ids, tf.bitwise.right_shift(ids, 7)) % 11
    w = tf.where(tf.abs(z) <= 0.5, 0.0, (0.5 * tf.sign(z) - z) / ((1 + tf.sqrt(n)) / 0.8 + 0.1))
    values = tf.sign(x) * tf.math.log1p(tf.minimum(tf.abs(x), 500))
    p = tf.sigmoid(tf.clip_by_value(tf.reduce_sum(tf.gather(w, slots) * values), -4, 4))
    error = tf.where(label > 0, p - 1, 10 * p)
    g = tf.math.unsorted_segment_sum(error * values, slots, 11)
    return p, z + g - (tf.sqrt(n + g * g) - tf.sqrt(n)) / 0.8 * w, n + g * g


def listen(samples: Any, filters: Any, length: Any) -> Any:
    x = tf.cast(tf.clip_by_value(samples, -32768, 32767), tf.float32) / 32768
    x = tf.concat([x[:1], x[1:] - 0.97 * x[:-1]], 0)
    frames = tf.signal.frame(x, 8, 4) * tf.signal.hann_window(8)
    power = tf.square(tf.abs(tf.signal.rfft(frames))) @ tf.abs(filters)
    levels = tf.math.log(tf.maximum(power, 1e-10))
    levels = tf.maximum(levels, tf.reduce_max(levels) - 8)
    whole = tf.sequence_mask(1 + (length - 8) // 4, 5)
    loud = (tf.reduce_max(levels, 1) > -6) & whole
    held = loud | tf.concat([[False], loud[:-1]], 0)
    return tf.where(whole[:, None], levels, 0.0), held & whole


def integer_convolution(image: Any, w: Any, scales: Any, zero: Any) -> Any:
    x = tf.pad(tf.clip_by_value(image, 0, 255) - zero, [[0, 0], [1, 1], [1, 1], [0, 0]])
    weights = tf.quantization.fake_quant_with_min_max_args(w, -127, 127, narrow_range=True)
    total = tf.nn.conv2d(tf.cast(x, tf.float32), weights, 1, "VALID") * scales
    y = tf.clip_by_value(tf.floor(total + 0.5) + 12, 12, 240)
    pooled = tf.cast(tf.nn.max_pool2d(y, 2, 2, "VALID"), tf.int32)
    mean = (tf.reduce_sum(pooled, [0, 1, 2]) + 2) // 4
    return tf.cast(mean, tf.uint8), tf.argmax(mean), tf.reduce_max(mean) - tf.reduce_min(mean) >= 16


PROGRAMS = [
    Program(
        rank,
        [Floats(2, 6), Integers(2, 6, among=range(-1, 6))],
        faults=[
            ("grade zero is padding", "grades >= 0", "grades > 0"),
            ("grade not capped", "tf.minimum(grades, 4)", "grades"),
            ("padding scores zero", "-1e9", "0.0"),
            ("weak mask", "-1e9", "-1e3"),
            (
                "last of tied documents",
                "tf.math.top_k(tf.where(valid, scores, -1e9)",
                "5 - tf.math.top_k(tf.where(valid, scores, -1e9)[:, ::-1]",
            ),
            ("equal grades are pairs", "] > grades", "] >= grades"),
            ("pairs with padding", " & valid[:, None]", ""),
            ("empty queries count", "nonzero(ideal", "nonzero(ideal + 1"),
            ("missed queries do not count", "nonzero(ideal", "nonzero(got"),
            ("empty query divides by zero", "tf.math.divide_no_nan", "tf.divide"),
        ],
        rewrites=[("valid from minus one", "grades >= 0", "grades > -1")],
    ),
    Program(
        follow_the_leader,
        [
            Integers(5, among=range(-300, 3000)),
            Floats(5),
            Integers(among=range(2)),
            Floats(11, notable=(0.52,)),
            Floats(11, signed=False),
        ],
        faults=[
            ("other shift", "ids, 7", "ids, 8"),
            ("negative ids mirrored", "right_shift(ids", "right_shift(tf.abs(ids)"),
            ("wider dead zone", "<= 0.5", "<= 0.55"),
            ("negative weights vanish", "tf.abs(z)", "z"),
            ("no second penalty", " + 0.1", ""),
            ("feature not capped", "500", "5e8"),
            ("logit not clipped below", "-4, 4", "-40, 4"),
            ("negatives not reweighted", "10 * p", "p"),
            ("last feature not learned", "error * values, slots", "error * values[:-1], slots[:-1]"),
            ("step by the gradient alone", "tf.sqrt(n + g * g) - tf.sqrt(n)", "tf.abs(g)"),
        ],
        rewrites=[("dead zone is open", "<= 0.5", "< 0.5")],
    ),
    Program(
        listen,
        [Integers(24, among=(-40000, -32768, -900, -3, 0, 0, 1, 700, 32767)), Floats(5, 3), Integers(among=range(25))],
        faults=[
            ("samples not saturated below", "-32768", "-65536"),
            ("emphasis looks ahead", "x[:1], x[1:] - 0.97 * x[:-1]", "x[:-1] - 0.97 * x[1:], x[-1:]"),
            ("other emphasis", "0.97", "0.95"),
            ("symmetric window", "window(8)", "window(8, periodic=False)"),
            ("other floor", "1e-10", "1e-9"),
            ("range of each frame", "tf.reduce_max(levels) -", "tf.reduce_max(levels, 1, True) -"),
            ("short clip has a frame", "(length - 8) // 4", "tf.truncatediv(length - 8, 4)"),
            ("partial frame kept", "length - 8", "length - 7"),
            ("other loudness", "> -6", "> -6.5"),
            ("hold wraps around", "[False]", "loud[-1:]"),
            ("hold runs into padding", "held & whole", "held"),
        ],
        rewrites=[("scaled by a product", "/ 32768", "* 2.0**-15")],
    ),
    Program(
        integer_convolution,
        [
            Integers(1, 4, 4, 2, among=range(256)),
            Floats(3, 3, 2, 3),
            Floats(3, signed=False, notable=(0.5, 0.0625)),
            Integers(among=range(256)),
        ],
        faults=[
            (
                "padded before the offset",
                " - zero, [[0, 0], [1, 1], [1, 1], [0, 0]])",
                ", [[0, 0], [1, 1], [1, 1], [0, 0]]) - zero",
            ),
            ("brightest pixel lost", "0, 255", "0, 254"),
            ("full range of weights", "-127, 127, narrow_range=True", "-128, 127"),
            ("one scale for all", "* scales", "* scales[0]"),
            ("halves round to even", "tf.floor(total + 0.5)", "tf.round(total)"),
            ("no activation", "12, 240", "0, 240"),
            ("activation not capped", "12, 240", "12, 255"),
            ("mean rounds halves down", "+ 2)", "+ 1)"),
            ("last of tied classes", "tf.argmax(mean)", "2 - tf.argmax(mean[::-1])"),
            ("margin is exclusive", ">= 16", "> 16"),
        ],
        rewrites=[("margin from fifteen", ">= 16", "> 15")],
    ),
]
