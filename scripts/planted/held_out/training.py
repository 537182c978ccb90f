"""Training steps and their losses."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def rectified_adam(weight: Any, gradient: Any, m: Any, v: Any, peak: Any, step: Any) -> Any:
    g = gradient - gradient.mean(1, keepdims=True)
    t = step + 1.0
    m, v = 0.9 * m + 0.1 * g, 0.98 * v + 0.02 * g * g
    peak = jnp.maximum(peak, v)
    rho = 99 - 2 * t * 0.98**t / (1 - 0.98**t)
    rectifier = jnp.sqrt(jnp.maximum((rho - 4) * (rho - 2), 0) * 99 / (95 * 97 * rho))
    update = m / (1 - 0.9**t) * jnp.where(rho > 5, rectifier / (jnp.sqrt(peak) + 1e-7), 1)
    agrees = update * g > 0
    update = jnp.clip(update * agrees / jnp.maximum(agrees.mean(), 0.2), -20, 20)
    rate = 0.1 * (1 + jnp.cos(jnp.pi * (step % 2000) / 2000)) * 0.5 ** jnp.minimum(step // 2000, 3)
    return weight - rate * update, m, v, peak


def group_policy_loss(new: Any, old: Any, reference: Any, rewards: Any, tokens: Any) -> Any:
    stops = tokens == 2
    live = jnp.cumsum(stops, 1) - stops == 0
    shaped = jnp.where(stops.any(1), rewards, rewards - 1)
    gain = ((shaped - shaped.mean()) / (shaped.std(ddof=1) + 1e-4))[:, None]

    def loss(new: Any) -> Any:
        ratio = jnp.exp(jnp.clip(new - old, -10, 10))
        surrogate = jnp.minimum(ratio * gain, jnp.clip(ratio, 0.8, 1.28) * gain)
        surrogate = jnp.where(gain < 0, jnp.maximum(surrogate, 3 * gain), surrogate)
        drift = jnp.minimum(reference - new, 20)
        each = 0.04 * jnp.minimum(jnp.exp(drift) - drift - 1, 10) - surrogate
        return ((each * live).sum(1) / live.sum(1)).mean()

    return jax.value_and_grad(loss)(new)


def project_returns(logits: Any, following: Any, rewards: Any, done: Any, steps: Any) -> Any:
    atoms = jnp.linspace(-4, 4, 9)
    p = jax.nn.softmax(following)
    chosen = p[jnp.arange(3), (p @ atoms).argmax(1)]
    discount = 0.875 ** jnp.clip(steps, 1, 5) * (done == 0)
    at = jnp.clip(rewards[:, None] + discount[:, None] * atoms, -4, 4) + 4
    low = jnp.minimum(jnp.floor(at), 7).astype(int)
    rows = jnp.arange(3)[:, None]
    target = jnp.zeros((3, 9)).at[rows, low].add(chosen * (low + 1 - at)).at[rows, low + 1].add(chosen * (at - low))
    losses = -(target * jnp.maximum(jax.nn.log_softmax(logits), -30)).sum(1)
    return losses.mean(), jnp.sqrt(jnp.maximum(losses, 0.01))


def margin_loss(features: Any, centers: Any, teacher: Any, labels: Any, epoch: Any) -> Any:
    def unit(x: Any) -> Any:
        return x * lax.rsqrt((x * x).sum(-1, keepdims=True) + 1e-10)

    cosine = jnp.clip(unit(features) @ unit(centers).T, -0.999, 0.999)
    sure = jax.nn.softmax(teacher).max(1) >= 0.95
    target = jnp.where(labels >= 0, labels, teacher.argmax(1))
    shifted = jnp.where(cosine > -0.8776, jnp.cos(jnp.arccos(cosine) + 0.5), cosine - 0.24)
    logits = 16 * jnp.where(jax.nn.one_hot(target, 5, dtype=bool), shifted, cosine)
    each = jax.nn.logsumexp(logits, 1) - logits[jnp.arange(4), target]
    ramp = jnp.where(epoch < 10, 0, jnp.minimum((epoch - 5) / 40, 1))
    weights = jnp.where(labels >= 0, 1, ramp * sure)
    return (weights * each).sum() / jnp.maximum(weights.sum(), 0.5)


def sample_replay(priorities: Any, coins: Any, cursor: Any, size: Any, ends: Any) -> Any:
    age = (cursor - 1 - jnp.arange(12)) % 12
    usable = (age < size) & (age >= 2) & (ends == 0)
    mass = jnp.where(usable, jnp.sqrt(jnp.clip(priorities, 1e-4, 50)), 0)
    edges = jnp.cumsum(mass)
    points = (jnp.arange(4) + jnp.clip(coins, 0, 0.99)) / 4 * edges[-1]
    picks = jnp.minimum((edges <= points[:, None]).sum(1), 11)
    weights = jnp.where(usable, mass, 1e3).min() / jnp.maximum(mass[picks], 1e-2)
    return picks, (picks + 1) % 12, jnp.where(usable.sum() >= 3, weights, 0)


PROGRAMS = [
    Program(
        rectified_adam,
        [*[Floats(3, 4)] * 3, *[Floats(3, 4, signed=False)] * 2, Integers(among=(0, 3, 4, 5, 6, 90, 1999, 2000, 8100))],
        faults=[
            ("centered by column", "mean(1,", "mean(0,"),
            ("peak forgotten", "jnp.maximum(peak, v)", "v"),
            ("rectifies one step early", "rho > 5", "rho > 4"),
            ("larger epsilon", "1e-7", "1e-6"),
            ("epsilon inside the root", "(peak) + 1e-7", "(peak + 1e-7)"),
            ("zero agrees", "g > 0", "g >= 0"),
            ("agrees with the raw gradient", "update * g", "update * gradient"),
            ("other least share", "0.2)", "0.1)"),
            ("update not clipped below", "-20, 20", "None, 20"),
            ("restarts one step late", "step % 2000", "(step - 1) % 2000 + 1"),
            ("decays for ever", "2000, 3", "2000, 30"),
        ],
        rewrites=[("agreement turned", "update * g > 0", "0 < g * update")],
    ),
    Program(
        group_policy_loss,
        [*[Floats(4, 5)] * 3, Floats(4), Integers(4, 5, among=range(6))],
        faults=[
            ("end token not trained", " - stops ==", " =="),
            (
                "lives on after the end",
                "jnp.cumsum(stops, 1) - stops == 0",
                "~jnp.roll(stops, 1, 1).at[:, 0].set(False)",
            ),
            ("end in the last place unseen", "stops.any(1)", "stops[:, :-1].any(1)"),
            ("biased deviation", "ddof=1", ""),
            ("smaller epsilon", "1e-4", "1e-8"),
            ("symmetric clip", "1.28", "1.2"),
            ("no dual clip", "gain < 0", "False"),
            ("other dual clip", "3 * gain", "3.5 * gain"),
            ("penalty not capped", "- 1, 10)", "- 1, 1e9)"),
            ("exponential overflows", "jnp.minimum(reference - new, 20)", "reference - new"),
            ("mean over all tokens", "(each * live).sum(1) / live.sum(1)", "(each * live).sum() / live.sum()"),
        ],
        rewrites=[
            (
                "penalty first",
                "jnp.where(stops.any(1), rewards, rewards - 1)",
                "jnp.where((~stops).all(1), rewards - 1, rewards)",
            )
        ],
    ),
    Program(
        project_returns,
        [Floats(3, 9), Floats(3, 2, 9), Floats(3), Integers(3, among=range(2)), Integers(3, among=range(8))],
        faults=[
            ("action by its likeliest atom", "(p @ atoms)", "p.max(-1)"),
            ("steps not capped", "steps, 1, 5", "steps, 1"),
            ("zero steps allowed", "steps, 1, 5", "steps, 0, 5"),
            ("bootstraps past the end", " * (done == 0)", ""),
            ("returns not clipped above", "atoms, -4, 4", "atoms, -4"),
            ("nearest for floor", "jnp.floor(at)", "jnp.round(at)"),
            ("mass on whole atoms lost", "(low + 1 - at)", "(jnp.ceil(at) - at)"),
            ("upper mass not summed", "low + 1].add(", "low + 1].max("),
            ("other floor on logarithms", "-30", "-35"),
            ("priority has no floor", "0.01", "0.0"),
        ],
        rewrites=[("done turned", "(done == 0)", "~(done != 0)")],
    ),
    Program(
        margin_loss,
        [
            Floats(4, 3),
            Floats(5, 3),
            Floats(4, 5),
            Integers(4, among=(-1, -1, *range(5))),
            Integers(among=(0, 9, 10, 30, 60)),
        ],
        faults=[
            ("larger epsilon", "1e-10", "1e-6"),
            ("cosine clipped early", "-0.999, 0.999", "-0.999, 0.99"),
            ("other confidence", "0.95", "0.94"),
            ("class zero is unlabelled", "labels >= 0, labels", "labels > 0, labels"),
            ("student labels itself", "teacher.argmax", "cosine.argmax"),
            ("margin wraps past pi", "> -0.8776", "> -1"),
            ("margin on all classes", "shifted, cosine)", "shifted, shifted)"),
            ("ramp starts late", "epoch < 10", "epoch <= 10"),
            ("ramp not capped", "/ 40, 1", "/ 40, 9"),
            ("doubtful labels count", "ramp * sure", "ramp"),
            ("other least weight", "sum(), 0.5", "sum(), 1"),
        ],
        rewrites=[("ramp from ten", "epoch < 10", "epoch <= 9")],
    ),
    Program(
        sample_replay,
        [
            Floats(12, signed=False),
            Floats(4, signed=False),
            Integers(among=range(12)),
            Integers(among=range(13)),
            Integers(12, among=(0, 0, 0, 1)),
        ],
        faults=[
            ("ages off by one", "cursor - 1", "cursor"),
            ("truncated remainder", "(cursor - 1 - jnp.arange(12)) % 12", "jnp.fmod(cursor - 1 - jnp.arange(12), 12)"),
            ("unwritten slot drawn", "age < size", "age <= size"),
            ("too fresh a slot drawn", "age >= 2", "age >= 1"),
            ("final steps drawn", " & (ends == 0)", ""),
            ("priority not capped", "1e-4, 50", "1e-4"),
            ("other least priority", "1e-4", "1e-3"),
            ("coin may be one", "0, 0.99", "0, 1"),
            ("searches from the left", "edges <=", "edges <"),
            ("successor does not wrap", "(picks + 1) % 12", "jnp.minimum(picks + 1, 11)"),
            ("learns from two items", ">= 3", ">= 2"),
        ],
        rewrites=[("age over one", "age >= 2", "age > 1")],
    ),
]
