"""What the two engines in jaxlib need of a program before they run it."""

from collections.abc import Sequence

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


def run_passes(text: str, pipeline: str) -> str:
    module = engine.parse(text)
    try:
        passmanager.PassManager.parse(f"builtin.module({pipeline})", module.context).run(module.operation)
    except ir.MLIRError as error:
        raise Refusal(str(error)) from None
    return str(module)


def prepared(text: str, inputs: Sequence[Array]) -> tuple[str, list[Array]]:
    """The program for the shapes of these inputs, and the inputs under the types that it declares."""
    try:
        module = engine.parse(text)
    except Refusal as error:
        if "!quant." in text:
            raise Refusal("jaxlib takes no quantized types") from None
        raise Refusal(" ".join(str(error).removesuffix(text).split())) from None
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
