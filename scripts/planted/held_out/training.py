"""Steps of optimisers, and losses with their gradients."""

from typing import Any

import jax
import jax.numpy as jnp

from planted.program import Floats, Integers, Program


def lion_with_schedule(w: Any, m: Any, g: Any, average: Any, step: Any) -> Any:
    warm = jnp.minimum((step + 1) / 10, 1)
    rate = 0.1 * warm * (0.55 + 0.45 * jnp.cos(jnp.pi * jnp.clip((step - 10) / 90, 0, 1)))
    g = jnp.where(jnp.abs(g).max() > 100, 0, g)
    w = w - rate * (jnp.sign(0.9 * m + 0.1 * g) + 0.2 * w)
    keep = jnp.minimum(0.99, (1 + step) / (10 + step))
    return w, 0.98 * m + 0.02 * g, jnp.where(step % 4 == 0, keep * average + (1 - keep) * w, average)


def orthogonal_momentum(w: Any, buffer: Any, g: Any) -> Any:
    buffer = 0.95 * buffer + g
    x = g + 0.9 * buffer
    x = x / (jnp.linalg.norm(x) + 1e-7)
    for _ in range(3):
        a = x @ x.T
        x = 3.4445 * x + (-4.775 * a + 2.0315 * a @ a) @ x
    w = w * 0.99 - 0.02 * x
    rows = jnp.linalg.norm(w, axis=1, keepdims=True)
    return w * jnp.minimum(1, 3 / jnp.maximum(rows, 1e-6)), buffer


def distillation(student: Any, teacher: Any, labels: Any) -> Any:
    def loss(student: Any) -> Any:
        valid = labels != -100
        soft = jax.nn.softmax(teacher / 2)
        trusted = soft.max(1) >= 0.3
        divergence = (soft * (jax.nn.log_softmax(teacher / 2) - jax.nn.log_softmax(student / 2))).sum(1)
        hard = -jnp.take_along_axis(jax.nn.log_softmax(student), jnp.clip(labels, 0, 5)[:, None], 1)[:, 0]
        stability = 1e-2 * jax.nn.logsumexp(student, 1) ** 2
        each = 0.7 * 4 * divergence * trusted + 0.3 * hard + stability
        return (each * valid).sum() / jnp.maximum(valid.sum(), 1)

    return jax.value_and_grad(loss)(student)


def variational_autoencoder(x: Any, encoder: Any, decoder: Any, noise: Any, step: Any) -> Any:
    def loss(encoder: Any) -> Any:
        mean, spread = jnp.split(jnp.tanh(x) @ encoder, 2, 1)
        spread = jnp.clip(spread, -6, 2)
        logits = (mean + jnp.exp(spread / 2) * noise) @ decoder
        likelihood = (jax.nn.softplus(logits) - logits * (x > 0.5)).sum(1)
        divergence = 0.5 * (mean**2 + jnp.exp(spread) - 1 - spread).mean(0)
        return likelihood.mean() + jnp.clip(step / 50, 0, 1) * jnp.maximum(divergence, 0.25).sum()

    return jax.value_and_grad(loss)(encoder)


def double_q_learning(online: Any, next_online: Any, next_target: Any, actions: Any, rewards: Any, done: Any) -> Any:
    def loss(online: Any) -> Any:
        best = next_online.argmax(1)
        future = next_target[jnp.arange(5), best] * (done == 0)
        error = jnp.clip(rewards, -1, 1) + 0.97 * future - online[jnp.arange(5), actions]
        huber = jnp.where(jnp.abs(error) <= 2, 0.5 * error**2, 2 * (jnp.abs(error) - 1))
        return huber.mean(), (jnp.abs(error) + 0.01) ** 0.6

    return jax.value_and_grad(loss, has_aux=True)(online)


def private_gradients(gradients: Any, bound: Any, noise: Any, included: Any) -> Any:
    norms = jnp.sqrt((gradients**2).sum(1) + 1e-12)
    limit = jnp.clip(jnp.abs(bound), 0.05, 8)
    weights = (included > 0) * jnp.minimum(1, limit / norms)
    total = weights @ gradients + 1.1 * limit * noise
    unclipped = ((norms <= limit) & (included > 0)).sum() / jnp.maximum((included > 0).sum(), 1)
    return total / 4, limit * jnp.exp(-0.2 * (unclipped - 0.5))


