"""A call of a `tf.function`, with the optimisations and the compiler that it asks for."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from assay.adapters import generic
from assay.adapters.tf_evaluator import Evaluator, typed_inputs
from assay.api.callables import name_of
from assay.engines.tf import engine
from assay.errors import Refusal
from assay.ir.elements import Array
from assay.testing.subject import Subject


def _arrays(call: Callable[[], Any]) -> list[Array]:
    outcome = engine.outcome(call)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


class Call(Subject):
    def __init__(self, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        self._function, self.args, self.kwargs = function, args, kwargs
        self.name, self.traced = name_of(function), function.get_concrete_function(*args, **kwargs)
        self._jit_compile = function._jit_compile
        self.engine = engine.VERSION + (" (XLA)" if self._jit_compile else "")
        has_tf32 = tf.config.list_logical_devices("GPU") and tf.config.experimental.tensor_float_32_execution_enabled()
        self.matmul_precision = "tf32" if has_tf32 else "f32"

    def results(self) -> list[Array]:
        returned = self._function(*self.args, **self.kwargs)
        return _arrays(lambda: tf.nest.flatten(returned, expand_composites=True))

    def run(self, text: str, inputs: list[Array]) -> list[Array]:
        evaluator = Evaluator(generic.read_functions(text))
        if evaluator.holds_state:
            raise Refusal("its state would mix with the user's")
        tensors = [engine.to_tensor(array) for array in typed_inputs(evaluator.functions["main"], inputs)]
        function = tf.function(evaluator.function("@main"), jit_compile=self._jit_compile, autograph=False)
        try:
            concrete = function.get_concrete_function(tensors)
        except (TypeError, ValueError) as error:
            raise Refusal(f"TensorFlow cannot trace it: {error}") from None
        return _arrays(lambda: concrete(tensors))
