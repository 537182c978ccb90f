"""Loops and conditions."""

from typing import Any

from assay.ir.elements import f32, i32
from recorder.upstream import buffer, index, written
from recorder.values import ramp

for name, lower, upper in [("steps", -3, 20), ("clamped", 4, 7), ("empty", 5, 5)]:
    written(
        "for",
        name,
        """
        %r = affine.for %i = max affine_map<()[s0] -> (s0, 0)>()[%a] to min affine_map<()[s0] -> (s0, 11)>()[%b] step 3
            iter_args(%digits = %b) -> index {
          %ten = arith.constant 10 : index
          %shifted = arith.muli %digits, %ten : index
          %next = arith.addi %shifted, %i : index
          affine.yield %next : index
        }
        """,
        index(lower),
        index(upper),
        result="index",
    )
written(
    "for",
    "product",
    """
    affine.for %i = 0 to 2 {
      affine.for %j = 0 to 2 {
        affine.for %k = 0 to 3 {
          %x = affine.load %a[%i, %k] : $a
          %y = affine.load %b[%k, %j] : $b
          %sum = affine.load %c[%i, %j] : $c
          %product = arith.mulf %x, %y : f32
          %next = arith.addf %sum, %product : f32
          affine.store %next, %c[%i, %j] : $c
        }
      }
    }
    """,
    buffer(ramp(f32, 2, 3)),
    buffer(ramp(f32, 3, 2)),
    buffer(ramp(f32, 2, 2)),
    result="%c",
)

for name, value in [("inside", 4), ("odd", 5), ("below", 0), ("at_the_edge", 2)]:
    written(
        "if",
        name,
        """
        %r = affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>(%a)[%b] -> i1 {
          %true = arith.constant true
          affine.yield %true : i1
        } else {
          %false = arith.constant false
          affine.yield %false : i1
        }
        """,
        index(value),
        index(2),
        result="i1",
    )


def reduction(kind: str, element: str, values: Any, count: int, **options: Any) -> None:
    written(
        "parallel",
        f"{kind}_of_{count}",
        f"""
        %r = affine.parallel (%i) = (0) to (symbol(%b)) reduce ("{kind}") -> {element} {{
          %x = affine.load %a[%i] : $a
          affine.yield %x : {element}
        }}
        """,
        buffer(values),
        index(count),
        result=element,
        **options,
    )


for count in (0, 3):
    for kind in ("addi", "andi", "muli", "ori"):
        reduction(kind, "i32", i32([7, -2, 14]), count)
    for kind in ("addf", "maximumf", "minimumf", "mulf"):
        reduction(kind, "f32", f32([1.5, -2, 4]), count)

BAND = """
affine.parallel (%i, %j) = (0, max(1, symbol(%b))) to (4, min(6, symbol(%c))) step (2, 1) {{
  %x = affine.load %a[%i + 1, %j - 1] : $a
  affine.store %x, %a[{}] : $a
}}
"""
ROWS = buffer(ramp(i32, 4, 6))
written("parallel", "band", BAND.format("%i, %j"), ROWS, index(2), index(9), result="%a")
written("parallel", "race", BAND.format("%i + 1, %j"), ROWS, index(2), index(9), result="%a", undefined=True)
