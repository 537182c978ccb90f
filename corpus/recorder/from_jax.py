"""Writes corpus/from_jax: small programs in each format that JAX and XLA write, with the results of XLA."""

import io
import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import export, lax
from jaxlib import _jax
from jaxlib.mlir.dialects import stablehlo

from assay.engines.hlo import engine
from assay.ir import mlir
from assay.ir.elements import Array, f32, i32
from recorder import values
from recorder.values import uniform

FOLDER = Path(__file__).parents[1] / "from_jax"

Function = Callable[..., Any]
Form = Callable[[Any, Sequence[Array]], tuple[str, bytes]]
"""From a jitted function and its inputs to a file's suffix and contents."""


def bytecode(function: Any, inputs: Sequence[Array]) -> tuple[str, bytes]:
    stream = io.BytesIO()
    function.lower(*inputs).compiler_ir().operation.write_bytecode(stream)
    return "mlirbc", stream.getvalue()


def artifact(version: str) -> Form:
    def form(function: Any, inputs: Sequence[Array]) -> tuple[str, bytes]:
        return "mlirbc", _jax.mlir.serialize_portable_artifact(function.lower(*inputs).compiler_ir(), version, True)

    return form


def exported(shapes: Sequence[str] | None = None, platforms: Sequence[str] | None = None) -> Form:
    def form(function: Any, inputs: Sequence[Array]) -> tuple[str, bytes]:
        arguments = export.symbolic_args_specs(list(inputs), list(shapes)) if shapes else inputs
        return "exported", bytes(export.export(function, platforms=platforms)(*arguments).serialize())

    return form


def in_tensorflow(function: Any, inputs: Sequence[Array]) -> tuple[str, bytes]:
    """As jax2tf calls a function of one array."""
    module = export.export(function, platforms=["tpu", "cpu"])(*inputs).mlir_module_serialized
    given, result = mlir.type_of(inputs[0]), mlir.type_of(np.asarray(function(*inputs)))
    escaped = "".join(f"\\{byte:02X}" for byte in module)
    attributes = f'Sout = [#tf_type.shape<*>], module = "{escaped}", platforms = ["TPU", "CPU"], version = 9 : i64'
    call = f'"tf.XlaCallModule"(%x) {{{attributes}}} : ({given}) -> {result}'
    return "mlir", f"func.func @main(%x: {given}) -> {result} {{\n  %0 = {call}\n  return %0 : {result}\n}}\n".encode()


def dumped(stage: str) -> Form:
    def form(function: Any, inputs: Sequence[Array]) -> tuple[str, bytes]:
        with tempfile.TemporaryDirectory() as folder:
            function.lower(*inputs).compile({"xla_dump_to": folder, "xla_dump_large_constants": True})
            (path,) = Path(folder).glob(f"*{stage}_optimizations.txt")
            return "hlo", path.read_bytes()

    return form


def lowered(platform: str) -> Form:
    def form(function: Any, inputs: Sequence[Array]) -> tuple[str, bytes]:
        return "mlir", function.trace(*inputs).lower(lowering_platforms=(platform,)).as_text().encode()

    return form


def record(function: Function, inputs: Sequence[Array], **forms: Form) -> None:
    """Writes a case for each form."""
    jitted = jax.jit(function)
    outputs = jax.tree.leaves(jitted(*inputs))
    for name, form in forms.items():
        folder = FOLDER / function.__name__ / name
        folder.mkdir(parents=True)
        suffix, contents = form(jitted, inputs)
        (folder / f"program.{suffix}").write_bytes(contents)
        for role, arrays in [("input", jax.tree.leaves(inputs)), ("output", outputs)]:
            for index, array in enumerate(arrays):
                np.save(folder / f"{role}_{index}.npy", np.asarray(array))
        settings = {"entry": "main", "recorded_with": engine.XLA, "rtol": 1e-4, "atol": 1e-4}
        (folder / "case.json").write_text(json.dumps(settings, indent=1) + "\n", encoding="utf-8")


def network(image: Any, rows: Any) -> Any:
    kernel = np.linspace(-1, 1, 24, dtype=np.float32).reshape(2, 2, 2, 3)
    x = lax.conv_general_dilated(image, kernel, (1, 2), "SAME", (1, 1), (2, 1), ("NCHW", "HWIO", "NHWC"))
    x = lax.reduce_window(x, np.float32(-np.inf), lax.max, (1, 2, 1, 1), (1, 1, 1, 1), "SAME").reshape(8, 3)
    x = jnp.where(np.arange(24).reshape(8, 3) % 5 < 3, lax.erf(x), x)
    x = x.at[rows].add(x[rows[::-1]]) @ x[1:7:2].T
    _, x = lax.scan(lambda total, row: (total + row, lax.cond(row[0] > 0, jnp.sin, jnp.abs, total)), x[0], x)
    x = lax.pad(jnp.sort(x, axis=0), np.float32(1), [(1, -1, 0), (0, 1, 1)])
    return jnp.concatenate([lax.top_k(x, 2)[0].ravel(), jnp.fft.rfft(x[2]).real])


