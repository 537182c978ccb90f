"""Random ops, whose streams are exact."""

import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from assay.ir.elements import FLOATS, f16, f32, f64, i32, i64, string, ui32, ui64
from recorder.tf import op, program
from recorder.values import ramp, uniform

SEED = [7, -3]
# The counter carries into its upper half.
KEYED = (ui64([2**63 + 5]), ui64([2**64 - 1, 9]), 1)
SEEDS = {"seed": 11, "seed2": -4}

for t in FLOATS:
    op("StatelessRandomUniform", f"{t}", [2, 3], SEED, dtype=t, exact=True)
    op("StatelessRandomUniformV2", f"{t}", [7], *KEYED, dtype=t, exact=True)
    op("RandomUniform", f"{t}", i64([5]), dtype=t, exact=True, **SEEDS)
    op("StatelessRandomNormal", f"{t}", [7], i64([2**40, 1]), dtype=t)
    op("StatelessTruncatedNormal", f"{t}", [41], SEED, dtype=t)
for t in (f32, f64):
    op("StatelessRandomNormalV2", f"{t}", [7], *KEYED, dtype=t)
    op("StatelessTruncatedNormalV2", f"{t}", [9], *KEYED, dtype=t)
    op("RandomStandardNormal", f"{t}", [5], dtype=t, **SEEDS)
    op("TruncatedNormal", f"{t}", [9], dtype=t, seed2=1)
op("StatelessRandomUniform", "scalar", i32([]), SEED, exact=True)
op("StatelessRandomUniform", "short_seed", [1], [1], error=True)
op("StatelessRandomUniform", "negative_size", [-1], SEED, error=True)
op("StatelessRandomUniformV2", "automatic_algorithm", [2], *KEYED[:2], 3, exact=True)
op("StatelessRandomUniformV2", "unknown_algorithm", [2], *KEYED[:2], 9, error=True)

for t in (i32, i64, ui32, ui64):
    op("StatelessRandomUniformFullInt", f"{t}", [5], SEED, dtype=t)
    op("StatelessRandomUniformFullIntV2", f"{t}", [5], *KEYED, dtype=t)
for t in (i32, i64):
    op("StatelessRandomUniformInt", f"widest_{t}", [5], SEED, t(t.limits.min), t(t.limits.max))
    op("StatelessRandomUniformIntV2", f"{t}", [5], *KEYED, t(-3), t(10))
    op("RandomUniformInt", f"{t}", [5], t(-3), t(10), **SEEDS)
op("StatelessRandomUniformInt", "empty_range", [1], SEED, 1, 1, error=True)
op("RandomUniformInt", "nothing_from_empty_range", [0], 1, 1, **SEEDS)

op("StatelessRandomGetAlg", "philox")
op("StatelessRandomGetKeyCounter", "negative_seed", SEED)
op("StatelessRandomGetKeyCounterAlg", "wide_seed", i64([2**40, -1]))

LOGITS = [[0, 1, -math.inf, 2], [math.nan, 0, 0, math.inf], [-math.inf] * 4]
for t in (f16, f64):
    op("StatelessMultinomial", f"{t}", t(LOGITS), 7, SEED)
op("Multinomial", "rows", uniform(f32, 2, 5, low=0, high=1), 9, output_dtype=i32, **SEEDS)
op("Multinomial", "no_classes", ramp(f32, 1, 0), 1, error=True, **SEEDS)

op("RandomShuffle", "rows", ramp(string, 7, 2), **SEEDS)
op("RandomShuffle", "scalar", 1)
op("StatelessShuffle", "vector", ramp(i32, 11), *KEYED)

for t in (f32, f64):
    bounds = (t([-2, 0.5, 3, -math.inf]), t([2, 1, math.inf, -1]))
    op("ParameterizedTruncatedNormal", f"each_sampler_{t}", [4, 5], t([0, 0, 1, 2]), t(1.5), *bounds, **SEEDS)
    op("RandomGamma", f"{t}", [3], t([0.3, 1, 7]), **SEEDS)
    op("RandomPoissonV2", f"{t}", [5], t([0, 2.5, 40]), **SEEDS)
