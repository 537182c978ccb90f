"""Losses and metrics."""

from typing import Any

import jax
import jax.numpy as jnp

from planted.program import Floats, Integers, Program


def smoothed_loss(logits: Any, labels: Any, class_weights: Any) -> Any:
    def loss(logits: Any) -> Any:
        kept = labels != -100
        safe = jnp.where(kept, labels, 0)
        normalizer = jax.nn.logsumexp(logits, -1)
        target = jax.nn.one_hot(safe, 11) * 0.9 + 0.1 / 11
        each = -(target * (logits - normalizer[..., None])).sum(-1) + 1e-4 * normalizer**2
        return (each * class_weights[safe] * kept).sum() / jnp.maximum(kept.sum(), 1)

    return jax.value_and_grad(loss)(logits), ((logits.argmax(-1) == labels) & (labels != -100)).sum()


def detector_loss(logits: Any, labels: Any, offsets: Any, targets: Any) -> Any:
    positive = labels > 0
    truth = jax.nn.one_hot(labels - 1, 4)
    entropy = jnp.maximum(logits, 0) - logits * truth + jnp.log1p(jnp.exp(-jnp.abs(logits)))
    p = jax.nn.sigmoid(logits)
    miss = truth * (1 - p) + (1 - truth) * p
    focal = jnp.where(truth > 0, 0.25, 0.75) * miss**2 * entropy * (labels != -1)[:, None]
    error = jnp.abs(offsets - targets)
    huber = jnp.where(error < 1 / 9, 4.5 * error**2, error - 1 / 18)
    count = jnp.maximum(positive.sum(), 1)
    return focal.sum() / count, (huber * positive[:, None]).sum() / count


def contrastive_loss(images: Any, texts: Any, log_scale: Any, groups: Any) -> Any:
    def unit(x: Any) -> Any:
        return x / jnp.maximum(jnp.linalg.norm(x, axis=-1, keepdims=True), 1e-6)

    similarity = unit(images) @ unit(texts).T
    logits = similarity * jnp.minimum(jnp.exp(log_scale), 100)
    matched = -(jnp.diag(jax.nn.log_softmax(logits, 0)) + jnp.diag(jax.nn.log_softmax(logits, 1))).mean() / 2
    same = groups[:, None] == groups
    distance = jnp.sqrt(jnp.maximum(2 - 2 * similarity, 1e-4))
    farthest = jnp.where(same, distance, 0).max(1)
    nearest = jnp.where(same, 2, distance).min(1)
    triplets = jnp.maximum(farthest - nearest + 0.2, 0)
    return matched, triplets.sum() / jnp.maximum((triplets > 0).sum(), 1)


def metrics(scores: Any, labels: Any, confidence: Any, confusion: Any) -> Any:
    predicted = scores.argmax(-1)
    valid = labels != 255
    matrix = confusion.at[labels, predicted].add(valid.astype(jnp.int32), mode="drop")
    hits = jnp.diag(matrix)
    union = matrix.sum(0) + matrix.sum(1) - hits
    iou = (hits / jnp.maximum(union, 1)).sum() / jnp.maximum((union > 0).sum(), 1)
    own = jnp.take_along_axis(scores, jnp.clip(labels, 0, 5)[:, None], 1)
    top3 = (((scores > own).sum(-1) < 3) & valid).sum()
    correct = predicted == labels
    bins = jnp.clip(jnp.ceil(confidence * 10).astype(jnp.int32) - 1, 0, 9)
    calibration = jnp.abs(jnp.zeros(10).at[bins].add((confidence - correct) * valid)).sum()
    sure = confidence >= 0.75
    return matrix, iou, top3, calibration, (sure & correct).sum() / (sure.sum() + 1e-7)