def layouts(x: Any) -> Any:
    """XLA turns these transposes and reshapes into bitcasts between layouts."""
    y = jnp.exp(x).transpose(2, 0, 1).reshape(4, 6)
    return jnp.einsum("abc,cd->dab", x, y).transpose(1, 0, 2).reshape(3, 12) + jnp.linalg.qr(y)[1].T.ravel()[:12]


def factors(x: Any) -> Any:
    """What does not depend on the sign of an eigenvector or a singular vector."""
    square = x.T @ x + jnp.eye(3, dtype=x.dtype)
    lu, pivots, permutation = lax.linalg.lu(x)
    eigenvalues, vectors = jnp.linalg.eigh(square)
    parts = [*jnp.linalg.qr(x), lu, pivots, permutation, jnp.linalg.cholesky(square), vectors * eigenvalues @ vectors.T]
    return jnp.concatenate([part.ravel().astype(x.dtype) for part in parts])


def solvers(x: Any) -> Any:
    parts = [lax.linalg.tridiagonal_solve(x[0].at[0].set(0), x[1] + 4, x[2].at[2].set(0), x[:3])]
    parts += lax.linalg.tridiagonal(x.T @ x)[1:]
    for algorithm in [lax.linalg.SvdAlgorithm.DEFAULT, lax.linalg.SvdAlgorithm.QR]:
        u, s, v = lax.linalg.svd(x.T, full_matrices=False, algorithm=algorithm)
        parts.append(u * s**2 @ v)
    return jnp.concatenate([part.ravel() for part in parts])


def polymorphic(x: Any, unused: Any, y: Any) -> Any:
    del unused
    return lax.platform_dependent(x, cpu=jnp.sin, default=jnp.cos).sum(0) * y + x.shape[0]


def platforms(x: Any) -> Any:
    return lax.platform_dependent(x, cpu=jnp.sin, default=jnp.cos)


def sharded(x: Any) -> Any:
    mesh = jax.make_mesh((2, 2), ("rows", "columns"), axis_types=(jax.sharding.AxisType.Auto,) * 2)
    summed = jax.shard_map(
        lambda shard: lax.psum(shard, "columns") + lax.axis_index("rows"),
        mesh=mesh,
        in_specs=jax.P("rows", "columns"),
        out_specs=jax.P("rows"),
    )(x)
    return lax.with_sharding_constraint(summed, jax.NamedSharding(mesh, jax.P(("rows", "columns"))))


def prints(x: Any) -> Any:
    jax.debug.print("x is {}", x)
    return x + 1


def prints_in_order(x: Any) -> Any:
    jax.debug.print("x is {}", x, ordered=True)
    return x + 1


def updates(x: Any) -> Any:
    product = lax.linalg.symmetric_product(x.T, x[:3], alpha=2, beta=0.5, symmetrize_output=True)
    return product, lax.linalg.cholesky_update(jnp.triu(x[:3]) + 4 * jnp.eye(3, dtype=x.dtype), x[3])


def named(weights: Any, x: Any) -> Any:
    """The masks fit in one byte, as one that is true throughout does."""
    hidden = jnp.where(np.arange(3) == 0, weights["scale"] * x, weights["bias"])
    return {"loss": jnp.sum(jnp.exp(hidden)), "positive": (x > 0) == np.ones(3, bool)}


def main() -> None:
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    jax.config.update("jax_traceback_in_locations_limit", 1)
    values.reseed("jax")
    shutil.rmtree(FOLDER, ignore_errors=True)
    record(
        network,
        [uniform(f32, 1, 2, 4, 4), i32([5, 0, 2])],
        bytecode=bytecode,
        artifact=artifact(stablehlo.get_current_version()),
        artifact_1_0=artifact("1.0.0"),
        hlo_before=dumped("before"),
        hlo_after=dumped("after"),
    )
    record(layouts, [uniform(f32, 2, 3, 4)], hlo_before=dumped("before"), hlo_after=dumped("after"))
    record(factors, [uniform(f32, 4, 3)], cuda=lowered("cuda"), tpu=lowered("tpu"))
    record(solvers, [uniform(f32, 4, 3)], cuda=lowered("cuda"), rocm=lowered("rocm"))
    inputs = [uniform(f32, 4, 3), i32([1, 2]), f32(2)]
    record(polymorphic, inputs, exported=exported(["b, 3", "2", ""], ["tpu", "cpu", "cuda"]))
    record(platforms, [uniform(f32, 3)], tensorflow=in_tensorflow)
    record(sharded, [uniform(f32, 4, 4)], exported=exported(), bytecode=bytecode)
    record(prints, [uniform(f32, 3)], text=lowered("cpu"), hlo_after=dumped("after"))
    record(prints_in_order, [uniform(f32, 3)], bytecode=bytecode)
    record(updates, [uniform(f32, 4, 3)], cuda=lowered("cuda"))
    weights: Any = {"bias": uniform(f32, 3), "scale": uniform(f32, 3)}
    record(named, [weights, uniform(f32, 3)], exported=exported(), hlo_before=dumped("before"))


if __name__ == "__main__":
    main()
