"""Writes the pairs of JAX programs as StableHLO, and runs them on XLA: FOLDER TOPIC..."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from planted.pairs import Arrays, Runner, write_topics


def _lower(function: Callable[..., Any], example: Arrays) -> tuple[str, Runner]:
    lowered = jax.jit(function, keep_unused=True).lower(*example)
    compiled = lowered.compile({"xla_backend_optimization_level": 0})
    return lowered.as_text(), lambda inputs: [np.asarray(x) for x in jax.tree.leaves(compiled(*inputs))]


write_topics(_lower)
