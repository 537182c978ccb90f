"""Compiles and runs StableHLO, MHLO and CHLO with XLA, as `jax.jit` does."""

import os
from collections.abc import Sequence

import jax
from jax._src.lib import lapack

from assay.adapters import scripts, stablehlo
from assay.adapters.protocol import Outcome
from assay.engines.hlo import engine
from assay.ir.elements import Array

_DEVICE = jax.devices()[0]
VERSION = f"{engine.XLA} on {_DEVICE.platform}" + f" ({_DEVICE.device_kind})" * (
    _DEVICE.device_kind != _DEVICE.platform
)

lapack._lapack.initialize()


def run(text: str, inputs: Sequence[Array]) -> Outcome:
    text, arrays = stablehlo.prepared(text, inputs)
    static = stablehlo.with_static_shapes(text)
    if isinstance(static, Exception):
        return static
    return (engine.run_xla_sharded if "sdy.mesh" in static else engine.run_xla)(static, arrays)


def script(text: str, inputs: Sequence[Array]) -> str:
    text, arrays = stablehlo.prepared(text, inputs)
    return scripts.script(
        "import os\nimport jax\nimport jax.extend",
        f"""os.environ["XLA_FLAGS"] = {os.environ["XLA_FLAGS"].strip()!r}
jax.config.update("jax_enable_x64", True)
program = {scripts.text(stablehlo.static_text(text))}
inputs = [{", ".join(map(scripts.array, arrays))}]
backend = jax.extend.backend.get_backend({_DEVICE.platform!r})
executable = backend.compile_and_load(program, backend.devices()[:1])
results = executable.execute([jax.device_put(each) for each in inputs])""",
    )
