"""Structured control flow."""

from assay.ir.elements import i8, i64
from recorder.upstream import Program

case = Program(
    "if",
    "(%c: i1, %x: tensor<2xf32>) -> tensor<2xf32>",
    """
    %0 = scf.if %c -> tensor<2xf32> {
      scf.yield %x : tensor<2xf32>
    } else {
      %1 = arith.negf %x : tensor<2xf32>
      scf.yield %1 : tensor<2xf32>
    }
    return %0 : tensor<2xf32>
""",
)
case("then", [True, [1.0, 2.0]])
case("else", [False, [1.0, 2.0]], exact=True)

case = Program(
    "if",
    "(%c: i1) -> i1",
    """
    scf.if %c {
      %false = arith.constant false
      cf.assert %false, "reached"
    }
    return %c : i1
""",
)
case("without_else", [False])
case("without_results", [True], error=True)

for label, keyword in (("signed", ""), ("unsigned", "unsigned ")):
    case = Program(
        "for",
        "(%lower: i8, %upper: i8, %step: i8) -> (i8, i8)",
        f"""
        %zero = arith.constant 0 : i8
        %one = arith.constant 1 : i8
        %0:2 = scf.for {keyword}%i = %lower to %upper step %step iter_args(%n = %zero, %at = %zero) -> (i8, i8) : i8 {{
          %1 = arith.addi %n, %one : i8
          scf.yield %1, %i : i8, i8
        }}
        return %0#0, %0#1 : i8, i8
    """,
    )
    case(f"{label}_steps", list(i8([1, 7, 3])))
    case(f"{label}_negative_bound", list(i8([0, -1, 100])), list(i8([3, -56] if keyword else [0, 0])))
    # Compiled code lets the counter wrap.
    case(f"{label}_stops_before_wrapping", list(i8([100, 127, 100])), list(i8([1, 100])))
    case(f"{label}_zero_step", list(i8([0, 1, 0])), undefined=True)

case = Program(
    "while",
    "(%x: i32) -> (i32, i1)",
    """
    %limit = arith.constant 100 : i32
    %0:2 = scf.while (%a = %x) : (i32) -> (i32, i1) {
      %below = arith.cmpi slt, %a, %limit : i32
      %doubled = arith.addi %a, %a : i32
      scf.condition(%below) %doubled, %below : i32, i1
    } do {
    ^bb0(%b: i32, %unused: i1):
      scf.yield %b : i32
    }
    return %0#0, %0#1 : i32, i1
""",
)
case("doubles", [3])
case("runs_the_first_region_once", [100])

case = Program(
    "index_switch",
    "(%i: index) -> i32",
    """
    %0 = scf.index_switch %i -> i32
    case 5 {
      %1 = arith.constant 10 : i32
      scf.yield %1 : i32
    }
    case -2 {
      %1 = arith.constant 20 : i32
      scf.yield %1 : i32
    }
    default {
      %1 = arith.constant 30 : i32
      scf.yield %1 : i32
    }
    return %0 : i32
""",
)
case("first", [i64(5)])
case("second", [i64(-2)])
case("default", [i64(0)])

case = Program(
    "execute_region",
    "(%c: i1, %x: i32, %y: i32) -> i32",
    """
    %0 = scf.execute_region -> i32 {
      cf.cond_br %c, ^first, ^second
    ^first:
      scf.yield %x : i32
    ^second:
      scf.yield %y : i32
    }
    return %0 : i32
""",
)
case("first_exit", [True, 1, 2])
case("second_exit", [False, 1, 2])
