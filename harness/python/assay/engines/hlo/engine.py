"""Parses and runs text with jaxlib: on JAX's default backend, or in StableHLO's own interpreter."""

import functools
import math
import os
import re
from collections.abc import Sequence
from typing import Any

import jax
import jax.extend
import numpy as np
from jax._src.interpreters.mlir import make_ir_context
from jaxlib import xla_client
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import sdy, stablehlo

from assay.errors import Refusal
from assay.ir import mlir
from assay.ir.elements import Array, Element, element_named

XLA = f"jax {jax.__version__}"
INTERPRETER = f"the StableHLO interpreter of jaxlib {jax.__version__}"

# The user's own flags come last, and so count.
os.environ["XLA_FLAGS"] = (
    "--xla_allow_excess_precision=false --xla_cpu_enable_fast_min_max=false --xla_force_host_platform_device_count=8"
    " --xla_cpu_parallel_codegen_split_count=1"  # Splitting a small module costs more than compiling it.
    f" {os.environ.get('XLA_FLAGS', '')}"
)
jax.config.update("jax_enable_x64", True)
_context = make_ir_context()
stablehlo.register_interpreter_dialect(_context)


def parse(text: str) -> Any:
    """A verified module."""
    try:
        return ir.Module.parse(text, _context)
    except ir.MLIRError as error:
        raise Refusal(f"{error}\n{text}") from None


def functions(module: Any, generic: bool = False) -> str:
    """What a module holds, without locations."""
    return "\n".join(op.operation.get_asm(print_generic_op_form=generic, use_local_scope=True) for op in module.body)


def entry(module: Any) -> Any:
    """The first function, which a mesh may come before."""
    return next(op for op in module.body if op.operation.name == "func.func")


def infer(name: str, operand_types: Sequence[str], attributes: str) -> list[str] | None:
    """The result types of an op without regions, if they follow from its operands and attributes."""
    with _context, ir.Location.unknown():
        holder = parse(f"func.func private @f({', '.join(operand_types)})")
        arguments = holder.body.operations[0].add_entry_block().arguments
        named = {each.name: each.attr for each in ir.DictAttr(ir.Attribute.parse(attributes))}
        try:
            op = ir.Operation.create(name, operands=list(arguments), attributes=named, infer_type=True)
        except (ValueError, ir.MLIRError):
            return None
        types = [str(result.type) for result in op.results]
        op.erase()
        return types


@functools.lru_cache(maxsize=4)
def _compiled(text: str) -> Any:
    backend = jax.extend.backend.get_backend()
    try:
        return backend.compile_and_load(text, backend.devices()[:1])
    except jax.errors.JaxRuntimeError as error:
        raise Refusal(f"XLA does not compile it: {error}") from None


def run_xla(text: str, inputs: Sequence[Array]) -> list[Array] | Exception:
    """A program that does not compile is refused: that is no error that it raises."""
    executable = _compiled(text)
    try:
        return [np.asarray(result) for result in executable.execute([jax.device_put(array) for array in inputs])]
    except jax.errors.JaxRuntimeError as error:
        return RuntimeError(error)


def _grid(replicas: int, partitions: int) -> tuple[Any, list[Any], Any]:
    """The backend, the devices of a grid, and the options that compile for it."""
    backend = jax.extend.backend.get_backend()
    devices = backend.devices()[: replicas * partitions]
    if len(devices) < replicas * partitions:
        raise Refusal(f"the program needs {replicas * partitions} devices, and there are {len(devices)}")
    options = xla_client.CompileOptions()
    options.num_replicas, options.num_partitions = replicas, partitions
    options.device_assignment = xla_client.DeviceAssignment.create(
        np.arange(len(devices)).reshape(replicas, partitions)
    )
    options.executable_build_options.use_spmd_partitioning = partitions > 1
    return backend, devices, options


