"""Routing, embeddings and graphs."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from planted.program import Floats, Integers, Program


def experts(x: Any, router: Any, up: Any, down: Any) -> Any:
    probabilities = jax.nn.softmax(x @ router)
    gates, chosen = lax.top_k(probabilities, 2)
    gates = gates / gates.sum(-1, keepdims=True)
    wanted = jax.nn.one_hot(chosen.T, 4, dtype=jnp.int32)
    place = jnp.cumsum(wanted.reshape(20, 4), 0).reshape(2, 10, 4)
    accepted = wanted * (place <= 6) * (gates.T > 0.1)[..., None]
    outputs = jnp.einsum("teh,ehd->ted", jax.nn.relu(jnp.einsum("td,edh->teh", x, up)), down)
    y = jnp.einsum("kte,tk,ted->td", accepted.astype(jnp.float32), gates, outputs)
    return x + y, 4 * (wanted[0].mean(0) * probabilities.mean(0)).sum()


def embedding_bags(ids: Any, bags: Any, weights: Any, table: Any, history: Any, gradient: Any) -> Any:
    rows = jnp.where(ids < 30, ids, 30 + ids % 2)
    present = weights * (ids >= 0)
    vectors = table[rows]
    vectors = vectors * jnp.minimum(1, 2 / (jnp.linalg.norm(vectors, axis=1, keepdims=True) + 1e-7))
    total = jax.ops.segment_sum(present, bags, 5)
    pooled = jax.ops.segment_sum(vectors * present[:, None], bags, 5) / jnp.where(total > 0, total, 1)[:, None]
    change = jnp.zeros_like(table).at[rows].add(gradient[bags] * present[:, None])
    new_history = history + (change**2).mean(1)
    return pooled, table - 0.05 * change * lax.rsqrt(new_history + 1e-10)[:, None], new_history


def graph_attention(nodes: Any, senders: Any, receivers: Any, edges: Any, w: Any, attention: Any) -> Any:
    h = nodes @ w
    real = (jnp.arange(14) < edges) & (senders != receivers)
    scores = jax.nn.leaky_relu(jnp.hstack([h[senders], h[receivers]]) @ attention, 0.2)
    scores = jnp.where(real, scores, -1e9)
    weights = jnp.exp(scores - jax.ops.segment_max(scores, receivers, 7)[receivers]) * real
    weights = weights / (jax.ops.segment_sum(weights, receivers, 7)[receivers] + 1e-9)
    messages = jax.ops.segment_sum(h[senders] * weights[:, None], receivers, 7)
    degree = jax.ops.segment_sum(real.astype(jnp.float32), receivers, 7)
    y = jax.nn.elu(messages + h * lax.rsqrt(degree + 1)[:, None])
    return y, y.max(0)


PROGRAMS = [
    Program(
        experts,
        [Floats(10, 6), Floats(6, 4), Floats(4, 6, 8), Floats(4, 8, 6)],
        faults=[
            (
                "last of tied experts",
                "lax.top_k(probabilities, 2)",
                "lax.top_k(probabilities[:, ::-1], 2); chosen = 3 - chosen",
            ),
            ("gates not normalized", "gates / gates.sum(-1, keepdims=True)", "gates"),
            ("capacity one less", "place <= 6", "place < 6"),
            ("no capacity", " * (place <= 6)", ""),
            (
                "late tokens first",
                "jnp.cumsum(wanted.reshape(20, 4), 0)",
                "lax.cumsum(wanted.reshape(20, 4), 0, reverse=True)",
            ),
            ("capacity for each choice", "jnp.cumsum(wanted.reshape(20, 4), 0)", "jnp.cumsum(wanted, 1)"),
            ("weak gates kept", "> 0.1", "> 0.0"),
            ("other gate threshold", "> 0.1", "> 0.11"),
            ("balance counts both choices", "wanted[0].mean(0)", "wanted.mean((0, 1))"),
            ("router in bf16", "x @ router", "lax.reduce_precision(x @ router, 8, 7)"),
            ("router logits clipped", "x @ router", "jnp.clip(x @ router, -30, 30)"),
        ],
        rewrites=[("residual added last", "x + y", "y + x")],
    ),
    Program(
        embedding_bags,
        [
            Integers(12, among=range(-1, 40)),
            Integers(12, among=range(5)),
            Floats(12, signed=False),
            Floats(32, 4),
            Floats(32, signed=False),
            Floats(5, 4),
        ],
        faults=[
            ("last word is unknown", "ids < 30", "ids < 29"),
            ("one bucket for unknown words", "30 + ids % 2", "30"),
            ("id zero is padding", "ids >= 0", "ids > 0"),
            ("padding counts", " * (ids >= 0)", ""),
            ("no maximum norm", "jnp.minimum(1, 2 /", "jnp.minimum(1, 2e9 /"),
            ("mean by count", "segment_sum(present, bags", "segment_sum(1.0 * (ids >= 0), bags"),
            ("empty bag divides by zero", "total > 0", "total >= 0"),
            ("light bags not normalized", "jnp.where(total > 0, total, 1)", "jnp.maximum(total, 1)"),
            ("repeated rows overwrite", ".add(", ".set("),
            ("stale history", "rsqrt(new_history", "rsqrt(history"),
            ("no epsilon", " + 1e-10", ""),
            ("larger epsilon", "1e-10", "1e-8"),
            ("last id lost", "present = weights", "present = weights.at[-1].set(0)"),
        ],
        rewrites=[("mean as a sum", "(change**2).mean(1)", "(change * change).sum(1) * 0.25")],
    ),
    Program(
        graph_attention,
        [
            Floats(7, 4),
            Integers(14, among=range(7)),
            Integers(14, among=range(7)),
            Integers(among=range(15)),
            Floats(4, 4),
            Floats(8),
        ],
        faults=[
            ("one padding edge", "< edges", "<= edges"),
            ("loops kept", " & (senders != receivers)", ""),
            ("ends swapped", "h[senders], h[receivers]", "h[receivers], h[senders]"),
            ("default slope", "0.2", "0.01"),
            ("weak mask", "-1e9", "-1e2"),
            ("global maximum", "jax.ops.segment_max(scores, receivers, 7)[receivers]", "scores.max()"),
            ("padding has weight", " * real\n", "\n"),
            ("no epsilon", " + 1e-9", ""),
            ("last node gets no message", "None], receivers, 7)", "None], receivers, 7).at[6].set(0)"),
            ("out degree", "float32), receivers", "float32), senders"),
            ("degree floored", "degree + 1", "jnp.maximum(degree, 1)"),
            ("maximum starts from zero", "y.max(0)", "y.max(0, initial=0)"),
        ],
        rewrites=[
            (
                "split attention",
                "jnp.hstack([h[senders], h[receivers]]) @ attention",
                "h[senders] @ attention[:4] + h[receivers] @ attention[4:]",
            )
        ],
    ),
]