op("ParameterizedTruncatedNormal", "batches_of_100", [2, 53], 0.0, 1.0, -2.0, 2.0, **SEEDS)
op("ParameterizedTruncatedNormal", "empty_range", [1], 0.0, 1.0, 1.0, 1.0, error=True, **SEEDS)
op("StatelessRandomGammaV2", "rows", [3, 2], SEED, [0.5, 2.0])
op("StatelessRandomGammaV2", "wrong_shape", [3], SEED, [0.5, 2.0], error=True)
op("StatelessRandomGammaV3", "rows", [3, 2], *KEYED, f16([1, 2]))
op("RandomPoissonV2", "halves", [4], f16([3, 20]), dtype=f16, **SEEDS)
op("StatelessRandomBinomial", "each_sampler", [6, 2, 4], SEED, [[8.0], [300.0]], [0, 0.3, 0.9, 1])
op("StatelessRandomPoisson", "integer_rates", [4, 2], SEED, [3, 1000], dtype=i32)


def repeated(draw: Callable[[], Any]) -> Callable[[Any], Any]:
    """Runs one op in a loop, and gives its last result."""
    return lambda n: tf.while_loop(
        lambda i, _: i < n, lambda i, _: (i + 1, draw()), (1, draw()), parallel_iterations=1
    )[1]


raw = tf.raw_ops
for name, draw in {
    "RandomUniform": lambda: raw.RandomUniform(shape=[3], dtype=tf.float32, **SEEDS),
    "RandomUniformInt": lambda: raw.RandomUniformInt(shape=[3], minval=0, maxval=100, **SEEDS),
    "TruncatedNormal": lambda: raw.TruncatedNormal(shape=[3], dtype=tf.float32, **SEEDS),
    "Multinomial": lambda: raw.Multinomial(logits=[[0.0] * 9] * 2, num_samples=5, **SEEDS),
    "RandomShuffle": lambda: raw.RandomShuffle(value=list(range(6)), **SEEDS),
    "RandomGamma": lambda: raw.RandomGamma(shape=[2], alpha=[2.0, 3.0], **SEEDS),
    "RandomPoissonV2": lambda: raw.RandomPoissonV2(shape=[2], rate=[5.0, 50.0], **SEEDS),
    "ParameterizedTruncatedNormal": lambda: raw.ParameterizedTruncatedNormal(
        shape=[3], means=0.0, stdevs=1.0, minvals=-2.0, maxvals=2.0, **SEEDS
    ),
}.items():
    program(name, "stream_goes_on", repeated(draw), 4)


def with_state(name: str, **operands: Any) -> Callable[[Any], Any]:
    def draw(state: Any) -> Any:
        handle = raw.VarHandleOp(dtype=tf.int64, shape=state.shape, shared_name="state")
        raw.AssignVariableOp(resource=handle, value=state)
        samples = getattr(raw, name)(resource=handle, **operands)
        return [*([samples] if tf.is_tensor(samples) else []), raw.ReadVariableOp(resource=handle, dtype=tf.int64)]

    return draw


STATE = i64([-5, 1, 42])
WITH_STATE: dict[str, dict[str, Any]] = {
    "RngReadAndSkip": {"alg": 1, "delta": 3},
    "RngSkip": {"algorithm": 1, "delta": 3},
    "StatefulStandardNormalV2": {"algorithm": 1, "shape": [3]},
    "StatefulTruncatedNormal": {"algorithm": 1, "shape": [5]},
    "StatefulUniform": {"algorithm": 1, "shape": [3]},
    "StatefulUniformFullInt": {"algorithm": 1, "shape": [3]},
    "StatefulUniformInt": {"algorithm": 1, "shape": [3], "minval": 2, "maxval": 90},
}
for name, operands in WITH_STATE.items():
    program(name, "advances_state", with_state(name, **operands), STATE)
program("RngReadAndSkip", "short_state", with_state("RngReadAndSkip", alg=1, delta=1), STATE[:2], error=True)
