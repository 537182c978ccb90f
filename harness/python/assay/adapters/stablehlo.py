"""What the two engines in jaxlib need of a program before they run it."""

import re
from collections.abc import Sequence
from typing import Any

from jaxlib import _jax
from jaxlib.mlir import ir, passmanager
from jaxlib.mlir.dialects import stablehlo

from assay.adapters import literals
from assay.adapters.protocol import as_element
from assay.engines.hlo import engine
from assay.errors import Refusal
from assay.ir import mlir
from assay.ir.elements import Array

stablehlo.register_stablehlo_passes()

_CALLBACK = re.compile(r"xla_(?:ffi_)?(?:partitioned_)?python_[cg]pu_callback")


def run_passes(text: str, pipeline: str) -> str:
    module = engine.parse(text)
    try:
        passmanager.PassManager.parse(f"builtin.module({pipeline})", module.context).run(module.operation)
    except ir.MLIRError as error:
        raise Refusal(str(error)) from None
    return str(module)


def _drop_callback(op: Any) -> None:
    """The Python function is not in the program, and XLA crashes without it. One that only prints can go."""
    if op.name == "stablehlo.custom_call" and _CALLBACK.search(str(op.attributes["call_target_name"])):
        if any(isinstance(result.type, ir.ShapedType) for result in op.results):
            raise Refusal("a call back to Python that has results cannot be run")
        for result in op.results:
            result.replace_all_uses_with(op.operands[0])
        op.erase()


def _operations(op: Any) -> list[Any]:
    inner = [each.operation for region in op.regions for block in region for each in block]
    return [op, *(nested for each in inner for nested in _operations(each))]


def prepared(text: str, inputs: Sequence[Array]) -> tuple[str, list[Array]]:
    """The program for the shapes of these inputs, and the inputs under the types that it declares."""
    try:
        module = engine.parse(text)
    except Refusal as error:
        if "!quant." in text:
            raise Refusal("jaxlib takes no quantized types") from None
        raise Refusal(" ".join(str(error).removesuffix(text).split())) from None
    if _CALLBACK.search(text):
        for op in _operations(module.operation):
            _drop_callback(op)
        text = str(module)
    types = [str(each) for each in engine.entry(module).type.inputs]
    arrays = [
        as_element(array, literals.element(literals.split_type(each)[1]))
        for array, each in zip(inputs, types, strict=True)
    ]
    given = [mlir.type_of(array) for array in arrays]
    if given != types:
        text = run_passes(text, f"stablehlo-refine-arguments{{types='{','.join(given)}'}}")
    return text, arrays


def with_static_shapes(text: str) -> str | Exception:
    """Or the error of a shape assertion that the inputs break."""
    if "?" not in text:
        return text
    try:
        bytecode = _jax.mlir.refine_polymorphic_shapes(
            text.encode(), enable_shape_assertions=True, validate_static_shapes=False, enable_shardy=False
        )
    except RuntimeError as error:
        if "shape_assertion" in str(error):
            return error
        raise Refusal(f"the shapes cannot be made static: {error}") from None
    return str(engine.parse(bytecode))


def static_text(text: str) -> str:
    """In its usual form. Refused if the inputs break a shape assertion."""
    static = with_static_shapes(text)
    if isinstance(static, Exception):
        raise Refusal(str(static))
    return str(engine.parse(static))
