"""Branches, loops and variables."""

from assay.ir.elements import f32, i1, i32
from recorder.cases.tosa._cases import SPECIFICATION
from recorder.upstream import written

for name, condition in (("then", True), ("else", False)):
    written(
        "cond_if",
        f"{name}_with_arguments",
        """
        tosa.cond_if %a (%x = %b, %y = %c) : $a ($b, $c) -> $r {
        ^bb0(%x: $b, %y: $c):
          %0 = tosa.add %x, %y : ($b, $c) -> $r
          tosa.yield %0 : $r
        } else {
        ^bb0(%x: $b, %y: $c):
          %0 = tosa.sub %x, %y : ($b, $c) -> $r
          tosa.yield %0 : $r
        }
        """,
        i1(condition),
        i32([5, 6]),
        i32([1, 2]),
        result="$b",
    )
    written(
        "cond_if",
        f"{name}_captures",
        "tosa.cond_if %a : $a -> $r {\n  tosa.yield %b : $r\n} else {\n  tosa.yield %c : $r\n}",
        i1(condition),
        f32([1]),
        f32([2]),
        result="$b",
    )

for name, limit in (("doubles", 100), ("no_trip", 0)):
    written(
        "while_loop",
        name,
        """
        %r:2 = tosa.while_loop (%x = %a, %end = %b) : ($a, $b) -> ($a, $b) {
          %0 = tosa.greater %end, %x : ($b, $a) -> tensor<i1>
          tosa.yield %0 : tensor<i1>
        } do {
        ^bb0(%x: $a, %end: $b):
          %0 = tosa.add %x, %x : ($a, $a) -> $a
          tosa.yield %0, %end : $a, $b
        }
        """,
        i32(3),
        i32(limit),
        result=["$a", "$b"],
    )

written(
    "variable_write",
    "between_reads",
    """
    %0 = tosa.variable_read @state : $a
    tosa.variable_write @state, %a : $a
    %1 = tosa.variable_read @state : $a
    return %0, %1 : $a, $a
    """,
    i32([3, 4]),
    result=["$a", "$a"],
    before="tosa.variable @state = dense<[1, 2]> : tensor<2xi32>",
    expect=[i32([1, 2]), i32([3, 4])],
    how=SPECIFICATION,
)
written(
    "variable_read",
    "never_written",
    "tosa.variable_read @state : $r",
    result="tensor<2xi32>",
    before="tosa.variable @state : tensor<2xi32>",
    undefined=True,
    how=SPECIFICATION,
)
