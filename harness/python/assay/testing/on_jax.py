"""A call of a JAX function, on the device that JAX would choose."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np

from assay.api.callables import name_of
from assay.api.from_jax import plain
from assay.errors import Refusal
from assay.ir.elements import Array
from assay.testing.subject import Subject

_MATMUL_PRECISIONS = {"gpu": "tf32", "tpu": "bf16"}
# Apart from its own function, XLA has neither the callback nor the devices.
_NEEDS_MORE = re.compile(r"python_\w+_callback|sdy\.mesh")


class Call(Subject):
    def __init__(self, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        jitted = function if hasattr(function, "lower") else jax.jit(function)
        self.name, self.traced = name_of(function), jitted.lower(*args, **kwargs)
        info = getattr(jitted, "_jit_info", None)
        positions = {
            position % max(len(args), 1) for position in getattr(info, "static_argnums", ()) if position < len(args)
        }
        self.args = [arg for position, arg in enumerate(args) if position not in positions]
        self.kwargs = {key: arg for key, arg in kwargs.items() if key not in getattr(info, "static_argnames", ())}
        self._compiled = self.traced.compile()
        self._device = self._compiled.runtime_executable().local_devices()[0]
        self.engine = f"jax {jax.__version__} ({self._device.device_kind})"
        self.matmul_precision = _MATMUL_PRECISIONS.get(self._device.platform, "f32")

    def results(self) -> list[Array]:
        return [plain(leaf) for leaf in jax.tree.leaves(self._compiled(*self.args, **self.kwargs))]

    def run(self, text: str, inputs: list[Array]) -> list[Array]:
        if _NEEDS_MORE.search(text):
            raise Refusal("it calls back to Python, or is sharded")
        try:
            executable = self._device.client.compile_and_load(text, [self._device])
        except jax.errors.JaxRuntimeError as error:
            raise Refusal(f"XLA does not compile it: {error}") from None
        with jax.enable_x64(True):
            return [np.asarray(each) for each in executable.execute([jax.device_put(x, self._device) for x in inputs])]
