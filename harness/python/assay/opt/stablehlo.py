"""Runs passes through MLIR's Python bindings in the jaxlib package."""

import io
import re
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import chlo, stablehlo
from jaxlib.mlir.passmanager import PassManager
from jaxlib.version import __version__

from assay.opt import UnableError
from assay.opt.diagnostics import Diagnostic
from assay.opt.driver import Rewritten
from assay.opt.options import Options

_PRINTING = {
    "mlir-elide-elementsattrs-if-larger": "large_elements_limit",
    "mlir-pretty-debuginfo": "pretty_debug_info",
    "mlir-print-debuginfo": "enable_debug_info",
    "mlir-print-local-scope": "use_local_scope",
    "mlir-print-op-generic": "print_generic_op_form",
}
_DUMPS = ("mlir-print-ir-before-all", "mlir-print-ir-after-all")
# The bindings cannot register quant, shape, tensor or vhlo. These passes load them, as dialects that they depend on.
_LOADING_DIALECTS = "func.func(chlo-legalize-to-stablehlo),vhlo-legalize-to-stablehlo,stablehlo-legalize-to-vhlo"
_PLACE = re.compile(r'"([^"]*)":(\d+):(\d+)')


def _context() -> Any:
    context, registry = ir.Context(), ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    context.append_dialect_registry(registry)
    context.enable_multithreading(False)
    stablehlo.register_dialect(context)
    stablehlo.register_interpreter_dialect(context)
    chlo.register_dialect(context)
    PassManager.parse(f"builtin.module({_LOADING_DIALECTS})", context).run(ir.Module.parse("", context).operation)
    return context


def _with_notes(diagnostic: Any) -> list[Diagnostic]:
    place = _PLACE.search(str(diagnostic.location))
    where = (place[1], int(place[2]), int(place[3])) if place else (None, 0, 0)
    notes = [each for note in diagnostic.notes for each in _with_notes(note)]
    return [Diagnostic(diagnostic.severity.name.lower(), diagnostic.message, *where), *notes]


class Engine:
    package = f"jaxlib {__version__}"

    def __init__(self) -> None:
        stablehlo.register_stablehlo_passes()

    def refusal(self, pipeline: str) -> str | None:
        try:
            PassManager.parse(f"builtin.module({pipeline})", _context())
        except ValueError as error:
            return str(error)
        return None

    def run(self, source: bytes, pipeline: str, options: Options) -> Rewritten:
        for flag in sorted(options.printing.keys() - {*_PRINTING, *_DUMPS}):
            raise UnableError(f"{self.package} cannot honour -{flag}")
        diagnostics: list[Diagnostic] = []

        def keep(diagnostic: Any) -> bool:
            diagnostics.extend(_with_notes(diagnostic))
            return True

        with _context() as context:
            context.allow_unregistered_dialects = "allow-unregistered-dialect" in options.switches
            context.emit_error_diagnostics = True
            context.attach_diagnostic_handler(keep)
            passes = PassManager.parse(f"builtin.module({pipeline})")
            passes.enable_ir_printing(*(flag in options.printing for flag in _DUMPS))
            try:
                module = ir.Module.parse(source)
                passes.run(module.operation)
            except ir.MLIRError:
                return Rewritten(None, diagnostics)
            return Rewritten(_printed(module.operation, options), diagnostics)


def _printed(module: Any, options: Options) -> bytes:
    if "emit-bytecode" in options.switches:
        bytecode = io.BytesIO()
        module.write_bytecode(bytecode)
        return bytecode.getvalue()
    given = {_PRINTING[flag]: value for flag, value in options.printing.items() if flag in _PRINTING}
    flags = {name: int(value) if name.endswith("_limit") else True for name, value in given.items()}
    return bytes(module.get_asm(binary=True, **flags)) + b"\n"
