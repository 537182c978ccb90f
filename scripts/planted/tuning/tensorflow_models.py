"""TensorFlow's own ops for ranking, detection and sequences."""

from typing import Any

import tensorflow as tf

from planted.program import Floats, Integers, Program


def click_model(ids: Any, prices: Any, table: Any, head: Any, clicks: Any) -> Any:
    buckets = tf.raw_ops.Bucketize(input=prices, boundaries=[0.0, 9.99, 50.0, 250.0])
    words = tf.gather(table, tf.maximum(ids, 0) % 15) * tf.cast(ids >= 0, tf.float32)[..., None]
    count = tf.reduce_sum(tf.cast(ids >= 0, tf.float32), 1, keepdims=True)
    x = tf.math.divide_no_nan(tf.reduce_sum(words, 1), tf.sqrt(count)) + tf.gather(table, 15 + buckets)
    logits = tf.squeeze(tf.nn.relu6(tf.nn.l2_normalize(x, 1, 1e-12) * 8) @ head, 1)
    p = tf.clip_by_value(tf.sigmoid(logits), 1e-4, 1 - 1e-4)
    truth = tf.cast(clicks > 0, tf.float32)
    loss = -tf.reduce_mean(truth * tf.math.log(p) + (1 - truth) * tf.math.log(1 - p))
    return loss, tf.math.top_k(p, 2).indices


def detect(corners: Any, sizes: Any, logits: Any) -> Any:
    boxes = tf.concat([corners, corners + sizes], 1)
    scores = tf.nn.softmax(logits)[:, 1:]
    best, kind = tf.reduce_max(scores, 1), tf.argmax(scores, 1, tf.int32)
    kept, count = tf.raw_ops.NonMaxSuppressionV4(
        boxes=boxes, scores=best, max_output_size=4, iou_threshold=0.6, score_threshold=0.3, pad_to_max_output_size=True
    )
    valid = tf.range(4) < count
    return tf.where(valid, tf.gather(kind, kept), -1), tf.where(valid[:, None], tf.gather(boxes, kept), 0.0)


def greedy_decode(state: Any, w: Any, table: Any, limit: Any) -> Any:
    def step(t: Any, h: Any, done: Any, out: Any) -> Any:
        token = tf.where(done, 0, tf.argmax(h @ tf.transpose(table), 1, tf.int32))
        h = tf.clip_by_norm(tf.nn.leaky_relu(h @ w + tf.gather(table, token), 0.1), 5.0, 1)
        return t + 1, h, done | (token == 1), out + token[:, None] * tf.one_hot(t, 6, dtype=tf.int32)

    def goes_on(t: Any, h: Any, done: Any, out: Any) -> Any:
        return (t < tf.minimum(limit, 6)) & ~tf.reduce_all(done)

    return tf.while_loop(goes_on, step, (0, state, tf.zeros(3, tf.bool), tf.zeros((3, 6), tf.int32)))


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


PROGRAMS = [
    Program(
        click_model,
        [
            Integers(4, 3, among=range(-1, 30)),
            Floats(4, notable=(0, 9.99, 9.995, 50, 252, 300)),
            Floats(20, 4),
            Floats(4, 1),
            Integers(4, among=range(3)),
        ],
        faults=[
            ("rounded boundary", "9.99", "10.0"),
            ("other last boundary", "250.0", "256.0"),
            ("id zero is padding", "(ids >= 0, tf.float32), 1", "(ids > 0, tf.float32), 1"),
            ("empty bag divides by zero", "tf.math.divide_no_nan", "tf.divide"),
            ("larger epsilon", "1e-12", "1e-10"),
            ("relu for relu6", "relu6", "relu"),
            ("no upper clip", "1 - 1e-4", "1.0"),
            ("other lower clip", "), 1e-4", "), 1e-5"),
            ("two clicks count twice", "clicks > 0", "clicks"),
            ("ranked before the clip", "top_k(p", "top_k(logits"),
        ],
        rewrites=[("mean as a sum", "-tf.reduce_mean(", "-0.25 * tf.reduce_sum(")],
    ),
    Program(
        detect,
        [Floats(6, 2, notable=(0, 0.125)), Floats(6, 2, signed=False, notable=(1, 0.8)), Floats(6, 4)],
        faults=[
            ("other overlap threshold", "0.6", "0.62"),
            ("other score threshold", "0.3", "0.305"),
            ("background left out of the softmax", "softmax(logits)[:, 1:]", "softmax(logits[:, 1:])"),
            ("last of tied classes", "tf.argmax(scores,", "2 - tf.argmax(scores[:, ::-1],"),
            ("always one detection", "< count", "< tf.maximum(count, 1)"),
            ("boxes clipped", "boxes=boxes", "boxes=tf.clip_by_value(boxes, -100, 100)"),
        ],
        rewrites=[("count first", "tf.range(4) < count", "count > tf.range(4)")],
    ),
    Program(
        greedy_decode,
        [Floats(3, 4), Floats(4, 4), Floats(7, 4), Integers(among=range(9))],
        faults=[
            ("stops at the first end", "reduce_all", "reduce_any"),
            ("last row not awaited", "reduce_all(done)", "reduce_all(done[:-1])"),
            ("never stops early", " & ~tf.reduce_all(done)", ""),
            ("one step less", "limit, 6", "limit, 5"),
            ("padding ends too", "token == 1", "token <= 1"),
            ("other norm", "5.0", "5.5"),
            (
                "last of tied tokens",
                "tf.argmax(h @ tf.transpose(table),",
                "6 - tf.argmax(h @ tf.transpose(table[::-1]),",
            ),
        ],
        rewrites=[("transposed product", "h @ tf.transpose(table)", "tf.matmul(h, table, transpose_b=True)")],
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
]
