"""Poison, which does no harm until it is used, and code that must not be reached."""

from assay.ir.elements import f32, i1, i32
from recorder.upstream import scalar, vector, written

SELECTS = "%p = ub.poison : $b\n%r = arith.select %a, %b, %p : $b"
written("poison", "not_selected", SELECTS, scalar(i1(True)), scalar(i32(3)), result="$b")
written("poison", "vector_not_selected", SELECTS, scalar(i1(True)), vector(f32([1, 2])), result="$b")
written(
    "poison",
    "divisor",
    "%p = ub.poison : i32\n%r = arith.divsi %a, %p : i32",
    scalar(i32(3)),
    result="i32",
    undefined=True,
)

for name, taken in (("avoided", True), ("reached", False)):
    written(
        "unreachable",
        name,
        """
          cf.cond_br %a, ^live, ^dead
        ^dead:
          ub.unreachable
        ^live:
          return %a : i1
        """,
        scalar(i1(taken)),
        result="%a",
        undefined=not taken,
    )