PROGRAMS = [
    Program(
        lion_with_schedule,
        [
            Floats(3, 4),
            Floats(3, 4),
            Floats(3, 4, notable=(100,)),
            Floats(3, 4),
            Integers(among=(*range(14), 100, 2000)),
        ],
        faults=[
            ("warm-up starts at zero", "(step + 1) / 10", "step / 10"),
            ("rate rises again", "/ 90, 0, 1)", "/ 90, 0, 2)"),
            ("rate falls to zero", "0.55 + 0.45", "0.5 + 0.5"),
            ("spike at the limit", "> 100", ">= 100"),
            ("negative spikes pass", "jnp.abs(g).max()", "g.max()"),
            ("one decay for both", "0.9 * m + 0.1 * g", "0.98 * m + 0.02 * g"),
            ("no weight decay", " + 0.2 * w", ""),
            ("average never settles", "jnp.minimum(0.99, ", "jnp.minimum(1.0, "),
            ("average a step late", "% 4 == 0", "% 4 == 1"),
            ("zero moves", "jnp.sign(0.9 * m + 0.1 * g)", "jnp.where(0.9 * m + 0.1 * g >= 0, 1, -1)"),
            ("no bias in the average", "(1 + step) / (10 + step)", "1.0"),
        ],
        rewrites=[("terms swapped", "0.98 * m + 0.02 * g", "0.02 * g + 0.98 * m")],
    ),
    Program(
        orthogonal_momentum,
        [Floats(4, 4)] * 3,
        faults=[
            ("damped momentum", "buffer + g", "buffer + 0.05 * g"),
            ("no look-ahead", "g + 0.9 * buffer", "buffer"),
            ("larger epsilon", "1e-7", "1e-4"),
            ("norm of the columns", "norm(x)", "norm(x, axis=0)"),
            ("one iteration less", "range(3)", "range(2)"),
            ("other Gram matrix", "x @ x.T", "x.T @ x"),
            ("square of the elements", "a @ a", "a * a"),
            ("mistyped coefficient", "3.4445", "3.445 + 0.01"),
            ("no decay", "w * 0.99", "w"),
            ("small rows grow", "jnp.minimum(1, ", "jnp.minimum(2, "),
            ("other row limit", "3 / jnp", "3.5 / jnp"),
        ],
        rewrites=[("factor first", "w * 0.99", "0.99 * w")],
    ),
    Program(
        distillation,
        [Floats(4, 6), Floats(4, 6), Integers(4, among=(-100, 0, 1, 2, 3, 4, 5))],
        faults=[
            ("other padding label", "-100", "-1"),
            ("class zero is padding", "!= -100", "> 0"),
            ("cold teacher", "jax.nn.softmax(teacher / 2)", "jax.nn.softmax(teacher)"),
            ("cold student", "student / 2", "student"),
            ("other confidence", ">= 0.3", ">= 0.32"),
            ("all teachers trusted", " * trusted", ""),
            ("last class lost", "0, 5)", "0, 4)"),
            ("no stability term", " + stability", ""),
            ("temperature not squared", "0.7 * 4", "0.7 * 2"),
            ("mean over padding too", "jnp.maximum(valid.sum(), 1)", "4"),
            ("larger least count", "sum(), 1)", "sum(), 2)"),
        ],
        rewrites=[("half as a product", "student / 2", "student * 0.5")],
    ),
    Program(
        variational_autoencoder,
        [Floats(3, 6, notable=(0.5,)), Floats(6, 4), Floats(2, 6), Floats(3, 2), Integers(among=(0, 1, 20, 50, 80))],
        faults=[
            ("halves swapped", "mean, spread = ", "spread, mean = "),
            ("no least spread", "-6, 2", "-60, 2"),
            ("larger greatest spread", "-6, 2", "-6, 3"),
            ("variance for deviation", "spread / 2", "spread"),
            ("threshold is inclusive", "> 0.5", ">= 0.5"),
            ("mean of the pixels", ".sum(1)", ".mean(1)"),
            ("constant lost", " - 1 - spread", " - spread"),
            ("free bits for each example", ".mean(0)", ".mean(1)"),
            ("no free bits", "divergence, 0.25", "divergence, 0.0"),
            ("weight grows on", "0, 1) *", "0, 2) *"),
            ("slower annealing", "/ 50", "/ 51"),
        ],
        rewrites=[("square as a product", "mean**2", "mean * mean")],
    ),
    Program(
        double_q_learning,
        [*[Floats(5, 3)] * 3, Integers(5, among=range(3)), Floats(5), Integers(5, among=(0, 0, 1))],
        faults=[
            ("target picks the action", "next_online.argmax", "next_target.argmax"),
            ("last of tied actions", "next_online.argmax(1)", "2 - next_online[:, ::-1].argmax(1)"),
            ("episodes never end", " * (done == 0)", ""),
            ("rewards not clipped below", "-1, 1)", "-100, 1)"),
            ("rewards by their sign", "jnp.clip(rewards, -1, 1)", "jnp.sign(rewards)"),
            ("other discount", "0.97", "0.98"),
            ("other bend", "<= 2", "<= 1"),
            ("step in the loss", "- 1))", "- 0.5))"),
            ("sum for mean", "huber.mean()", "huber.sum()"),
            ("smaller least priority", "0.01", "0.001"),
            ("best action for the taken one", "arange(5), actions", "arange(5), best"),
        ],
        rewrites=[("square as a product", "error**2", "(error * error)")],
    ),
    Program(
        private_gradients,
        [Floats(6, 4, notable=(0, 0, 1)), Floats(notable=(1,)), Floats(4), Integers(6, among=(0, 1, 1))],
        faults=[
            ("one norm for all", ".sum(1) + ", ".sum() + "),
            ("larger epsilon", "1e-12", "1e-2"),
            ("no least bound", "0.05, 8", "0.0, 8"),
            ("no greatest bound", "0.05, 8", "0.05, 80"),
            ("small gradients grow", "jnp.minimum(1, limit / norms)", "(limit / norms)"),
            ("padding counts", "(included > 0) * ", ""),
            ("noise ignores the bound", "1.1 * limit", "1.1"),
            ("bound is exclusive", "<= limit", "< limit"),
            ("padding is unclipped", " & (included > 0)", ""),
            ("true count for the expected", "total / 4", "total / jnp.maximum((included > 0).sum(), 1)"),
            ("bound moves the wrong way", "-0.2", "0.2"),
        ],
        rewrites=[("quarter as a product", "total / 4", "total * 0.25")],
    ),
]