@functools.lru_cache(maxsize=4)
def _partitioned(text: str) -> tuple[Any, list[Any]]:
    """For the devices of the largest mesh, each of which takes and gives whole arrays."""
    module = parse(text)
    count, mesh = max(
        (math.prod(sdy.MeshAxisAttr(axis).size for axis in sdy.MeshAttr(op.mesh).axes), str(op.sym_name))
        for op in module.body
        if op.operation.name == "sdy.mesh"
    )
    main = entry(module)
    for name, types in [("arg_attrs", main.type.inputs), ("res_attrs", main.type.results)]:
        whole = [f"{{sdy.sharding = #sdy.sharding<@{mesh}, {mlir.bracketed(['{}'] * each.rank)}>}}" for each in types]
        main.attributes[name] = ir.Attribute.parse(
            mlir.bracketed(whole if count > 1 else ["{}"] * len(types)), _context
        )
    backend, devices, options = _grid(1, count)
    options.executable_build_options.use_shardy_partitioner = True
    try:
        return backend.compile_and_load(str(module), devices, options), devices
    except jax.errors.JaxRuntimeError as error:
        raise Refusal(f"XLA does not compile it: {error}") from None


def run_xla_sharded(text: str, inputs: Sequence[Array]) -> list[Array] | Exception:
    """Runs a program that Shardy's ops spread over a mesh, as `shard_map` does."""
    executable, devices = _partitioned(text)
    everywhere = jax.sharding.NamedSharding(jax.sharding.Mesh(np.array(devices), "process"), jax.P())
    try:
        results = executable.execute_sharded([jax.device_put(array, everywhere) for array in inputs])
        return [np.asarray(copies[0]) for copies in results.disassemble_into_single_device_arrays()]
    except jax.errors.JaxRuntimeError as error:
        return RuntimeError(error)


def run_xla_grid(text: str, inputs: Sequence[Array], replicas: int, partitions: int) -> list[Array]:
    """Runs `@main` on a grid. The first axis of each input counts the processes; the results are theirs in turn."""
    backend, devices, options = _grid(replicas, partitions)
    # The program is already that of one partition.
    options.executable_build_options.debug_options.xla_disable_hlo_passes = "spmd-partitioning,sharding-propagation"
    sharding = jax.sharding.NamedSharding(jax.sharding.Mesh(np.array(devices), "process"), jax.P())
    arguments = [
        jax.make_array_from_single_device_arrays(array.shape[1:], sharding, list(map(jax.device_put, array, devices)))
        for array in inputs
    ]
    results = backend.compile_and_load(text, devices, options).execute_sharded(arguments)
    return [
        np.asarray(result)
        for each in zip(*results.disassemble_into_single_device_arrays(), strict=True)
        for result in each
    ]


def _array(attribute: Any) -> Array:
    """Read from the printed form, as jaxlib gives no access to the elements of the narrow types."""
    element: Element = element_named(str(attribute.type.element_type))
    content = str(attribute).removeprefix("dense<").partition("> : ")[0]
    if content.startswith('"'):
        return np.frombuffer(bytes.fromhex(content[3:-1]), element.dtype).reshape(attribute.type.shape)
    numbers = [_number(word, element) for word in re.findall(r"[^][, ]+", content)]
    return np.resize(element(numbers), attribute.type.shape)


def _number(word: str, element: Element) -> Any:
    if word.startswith("0x"):
        return np.frombuffer(int(word, 16).to_bytes(element.dtype.itemsize, "little"), element.dtype)[0]
    return word == "true" if element.kind == "bool" else float(word) if element.kind == "float" else int(word)


def run_interpreter(text: str, inputs: Sequence[Array]) -> list[Array]:
    """It aborts the process on an error, on an op that it lacks and on a complex result. It also
    aborts on a grid of more processes than the machine has cores."""
    arguments = [ir.Attribute.parse(mlir.dense(array), _context) for array in inputs]
    with _context, ir.Location.unknown():
        return [_array(result) for result in stablehlo.eval_module(parse(text), arguments)]
