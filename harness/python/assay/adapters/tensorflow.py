"""Runs the `tf` dialect on TensorFlow's kernels. Every route for whole programs would optimise them first."""

import functools
import os
import sys
from collections.abc import Sequence

import tensorflow as tf

from assay.adapters import generic
from assay.adapters.protocol import Outcome
from assay.adapters.tf_evaluator import Evaluator, typed_inputs
from assay.engines.tf import engine
from assay.engines.tf.state import restart
from assay.errors import Refusal
from assay.ir.elements import Array

_PLATFORM = os.environ["ASSAY_PLATFORM"]
VERSION = f"{engine.VERSION} on {_PLATFORM}"

if not tf.config.list_physical_devices(_PLATFORM.upper()):
    sys.exit(f"TensorFlow has no device of the platform {_PLATFORM}")


@functools.lru_cache(maxsize=1)
def _evaluator(text: str) -> Evaluator:
    return Evaluator(generic.read_functions(text))


def run(text: str, inputs: Sequence[Array]) -> Outcome:
    evaluator = _evaluator(text)
    arrays = typed_inputs(evaluator.functions["main"], inputs)
    if evaluator.holds_state:
        restart()
    main = evaluator.function("@main")
    try:
        with tf.device(f"/{_PLATFORM.upper()}:0"):
            return engine.outcome(lambda: main([engine.to_tensor(array) for array in arrays]))
    except RecursionError:
        raise Refusal("the calls nest too deeply for the adapter") from None
