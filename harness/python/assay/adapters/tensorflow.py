"""Runs the `tf` dialect on TensorFlow's kernels. Every route for whole programs would optimise them first."""

import contextlib
import functools
import os
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from assay.adapters import generic, scripts
from assay.adapters.protocol import Outcome
from assay.adapters.tf_evaluator import Evaluator, typed_inputs
from assay.adapters.tf_kernels import Kernel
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


class _Transcriber(Evaluator):
    """Writes a line of Python for each kernel that it runs."""

    def __init__(self, text: str) -> None:
        super().__init__(generic.read_functions(text))
        self.lines: list[str] = []
        self.names: dict[Any, str] = {}

    def _define(self, tensors: Sequence[Any], expression: str) -> None:
        names = [self.names.setdefault(each.ref(), f"v{len(self.names)}") for each in tensors]
        self.lines.append(f"[{', '.join(names)}] = tf.nest.flatten({expression})" if names else expression)

    def name(self, tensor: Any) -> str:
        if tensor.ref() not in self.names:
            self._define([tensor], f"tf.constant({scripts.array(np.asarray(tensor))})")
        return self.names[tensor.ref()]

    def apply(self, kernel: Kernel, operands: list[Any]) -> list[Any]:
        call = kernel.call([*map(self.name, operands)])
        try:
            results = kernel.run(operands)
        except tf.errors.OpError:
            self.lines.append(call)
            raise
        self._define(results, call)
        return results


def script(text: str, inputs: Sequence[Array]) -> str:
    restart()
    transcriber = _Transcriber(text)
    results = []
    with contextlib.suppress(tf.errors.OpError):
        results = transcriber.function("@main")(
            [*map(engine.to_tensor, typed_inputs(transcriber.functions["main"], inputs))]
        )
    last = f"results = [{', '.join(map(transcriber.name, results))}]"
    return scripts.script(
        'import os\nos.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"\nimport tensorflow as tf',
        "\n".join([*transcriber.lines, last]),
    )