PROGRAMS = [
    Program(
        smoothed_loss,
        [Floats(2, 5, 11), Integers(2, 5, among=(-100, -100, *range(11))), Floats(11, signed=False)],
        faults=[
            ("other ignored label", "kept = labels != -100", "kept = labels != -1"),
            ("label zero ignored", "kept = labels != -100", "kept = labels > 0"),
            ("ignored labels count", "jnp.maximum(kept.sum(), 1)", "10"),
            ("all ignored divides by zero", "jnp.maximum(kept.sum(), 1)", "kept.sum()"),
            ("ignored labels add loss", " * kept)", ")"),
            ("smoothing over the other classes", "0.1 / 11", "0.1 / 10"),
            ("no z loss", " + 1e-4 * normalizer**2", ""),
            ("no maximum subtracted", "jax.nn.logsumexp(logits, -1)", "jnp.log(jnp.exp(logits).sum(-1))"),
            ("last class lost", "logsumexp(logits,", "logsumexp(logits[..., :-1],"),
            ("last of tied classes", "logits.argmax(-1)", "10 - logits[..., ::-1].argmax(-1)"),
            (
                "log probabilities floored",
                "(logits - normalizer[..., None])",
                "jnp.maximum(logits - normalizer[..., None], -100)",
            ),
            ("weights of the last class lost", "class_weights[safe]", "class_weights[jnp.minimum(safe, 9)]"),
        ],
        rewrites=[("log softmax", "(logits - normalizer[..., None])", "jax.nn.log_softmax(logits)")],
    ),
    Program(
        detector_loss,
        [Floats(10, 4), Integers(10, among=range(-1, 5)), Floats(10, 4), Floats(10, 4)],
        faults=[
            ("background is positive", "labels > 0", "labels >= 0"),
            ("classes shifted", "labels - 1", "labels"),
            (
                "naive softplus",
                "jnp.maximum(logits, 0) - logits * truth + jnp.log1p(jnp.exp(-jnp.abs(logits)))",
                "jnp.log1p(jnp.exp(logits)) - logits * truth",
            ),
            (
                "probabilities clipped",
                "p = jax.nn.sigmoid(logits)",
                "p = jnp.clip(jax.nn.sigmoid(logits), 1e-2, 1 - 1e-2)",
            ),
            ("alpha swapped", "0.25, 0.75", "0.75, 0.25"),
            ("other gamma", "miss**2", "miss**1.5"),
            ("ignored anchors count", " * (labels != -1)[:, None]", ""),
            ("other huber threshold", "error < 1 / 9", "error < 1 / 8"),
            ("huber has a step", " - 1 / 18", ""),
            ("no positives divides by zero", "jnp.maximum(positive.sum(), 1)", "positive.sum()"),
            ("count plus one", "jnp.maximum(positive.sum(), 1)", "positive.sum() + 1"),
            ("last anchor lost", "focal.sum()", "focal[:-1].sum()"),
        ],
        rewrites=[
            ("sum by rows", "focal.sum()", "focal.sum(1).sum()"),
            ("huber closed at its threshold", "error < 1 / 9", "error <= 1 / 9"),
        ],
    ),
    Program(
        contrastive_loss,
        [Floats(6, 4), Floats(6, 4), Floats(), Integers(6, among=range(4))],
        faults=[
            ("no epsilon", "1e-6", "0.0"),
            ("smaller epsilon", "1e-6", "1e-12"),
            ("normalized over the batch", "axis=-1", "axis=0"),
            ("scale not capped", "jnp.minimum(jnp.exp(log_scale), 100)", "jnp.exp(log_scale)"),
            ("cap on the logarithm", "jnp.minimum(jnp.exp(log_scale), 100)", "jnp.exp(jnp.minimum(log_scale, 4.5))"),
            ("one direction twice", "logits, 0", "logits, 1"),
            ("other floor on distances", "1e-4", "1e-2"),
            ("own pair is no positive", "same, distance, 0", "same & ~jnp.eye(6, dtype=bool), distance, 0"),
            ("no negatives counts as near", "same, 2,", "same, 1.9,"),
            ("other margin", "0.2", "0.25"),
            ("no hinge", "jnp.maximum(farthest - nearest + 0.2, 0)", "farthest - nearest + 0.2"),
            ("easy triplets count", "triplets > 0", "triplets >= 0"),
        ],
        rewrites=[("transposed product", "unit(images) @ unit(texts).T", "(unit(texts) @ unit(images).T).T")],
    ),
    Program(
        metrics,
        [
            Floats(12, 6),
            Integers(12, among=(255, *range(6))),
            Floats(12, signed=False, notable=(0.75, 0.5, 1)),
            Integers(6, 6, among=(0, 0, 0, 0, 1, 9)),
        ],
        faults=[
            ("last of tied classes", "scores.argmax(-1)", "5 - scores[:, ::-1].argmax(-1)"),
            ("other void label", "255", "254"),
            ("transposed matrix", "labels, predicted]", "predicted, labels]"),
            (
                "repeated cells count once",
                "confusion.at[labels, predicted].add(",
                "confusion + jnp.zeros_like(confusion).at[labels, predicted].max(",
            ),
            ("hits counted twice", " - hits", ""),
            ("absent classes count", "union > 0", "union >= 0"),
            ("absent classes divide by zero", "jnp.maximum(union, 1)", "union"),
            ("ties rank against", "(scores > own).sum(-1) < 3", "(scores >= own).sum(-1) <= 3"),
            ("top four", "< 3", "<= 3"),
            (
                "bins closed below",
                "jnp.ceil(confidence * 10).astype(jnp.int32) - 1",
                "(confidence * 10).astype(jnp.int32)",
            ),
            ("last bins merged", "0, 9)", "0, 8)"),
            ("threshold is exclusive", ">= 0.75", "> 0.75"),
            ("nothing sure divides by zero", " + 1e-7", ""),
        ],
        rewrites=[("sum the matrix and its transpose", "matrix.sum(0) + matrix.sum(1)", "(matrix + matrix.T).sum(0)")],
    ),
]
