"""Linear algebra, codebooks and narrow number formats."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def track(state: Any, root: Any, readings: Any, quality: Any) -> Any:
    def step(carry: Any, item: Any) -> Any:
        (x, p, missed), (z, grade) = carry, item
        p += 0.1 * jnp.eye(2)
        s = p + jnp.where(grade >= 3, 0.25, 1) * jnp.eye(2)
        distance = (z - x) @ jnp.linalg.solve(s, z - x)
        taken = (grade > 0) & (distance < 9.21)
        gain = jnp.linalg.solve(s, p).T * taken
        missed = jnp.where(taken, 0, missed + 1)
        lost = (missed > 2) & (grade > 0)
        x = jnp.where(lost, z, x + gain @ (z - x))
        return (x, jnp.where(lost, 10 * jnp.eye(2), p - gain @ p), missed), x

    return lax.scan(step, (state, root @ root.T, 0), (readings, quality))


def update_codebook(x: Any, codes: Any, counts: Any, sums: Any, step: Any) -> Any:
    distances = ((x[:, None] - codes) ** 2).sum(-1)
    nearest = distances.argmin(1)
    picks = jax.nn.one_hot(nearest, 5)
    counts = 0.9 * jnp.abs(counts) + 0.1 * picks.sum(0)
    sums = 0.9 * sums + 0.1 * picks.T @ x
    smooth = (counts + 1e-3) / (counts.sum() + 5e-3) * counts.sum()
    dead = (counts < 0.05) & (step % 100 == 0) & (step > 0)
    worst = jnp.argsort(-distances.min(1))
    fresh = jnp.where(dead[:, None], x[worst[jnp.cumsum(dead) - 1]], sums / smooth[:, None])
    share = picks.mean(0)
    return nearest, fresh, jnp.where(dead, 1, counts), jnp.exp(-(share * jnp.log(share + 1e-10)).sum())


def scaled_matmul(x: Any, w: Any, history: Any, step: Any) -> Any:
    def narrow(y: Any) -> Any:
        return jnp.clip(y, -448, 448).astype(jnp.float8_e4m3fn).astype(jnp.float32)

    peak = jnp.abs(history).max()
    scale = jnp.where(peak > 0, 448 / jnp.maximum(peak, 1e-12) / 2, 1)
    blocks = w.reshape(2, 4, 3)
    exponent = jnp.clip(jnp.frexp(jnp.abs(blocks).max(1, keepdims=True))[1] - 4, -14, 8)
    levels = jnp.clip(jnp.round(jnp.ldexp(blocks, -exponent)), -15, 15)
    y = narrow(x * scale) @ jnp.ldexp(levels, exponent).reshape(8, 3) / scale
    return y, history.at[step % 6].set(jnp.abs(x).max()), (jnp.abs(x * scale) > 448).sum()


def orthogonal_step(weight: Any, gradient: Any, momentum: Any, u: Any) -> Any:
    momentum = 0.95 * momentum + gradient
    x = gradient + 0.95 * momentum
    x /= jnp.linalg.norm(x) + 1e-7
    x = lax.fori_loop(0, 4, lambda _, y: 1.5 * y - 0.5 * y @ y.T @ y, x)
    weight -= 0.2 * (5 / 3) ** 0.5 * x
    v = weight.T @ u
    v /= jnp.maximum(jnp.linalg.norm(v), 1e-8)
    sigma = jnp.linalg.norm(weight @ v)
    return weight * jnp.minimum(1, 4 / (sigma + 1e-12)), momentum, weight @ v / jnp.maximum(sigma, 1e-6)


PROGRAMS = [
    Program(
        track,
        [Floats(2), Floats(2, 2), Floats(6, 2), Integers(6, among=range(5))],
        faults=[
            ("no process noise", "p += 0.1", "p += 0.0"),
            ("good grade is exclusive", "grade >= 3", "grade > 3"),
            ("gate by the prior alone", "solve(s, z", "solve(p, z"),
            ("absent readings taken", "(grade > 0) & (d", "(d"),
            ("other gate", "9.21", "9.49"),
            ("gain of the diagonal", "jnp.linalg.solve(s, p).T", "jnp.diag(jnp.diag(p) / jnp.diag(s))"),
            ("misses never forgiven", "taken, 0,", "taken, missed,"),
            ("lost one step late", "missed > 2", "missed > 3"),
            ("restarts on an absent reading", "(missed > 2) & (grade > 0)", "missed > 2"),
            ("restart keeps its certainty", "10 * jnp.eye(2)", "p"),
        ],
        rewrites=[("lost from three", "missed > 2", "missed >= 3")],
    ),
    Program(
        update_codebook,
        [
            Floats(8, 3),
            Floats(5, 3),
            Floats(5, signed=False, notable=(0, 0.06)),
            Floats(5, 3),
            Integers(among=(0, 1, 100, 150, 200, 1000)),
        ],
        faults=[
            ("manhattan distance", "((x[:, None] - codes) ** 2)", "jnp.abs(x[:, None] - codes)"),
            ("last of tied codes", "distances.argmin(1)", "4 - distances[:, ::-1].argmin(1)"),
            ("other smoothing", "counts + 1e-3", "counts + 1e-5"),
            ("smoothing not summed", "5e-3", "1e-3"),
            ("other threshold of death", "0.05", "0.06"),
            ("revives half as often", "% 100", "% 200"),
            ("revives at the start", " & (step > 0)", ""),
            ("revives from the best fit", "-distances.min", "distances.min"),
            ("all revive from one vector", "jnp.cumsum(dead) - 1", "0"),
            ("revived code stays dead", "jnp.where(dead, 1, counts)", "counts"),
            ("unused code makes nan", " + 1e-10", ""),
        ],
        rewrites=[("difference turned", "x[:, None] - codes", "codes - x[:, None]")],
    ),
    Program(
        scaled_matmul,
        [
            Floats(3, 8, notable=(2, 448)),
            Floats(8, 3, notable=(2.5, 15)),
            Floats(6, signed=False, notable=(0, 1)),
            Integers(among=range(40)),
        ],
        faults=[
            ("no saturation", "jnp.clip(y, -448, 448)", "y"),
            ("range of another format", "-448, 448", "-240, 240"),
            ("fewer mantissa bits", "float8_e4m3fn", "float8_e5m2"),
            ("oldest peak lost", "jnp.abs(history)", "jnp.abs(history[:-1])"),
            ("empty history scales up", "peak > 0", "peak >= 0"),
            ("other least peak", "1e-12", "1e-6"),
            ("exponent has no floor", "-14, 8", "-126, 8"),
            ("exponent has no cap", "-14, 8", "-14, 127"),
            ("halves round away", "jnp.round(", "lax.round("),
            ("sixteen levels below", "-15, 15", "-16, 15"),
            ("last slot never written", "% 6", "% 5"),
            ("the limit counts as overflow", "> 448", ">= 448"),
        ],
        rewrites=[("half as a product", "/ 2", "* 0.5")],
    ),
    Program(
        orthogonal_step,
        [Floats(3, 5), Floats(3, 5), Floats(3, 5), Floats(3)],
        faults=[
            ("plain momentum", "gradient + 0.95 * momentum", "momentum"),
            ("no epsilon", " + 1e-7", ""),
            ("larger epsilon", "1e-7", "1e-6"),
            ("norm of each row", "norm(x)", "norm(x, axis=1, keepdims=True)"),
            ("one iteration less", "0, 4,", "0, 3,"),
            ("aspect inverted", "5 / 3", "3 / 5"),
            ("larger guard on the vector", "1e-8", "1e-4"),
            ("small weights scaled up", "jnp.minimum(1, 4", "jnp.minimum(2, 4"),
            ("other spectral bound", "4 / (", "4.2 / ("),
            ("zero matrix divides by zero", "jnp.maximum(sigma, 1e-6)", "sigma"),
        ],
        rewrites=[("vector on the left", "weight.T @ u", "u @ weight")],
    ),
]
