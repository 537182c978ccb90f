"""Prints the seconds that one call of a small function takes as a loaded program, and then as a jitted function."""

import statistics
import timeit
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import assay

_CALLS = 5000


def _seconds(call: Callable[[], Any]) -> float:
    return statistics.median(timeit.repeat(call, number=_CALLS, repeat=9)) / _CALLS


jitted = jax.jit(lambda x, w, b: jnp.tanh(x @ w + b))
arrays = [np.random.default_rng(0).standard_normal(shape, np.float32) for shape in ((4, 8), (8, 4), 4)]
on_device = [jax.device_put(array) for array in arrays]
program = assay.load(jitted.lower(*arrays))
np.testing.assert_allclose(program.run(*arrays)[0], jitted(*arrays), atol=1e-5)
print(_seconds(lambda: program.run(*arrays)), _seconds(lambda: jitted(*on_device).block_until_ready()))
