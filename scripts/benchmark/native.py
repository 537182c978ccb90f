"""Measures a product in MLIR's own dialects, beside the code that `--backend mlir` makes of it."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from assay.engines.mlir import lowering, tools
from benchmark.measure import ASSAY, Command, Row, compared, measure, on_cores, output_of, seconds_per_run

_CALLS = 100
_GENERIC = """
  %a = arith.constant dense<0.5> : tensor<128x128xf32>
  %b = arith.constant dense<3.0> : tensor<128x128xf32>
  %zero = arith.constant dense<0.0> : tensor<128x128xf32>
  %c = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<128x128xf32>, tensor<128x128xf32>) outs(%zero : tensor<128x128xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %product = arith.mulf %x, %y : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<128x128xf32>
  %last = arith.constant 127 : index
  %corner = tensor.extract %c[%last, %last] : tensor<128x128xf32>
"""
_LOOPS = (
    "".join(
        f"""
  %{name} = memref.alloca() : memref<128x128xf32>
  %{name}0 = arith.constant {value} : f32
  linalg.fill ins(%{name}0 : f32) outs(%{name} : memref<128x128xf32>)"""
        for name, value in (("a", 0.5), ("b", 3.0), ("c", 0.0))
    )
    + """
  affine.for %i = 0 to 128 {
    affine.for %j = 0 to 128 {
      affine.for %k = 0 to 128 {
        %x = affine.load %a[%i, %k] : memref<128x128xf32>
        %y = affine.load %b[%k, %j] : memref<128x128xf32>
        %sum = affine.load %c[%i, %j] : memref<128x128xf32>
        %product = arith.mulf %x, %y : f32
        %next = arith.addf %sum, %product : f32
        affine.store %next, %c[%i, %j] : memref<128x128xf32>
      }
    }
  }
  %corner = affine.load %c[127, 127] : memref<128x128xf32>
"""
)
_CALLER = f"""
float product(void);
int main(void) {{
  for (int i = 0; i < {_CALLS}; ++i) if (product() != 192) return 1;
}}
"""


def _row(title: str, body: str, target: float) -> Row:
    text = f"func.func @product() -> f32 {{{body}  return %corner : f32\n}}\n"
    with tempfile.TemporaryDirectory() as scratch, on_cores(1):
        program, caller, code, native = (Path(scratch, name) for name in ("p.mlir", "caller.c", "p.o", "native"))
        program.write_text(text)
        caller.write_text(_CALLER)
        lowered = tools.output("mlir-opt", f"--pass-pipeline={lowering.pipeline(text, '', '')}", text=text)
        module = tools.output("mlir-translate", "--mlir-to-llvmir", text=lowered)
        tools.output("llc", "-O2", "--filetype=obj", "--relocation-model=pic", "-o", code, text=module)
        tools.output("clang", caller, code, "-o", native)
        run: Command = [ASSAY, "run", program, "--threads=1"]
        if "192.0" not in output_of(run):
            sys.exit(f"{title}: the result is wrong")
        return compared(title, seconds_per_run(run), "MLIR and `llc -O2`", measure([native]).cpu / _CALLS, target)


ROWS = {
    "speed/generic": partial(_row, "128x128x128 matrix product, `linalg.generic`", _GENERIC, 1 / 3),
    "speed/affine": partial(_row, "128x128x128 matrix product, `affine` loops", _LOOPS, 1 / 50),
}
