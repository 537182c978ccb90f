"""Builds a workload with JAX, or times it on XLA or in StableHLO's own interpreter: ACTION FOLDER."""

import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.extend
import numpy as np
from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from assay.ir.elements import Array
from benchmark import peer
from benchmark.peer import normal

# The features of each residual block. A block that widens also halves the image.
_BLOCKS = (32, 32, 64, 64, 128, 128)


def _convolution(x: Any, weights: Any, stride: int = 1) -> Any:
    return jax.lax.conv_general_dilated(
        x, weights, (stride, stride), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
    )


def _scalar_loop(count: Any) -> Any:
    return jax.lax.fori_loop(0, count, lambda i, x: jax.lax.rem(x * 31 + i, 1_000_003), np.int32(1))


def _resnet(x: Any) -> Any:
    def layer(x: Any, size: int, features: int, stride: int = 1) -> Any:
        seed = next(seeds)
        weights = normal(seed, size, size, x.shape[-1], features) / math.sqrt(size * size * x.shape[-1])
        return _convolution(x, weights, stride) * (1 + normal(seed, features) / 10) + normal(seed + 1, features) / 10

    seeds = iter(range(1, 100, 2))
    x = jax.lax.reduce_window(jax.nn.relu(layer(x, 3, 32)), -np.inf, jax.lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")
    for features in _BLOCKS:
        stride = features // x.shape[-1]
        shortcut = x if stride == 1 else layer(x, 1, features, stride)
        x = jax.nn.relu(layer(jax.nn.relu(layer(x, 3, features, stride)), 3, features) + shortcut)
    return x.mean((1, 2)) @ normal(0, x.shape[-1], 10)


_PROGRAMS: dict[str, tuple[Callable[..., Any], list[Array]]] = {
    "matmul": (jax.numpy.matmul, [normal(0, 128, 128), normal(1, 128, 128)]),
    "convolution": (_convolution, [normal(0, 1, 16, 16, 16), normal(1, 3, 3, 16, 16)]),
    "while-stablehlo": (_scalar_loop, [np.array(peer.ITERATIONS, np.int32)]),
    "resnet": (_resnet, [normal(0, 1, 64, 64, 3)]),
}


def _compiled(text: str) -> Callable[[Sequence[Any]], Array]:
    backend = jax.extend.backend.get_backend("cpu")
    executable = backend.compile_and_load(text, backend.devices()[:1])
    return lambda inputs: np.asarray(executable.execute([jax.device_put(each) for each in inputs])[0])


def main(action: str, folder: Path) -> None:
    if action == "build" and folder.name in _PROGRAMS:
        function, inputs = _PROGRAMS[folder.name]
        peer.write_program(folder, str(jax.jit(function).lower(*inputs).compiler_ir()), inputs)
    text = (folder / "program.mlir").read_text()
    if action == "build":
        peer.record(folder, _compiled(text), f"jax {jax.__version__}")
    elif action == "time":
        run, placed = _compiled(text), jax.device_put(peer.read_inputs(folder))
        peer.print_seconds(lambda: run(placed))
    else:
        with make_ir_context(), ir.Location.unknown():
            module = ir.Module.parse(text)
            arguments = [ir.DenseElementsAttr.get(each) for each in peer.read_inputs(folder)]
            peer.print_seconds(lambda: stablehlo.eval_module(module, arguments))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
