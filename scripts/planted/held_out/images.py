"""Segmentation, keypoints, detection and diffusion."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def segmenter_training(image: Any, w: Any, gain: Any, head: Any, labels: Any) -> Any:
    def loss(w: Any, head: Any) -> Any:
        y = lax.conv_general_dilated(image, w, (2, 2), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))
        groups = y.reshape(9, 2, 2)
        groups = (groups - groups.mean((0, 2), keepdims=True)) / jnp.sqrt(groups.var((0, 2), keepdims=True) + 1e-5)
        y = jax.nn.leaky_relu(groups.reshape(3, 3, 4) * gain, 0.01)
        p = jax.nn.softmax(jax.image.resize(y @ head, (6, 6, 3), "linear"))
        valid = (labels != 255)[..., None]
        truth = jax.nn.one_hot(labels, 3)
        dice = (2 * (p * truth).sum((0, 1)) + 1) / (((p + truth) * valid).sum((0, 1)) + 1)
        present = truth.sum((0, 1)) > 0
        hard = -jnp.log(jnp.maximum((p * truth).sum(-1), 1e-7)) * valid[..., 0]
        return ((1 - dice) * present)[1:].sum() + jnp.where(hard > 0.7, hard, 0).mean()

    return jax.value_and_grad(loss, (0, 1))(w, head)


def keypoints(heat: Any, offsets: Any, scale: Any) -> Any:
    peaks = heat == lax.reduce_window(heat, -jnp.inf, lax.max, (3, 3), (1, 1), "SAME")
    scores, flat = lax.top_k(jnp.where(peaks, jax.nn.sigmoid(heat), 0).ravel(), 3)
    row, column = flat // 7, flat % 7
    inner = (column > 0) & (column < 6)
    nudge = 0.25 * jnp.sign(heat[row, column + 1] - heat[row, column - 1]) * inner
    points = jnp.stack([row, column + nudge], 1) + jnp.clip(offsets[row, column], -0.5, 0.5)
    pixels = jnp.minimum(jnp.round((points + 0.5) * 4 * scale), jnp.array([479, 639]))
    return jnp.where((scores > 0.1)[:, None], pixels, -1), scores


def soft_suppress(starts: Any, lengths: Any, scores: Any) -> Any:
    ends = starts + jnp.abs(lengths)
    shared = jnp.maximum(jnp.minimum(ends[:, None], ends) - jnp.maximum(starts[:, None], starts), 0)
    overlap = shared / (jnp.abs(lengths)[:, None] + jnp.abs(lengths) - shared + 1e-6)

    def pick(left: Any, _: Any) -> Any:
        best = left.argmax()
        near = overlap[best]
        voters = left * (near > 0.75) * (left > 0)
        voted = voters @ starts / jnp.maximum(voters.sum(), 1e-6)
        faded = left * jnp.where(near > 0.9, 0, jnp.where(near > 0.3, 1 - near, 1))
        return faded.at[best].set(0), jnp.where(left[best] >= 0.02, jnp.stack([voted, left[best]]), 0)

    return lax.scan(pick, jnp.where(jnp.abs(lengths) > 0.1, scores, 0), length=4)[1]


def denoise(x: Any, guided: Any, plain: Any, noise: Any, t: Any, strength: Any) -> Any:
    alphas = jnp.cumprod(1 - jnp.linspace(0.01, 0.25, 50) ** 2)
    now, before = alphas[t], jnp.where(t >= 5, alphas[t - 5], 1)
    weight = jnp.where((t > 8) & (t <= 40) & (strength > 1), strength, 1)
    epsilon = plain + weight * (guided - plain)
    epsilon *= 0.3 + 0.7 * guided.std() / jnp.maximum(epsilon.std(), 1e-6)
    clean = (x - jnp.sqrt(1 - now) * epsilon) / jnp.sqrt(now)
    bound = jnp.clip(jnp.sort(jnp.abs(clean).ravel())[-2], 1, 30)
    clean = jnp.clip(clean, -bound, bound) / bound
    spread = 0.25 * (1 - before) / (1 - now) * (1 - now / before)
    y = jnp.sqrt(before) * clean + jnp.sqrt(1 - before - spread) * epsilon + jnp.sqrt(spread) * noise
    return y, jnp.clip(jnp.round(127.5 * y + 127.5), 0, 255).astype(jnp.uint8)


PROGRAMS = [
    Program(
        segmenter_training,
        [Floats(1, 6, 6, 2), Floats(3, 3, 2, 4), Floats(4), Floats(4, 3), Integers(6, 6, among=(0, 1, 2, 255))],
        faults=[
            ("padded before", '"SAME"', "((1, 0), (1, 0))"),
            ("variance of each channel", "groups.var((0, 2)", "groups.var(0"),
            ("other epsilon", "1e-5", "1e-6"),
            ("no leak", "0.01", "0.0"),
            ("nearest for linear", '"linear"', '"nearest"'),
            ("void pixels in the union", "(p + truth) * valid", "p + truth"),
            ("absent classes count", "> 0\n", ">= 0\n"),
            ("one pixel is no class", "> 0\n", "> 1\n"),
            ("other floor", "1e-7", "1e-5"),
            ("background in the dice", "[1:]", ""),
            ("other hard threshold", "0.7", "0.72"),
        ],
        rewrites=[("void on the left", "labels != 255", "~(labels == 255)")],
    ),
    Program(
        keypoints,
        [Floats(5, 7, notable=(-2.15, -5)), Floats(5, 7, 2), Floats(signed=False, notable=(1, 0.5, 40))],
        faults=[
            ("padded with zero", "heat, -jnp.inf", "heat, 0.0"),
            ("peaks of rows", "(3, 3)", "(1, 3)"),
            ("nearly equal is a peak", "heat ==", "heat + 1e-4 >="),
            ("last cell lost", ".ravel()", ".ravel()[:-1]"),
            ("first column nudged", "column > 0", "column >= 0"),
            ("second last column not nudged", "column < 6", "column < 5"),
            ("a plateau nudges right", "jnp.sign(", "(lambda z: jnp.where(z >= 0, 1, -1))("),
            ("offset not clipped above", "-0.5, 0.5", "-0.5"),
            ("halves round away", "jnp.round(", "lax.round("),
            ("column past the image", "639", "640"),
            ("other score threshold", "> 0.1", "> 0.11"),
        ],
        rewrites=[("column by subtraction", "flat % 7", "flat - flat // 7 * 7")],
    ),
    Program(
        soft_suppress,
        [
            Floats(6, notable=(0, 0.125, 1)),
            Floats(6, signed=False, notable=(0.1, 1, 1.25, 1.0625, 4)),
            Floats(6, signed=False, notable=(0.02, 0.5)),
        ],
        faults=[
            ("disjoint segments overlap", "jnp.maximum(jnp.minimum(", "(lambda z, _: jnp.abs(z))(jnp.minimum("),
            ("union counts the overlap twice", " - shared + 1e-6", " + 1e-6"),
            ("last of tied scores", "left.argmax()", "5 - left[::-1].argmax()"),
            ("other voting threshold", "0.75", "0.8"),
            ("votes by first scores", "voters = left", "voters = scores"),
            ("duplicates only fade", "near > 0.9", "near > 1"),
            ("other fading threshold", "0.3", "0.35"),
            ("fades from first scores", "faded = left", "faded = scores * (left > 0)"),
            ("least score is exclusive", ">= 0.02", "> 0.02"),
            ("least length is inclusive", "> 0.1", ">= 0.1"),
        ],
        rewrites=[("overlap by column", "overlap[best]", "overlap[:, best]")],
    ),
    Program(
        denoise,
        [*[Floats(4, 4)] * 4, Integers(among=range(50)), Floats(signed=False)],
        faults=[
            ("last step wraps around", "jnp.where(t >= 5, alphas[t - 5], 1)", "alphas[(t - 5) % 50]"),
            ("ends one step early", "t >= 5", "t > 5"),
            ("guides one step longer", "t > 8", "t >= 8"),
            ("guides one step later", "t <= 40", "t < 40"),
            ("weak guidance applies", " & (strength > 1)", ""),
            ("flat prediction divides by zero", "1e-6", "0.0"),
            ("maximum for the quantile", "[-2]", "[-1]"),
            ("bound not capped", "1, 30", "1"),
            ("dim images brightened", "1, 30", "0.5, 30"),
            ("noise not taken off", "before - spread", "before"),
            ("pixels truncated", "jnp.round(", "("),
            ("no white", "0, 255", "0, 254"),
        ],
        rewrites=[("guidance from nine", "t > 8", "t >= 9")],
    ),
]
