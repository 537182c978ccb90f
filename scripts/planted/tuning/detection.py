"""Boxes: their overlap, suppression, matching and sampling."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def suppress(boxes: Any, scores: Any, classes: Any) -> Any:
    order = jnp.argsort(-scores)
    low, size, kind = boxes[order, :2], boxes[order, 2:], classes[order]
    high = low + size
    sides = jnp.maximum(jnp.minimum(high[:, None], high) - jnp.maximum(low[:, None], low), 0)
    shared, area = sides.prod(-1), size.prod(-1)
    iou = shared / jnp.maximum(area[:, None] + area - shared, 1e-8)
    clash = (iou > 0.5) & (kind[:, None] == kind)

    def visit(i: Any, keep: Any) -> Any:
        return keep & ~(keep[i] & clash[i] & (jnp.arange(8) > i))

    keep = lax.fori_loop(0, 7, visit, scores[order] > 0.05)
    return jnp.where(keep & (jnp.cumsum(keep) <= 5), order, -1)


def match_anchors(overlaps: Any, classes: Any, anchors: Any, deltas: Any) -> Any:
    overlaps = jnp.where(classes > 0, overlaps, -1)
    best, match = overlaps.max(1), overlaps.argmax(1)
    forced = ((overlaps == overlaps.max(0)) & (overlaps > 0)).any(1)
    labels = jnp.where((best >= 0.7) | forced, classes[match], jnp.where(best < 0.3, 0, -1))
    center = anchors[:, :2] + deltas[:, :2] * 0.1 * anchors[:, 2:]
    size = anchors[:, 2:] * jnp.exp(jnp.minimum(deltas[:, 2:] * 0.2, 4.135))
    corners = jnp.clip(jnp.hstack([center - size / 2, center + size / 2]), 0, jnp.array([640, 480, 640, 480]))
    return labels, corners, (corners[:, 2:] - corners[:, :2] >= 2).all(1)


def align_region(features: Any, box: Any) -> Any:
    def taps(start: Any, end: Any, extent: int) -> Any:
        start, end = start * 0.25 - 0.5, end * 0.25 - 0.5
        at = start + (jnp.arange(4) + 0.5) * jnp.maximum(end - start, 1) / 4
        inside = (at >= -1) & (at <= extent)
        at = jnp.clip(at, 0, extent - 1)
        below = jnp.floor(at).astype(jnp.int32)
        above = jnp.minimum(below + 1, extent - 1)
        part = (at - below)[:, None]
        return (jax.nn.one_hot(below, extent) * (1 - part) + jax.nn.one_hot(above, extent) * part) * inside[:, None]

    samples = jnp.einsum("ih,jw,hwc->ijc", taps(box[0], box[2], 7), taps(box[1], box[3], 9), features)
    return samples.reshape(2, 2, 2, 2, 3).mean((1, 3))


PROGRAMS = [
    Program(
        suppress,
        [
            Floats(8, 4, signed=False, notable=(1, 2)),
            Floats(8, signed=False, notable=(0.05, 0.055)),
            Integers(8, among=range(2)),
        ],
        faults=[
            ("last of tied scores", "jnp.argsort(-scores)", "jnp.argsort(scores)[::-1]"),
            ("classes not sorted", "classes[order]", "classes"),
            ("disjoint boxes overlap", "low), 0)", "low), -jnp.inf)"),
            ("union counts the overlap twice", " - shared", ""),
            ("larger epsilon", "1e-8", "1e-4"),
            ("overlap threshold is inclusive", "iou > 0.5", "iou >= 0.5"),
            ("other overlap threshold", "iou > 0.5", "iou > 0.45"),
            ("classes suppress each other", " & (kind[:, None] == kind)", ""),
            ("suppressed boxes suppress", "keep[i] & ", ""),
            ("last round lost", "0, 7, visit", "0, 6, visit"),
            ("score threshold is inclusive", "> 0.05", ">= 0.05"),
            ("other score threshold", "> 0.05", "> 0.06"),
            ("one detection less", "<= 5", "< 5"),
        ],
        rewrites=[("one more round", "0, 7, visit", "0, 8, visit")],
    ),
    Program(
        match_anchors,
        [
            Floats(9, 3, signed=False, notable=(0.7, 0.3, 0)),
            Integers(3, among=range(4)),
            Floats(9, 4, signed=False, notable=(2, 100)),
            Floats(9, 4),
        ],
        faults=[
            ("padding can match", "classes > 0", "classes >= 0"),
            ("last of tied objects", "overlaps.argmax(1)", "2 - overlaps[:, ::-1].argmax(1)"),
            (
                "only the first tie is forced",
                "(overlaps == overlaps.max(0))",
                "(jnp.arange(9)[:, None] == overlaps.argmax(0))",
            ),
            ("no overlap is forced", "overlaps > 0)", "overlaps >= 0)"),
            ("positive threshold is exclusive", ">= 0.7", "> 0.7"),
            ("negative threshold is inclusive", "< 0.3", "<= 0.3"),
            ("nothing forced", " | forced", ""),
            ("growth not capped", "4.135", "80.0"),
            ("other cap on growth", "4.135", "4.0"),
            ("sides swapped", "640, 480, 640, 480", "480, 640, 480, 640"),
            ("clipped to the last pixel", "640, 480]", "639, 479]"),
            ("least size is exclusive", ">= 2", "> 2"),
            ("one side is enough", ".all(1)", ".any(1)"),
        ],
        rewrites=[("half as a product", "center - size / 2", "center - 0.5 * size")],
    ),
    Program(
        align_region,
        [Floats(7, 9, 3), Floats(4, notable=(-4, 0, 4, 16, 28, 36))],
        faults=[
            ("no half pixel shift", "start * 0.25 - 0.5, end * 0.25 - 0.5", "start * 0.25, end * 0.25"),
            ("box snapped to pixels", "start * 0.25", "jnp.floor(start * 0.25)"),
            ("samples at corners", "(jnp.arange(4) + 0.5)", "jnp.arange(4)"),
            ("no least size", "end - start, 1", "end - start, 0"),
            ("border before the image is empty", "at >= -1", "at >= 0"),
            ("border after the image is empty", "at <= extent", "at <= extent - 1"),
            ("far border is exclusive", "at <= extent", "at < extent"),
            ("outside repeats the edge", " * inside[:, None]", ""),
            ("nearest for floor", "jnp.floor(at)", "jnp.round(at)"),
            ("last pixel lost", "below + 1, extent - 1", "below + 1, extent - 2"),
            ("no lower clip", "at, 0, extent", "at, None, extent"),
            ("bins interleaved", "(1, 3)", "(0, 2)"),
        ],
        rewrites=[("mean in two steps", ".mean((1, 3))", ".mean(3).mean(1)")],
    ),
]
