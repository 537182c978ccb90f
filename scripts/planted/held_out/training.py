"""Training steps and their losses."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def private_sgd(w: Any, x: Any, y: Any, present: Any, noise: Any, epoch: Any) -> Any:
    def loss(w: Any, x: Any, y: Any) -> Any:
        return jax.nn.softplus(-jnp.where(y > 0, 1, -1) * (x @ w))

    each = jax.vmap(jax.grad(loss), (None, 0, 0))(w, x, y)
    norms = jnp.linalg.norm(each, axis=1)
    clipped = each / jnp.maximum(norms / 1.5, 1)[:, None] * (present != 0)[:, None]
    count = (present != 0).sum()
    mean = (clipped.sum(0) + 1.1 * 1.5 * noise) / jnp.maximum(count, 4)
    rate = jnp.maximum(0.5 * 0.7 ** (epoch // 30), 0.01)
    return jnp.where(count > 0, w - rate * mean, w), (norms > 1.5).mean()


def accumulated_lion(weight: Any, slow: Any, gradient: Any, total: Any, momentum: Any, step: Any) -> Any:
    limit = 0.5 * jnp.maximum(jnp.linalg.norm(weight, axis=1, keepdims=True), 1e-3)
    size = jnp.linalg.norm(gradient, axis=1, keepdims=True)
    total += jnp.where(size > limit, gradient * limit / jnp.maximum(size, 1e-6), gradient)
    applies = step % 8 == 7
    g = total / 8
    rate = 0.1 * jnp.interp(step, jnp.array([0, 800, 24000, 32000]), jnp.array([0.04, 1, 1, 0]))
    fast = jnp.where(applies, weight - rate * (jnp.sign(0.9 * momentum + 0.1 * g) + 0.3 * weight), weight)
    syncs = applies & (step // 8 % 5 == 4)
    slow = jnp.where(syncs, slow + 0.5 * (fast - slow), slow)
    momentum = jnp.where(applies, 0.99 * momentum + 0.01 * g, momentum)
    return jnp.where(syncs, slow, fast), slow, jnp.where(applies, 0, total), momentum


def preference_loss(logits: Any, reference: Any, tokens: Any, prompt: Any, lengths: Any) -> Any:
    at = jnp.arange(1, 6)
    answer = (at >= prompt) & (at < lengths[:, None])

    def score(logits: Any) -> Any:
        picked = jnp.take_along_axis(jax.nn.log_softmax(logits[:, :-1]), tokens[:, 1:, None], -1, mode="clip")
        return (picked[..., 0] * answer).sum(1)

    def loss(logits: Any) -> Any:
        gain = score(logits) - score(reference)
        margin = 0.1 * jnp.clip(gain[0] - gain[1], -50, 50)
        likelihood = score(logits)[0] / jnp.maximum(answer[0].sum(), 1)
        return -0.95 * jax.nn.log_sigmoid(margin) - 0.05 * jax.nn.log_sigmoid(-margin) - 0.2 * likelihood, margin > 0

    return jax.value_and_grad(loss, has_aux=True)(logits)


def double_q(q: Any, online: Any, target: Any, actions: Any, rewards: Any, ends: Any, legal: Any, priority: Any) -> Any:
    best = jnp.where(legal != 0, online, -1e8).argmax(1)
    alive = jnp.cumprod(ends == 0, 1)
    before = jnp.hstack([jnp.ones((5, 1)), alive[:, :-1]])
    gain = (jnp.sign(rewards) * before * 0.9 ** jnp.arange(3)).sum(1)
    later = jnp.where((legal != 0).any(1), target[jnp.arange(5), best], 0)
    error = gain + 0.9**3 * alive[:, -1] * later - q[jnp.arange(5), actions]
    weights = (jnp.abs(priority) + 1e-6) ** -0.4
    huber = jnp.where(jnp.abs(error) <= 1, 0.5 * error**2, jnp.abs(error) - 0.5)
    return (weights / weights.max() * huber).mean(), jnp.minimum(jnp.abs(error), 100) ** 0.6


def v_trace(behavior: Any, policy: Any, rewards: Any, values: Any, kinds: Any) -> Any:
    ratio = jnp.exp(jnp.clip(policy - behavior, -20, 20))
    discount = jnp.where(kinds == 1, 0, 0.97)
    deltas = jnp.minimum(ratio, 2) * (rewards + discount * values[1:] - values[:-1])
    trace = discount * jnp.minimum(ratio, 1) * (kinds != 2)
    rest = lax.scan(lambda c, x: (x[0] + x[1] * c,) * 2, 0.0, (deltas, trace), reverse=True)[1]
    targets = values[:-1] + rest
    following = jnp.append(targets[1:], values[-1])
    squashed = jnp.sign(targets) * (jnp.sqrt(jnp.abs(targets) + 1) - 1) + 1e-2 * targets
    return squashed, jnp.minimum(ratio, 5) * (rewards + discount * following - values[:-1])


PROGRAMS = [
    Program(
        private_sgd,
        [
            Floats(5),
            Floats(6, 5),
            Integers(6, among=range(2)),
            Integers(6, among=range(2)),
            Floats(5),
            Integers(among=(0, 29, 30, 60, 400)),
        ],
        faults=[
            ("label zero is positive", "y > 0", "y >= 0"),
            ("naive softplus", "jax.nn.softplus(", "(lambda z: jnp.log(1 + jnp.exp(z)))("),
            ("norm of the batch", "norm(each, axis=1)", "norm(each) + jnp.zeros(6)"),
            ("small gradients scaled up", "1.5, 1)", "1.5, 0.1)"),
            ("absent examples count", "count = (present != 0).sum()", "count = present.size"),
            ("last example uncounted", "(present != 0).sum()", "(present != 0)[:-1].sum()"),
            ("noise not scaled by the clip", "1.1 * 1.5", "1.1"),
            ("other least batch", "count, 4", "count, 3"),
            ("decays one epoch early", "epoch // 30", "(epoch + 1) // 30"),
            ("rate has no floor", "0.01", "0.0"),
            ("empty batch adds noise", "count > 0", "count >= 0"),
            ("norm at the limit counts as clipped", "norms > 1.5", "norms >= 1.5"),
        ],
        rewrites=[("count is not zero", "count > 0", "count != 0")],
    ),
    Program(
        accumulated_lion,
        [*[Floats(3, 4)] * 5, Integers(among=(0, 6, 7, 15, 39, 38, 79, 799, 24007, 31999, 40007))],
        faults=[
            ("zero weights freeze", "1e-3", "0.0"),
            ("one norm for all rows", "norm(gradient, axis=1,", "norm(gradient,"),
            ("larger guard", "1e-6", "1e-2"),
            ("applies one step late", "% 8 == 7", "% 8 == 0"),
            ("sum for the mean", "total / 8", "total"),
            ("decay starts late", "24000", "25000"),
            ("rate does not end at zero", "1, 1, 0]", "1, 1, 0.04]"),
            ("zero has a sign", "jnp.sign(", "(lambda z: jnp.where(z < 0, -1, 1))("),
            ("betas swapped", "0.9 * momentum + 0.1", "0.99 * momentum + 0.01"),
            ("syncs between updates", "applies & ", ""),
            ("syncs toward stale weights", "(fast - slow)", "(weight - slow)"),
            ("total kept on a sync", "applies, 0, total", "applies & ~syncs, 0, total"),
        ],
        rewrites=[("eighth as a product", "total / 8", "total * 0.125")],
    ),
    Program(
        preference_loss,
        [
            Floats(2, 6, 7),
            Floats(2, 6, 7),
            Integers(2, 6, among=range(7)),
            Integers(among=range(5)),
            Integers(2, among=range(7)),
        ],
        faults=[
            ("first answer token lost", "at >= prompt", "at > prompt"),
            ("padding token scored", "at < lengths", "at <= lengths"),
            ("one length for both", "lengths[:, None]", "lengths[jnp.zeros((2, 1), int)]"),
            ("labels not shifted", "tokens[:, 1:,", "tokens[:, :-1,"),
            ("logarithm of a softmax", "jax.nn.log_softmax(", "(lambda z: jnp.log(jax.nn.softmax(z) + 1e-12))("),
            ("margin not clipped below", "-50, 50", "None, 50"),
            ("empty answer divides by zero", "jnp.maximum(answer[0].sum(), 1)", "answer[0].sum()"),
            ("length of the rejected answer", "answer[0]", "answer[1]"),
            ("no smoothing", " - 0.05 * jax.nn.log_sigmoid(-margin)", ""),
            ("a draw is a win", "margin > 0", "margin >= 0"),
            ("no gradient through the rejected", "gain[1]", "lax.stop_gradient(gain[1])"),
        ],
        rewrites=[("prompt on the left", "at >= prompt", "prompt <= at")],
    ),
    Program(
        double_q,
        [
            *[Floats(5, 4)] * 3,
            Integers(5, among=range(4)),
            Floats(5, 3),
            Integers(5, 3, among=(0, 0, 0, 1)),
            Integers(5, 4, among=range(2)),
            Floats(5, signed=False),
        ],
        faults=[
            ("target picks the action", "0, online", "0, target"),
            ("weak mask", "-1e8", "-1e3"),
            (
                "last of tied actions",
                "jnp.where(legal != 0, online, -1e8)",
                "3 - jnp.where(legal != 0, online, -1e8)[:, ::-1]",
            ),
            ("episode comes back to life", "jnp.cumprod(ends == 0, 1)", "(ends == 0) * 1"),
            ("last reward lost", "* before", "* alive"),
            ("rewards clipped for their sign", "jnp.sign(rewards)", "jnp.clip(rewards, -1, 1)"),
            ("bootstraps without a legal move", "(legal != 0).any(1)", "True"),
            ("last move is never legal", "(legal != 0).any(1)", "(legal != 0)[:, :-1].any(1)"),
            ("discounted once too seldom", "0.9**3", "0.9**2"),
            ("other epsilon", "1e-6", "1e-5"),
            ("negative errors stay square", "jnp.abs(error) <= 1", "error <= 1"),
            ("priority not capped", "jnp.minimum(jnp.abs(error), 100)", "jnp.abs(error)"),
        ],
        rewrites=[("huber open at its threshold", "<= 1", "< 1")],
    ),
    Program(
        v_trace,
        [Floats(8), Floats(8), Floats(8), Floats(9), Integers(8, among=(0, 0, 1, 2))],
        faults=[
            ("ratio may not vanish", "-20, 20", "-2, 20"),
            ("time limit ends the episode", "kinds == 1", "kinds >= 1"),
            ("trace crosses a time limit", " * (kinds != 2)", ""),
            ("one cap for both", "ratio, 2)", "ratio, 1)"),
            ("trace not capped", "ratio, 1)", "ratio, 2)"),
            ("scans forward", "reverse=True", "reverse=False"),
            ("last step bootstraps from itself", "values[-1]", "targets[-1]"),
            ("no linear term", " + 1e-2 * targets", ""),
            ("other cap on the advantage", "ratio, 5)", "ratio, 5.5)"),
            (
                "ratio of exponentials",
                "jnp.exp(jnp.clip(policy - behavior, -20, 20))",
                "(jnp.exp(policy) / jnp.exp(behavior))",
            ),
        ],
        rewrites=[
            (
                "selected trace",
                "discount * jnp.minimum(ratio, 1) * (kinds != 2)",
                "jnp.where(kinds == 2, 0, discount * jnp.minimum(ratio, 1))",
            )
        ],
    ),
]
