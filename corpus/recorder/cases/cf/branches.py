"""Branches between blocks."""

from assay.ir.elements import i8
from recorder.upstream import Program

Program(
    "br",
    "(%x: i32, %y: i32) -> (i32, i32)",
    """
      cf.br ^next(%y, %x : i32, i32)
    ^next(%a: i32, %b: i32):
      return %a, %b : i32, i32
""",
)("swaps", [1, 2])

case = Program(
    "cond_br",
    "(%x: i32, %y: i32) -> i32",
    """
      %zero = arith.constant 0 : i32
      cf.br ^euclid(%x, %y : i32, i32)
    ^euclid(%a: i32, %b: i32):
      %rest = arith.remui %a, %b : i32
      %more = arith.cmpi ne, %rest, %zero : i32
      cf.cond_br %more, ^euclid(%b, %rest : i32, i32), ^done(%b : i32)
    ^done(%divisor: i32):
      return %divisor : i32
""",
)
case("loops", [1071, 462])
case("leaves_at_once", [12, 4])

case = Program(
    "switch",
    "(%i: i8, %x: i32, %y: i32) -> i32",
    """
      cf.switch %i : i8, [
        default: ^done(%x : i32),
        -1: ^difference(%y, %x : i32, i32),
        7: ^done(%y : i32)
      ]
    ^difference(%a: i32, %b: i32):
      %0 = arith.subi %a, %b : i32
      return %0 : i32
    ^done(%result: i32):
      return %result : i32
""",
)
case("default", [i8(0), 1, 10])
case("first", [i8(-1), 1, 10])
case("second", [i8(7), 1, 10])

case = Program(
    "assert",
    "(%c: i1) -> i1",
    """
    cf.assert %c, "must hold"
    return %c : i1
""",
)
case("holds", [True])
case("fails", [False], error=True)
