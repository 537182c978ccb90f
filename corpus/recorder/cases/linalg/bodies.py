"""`generic`, `reduce` and `index`, whose bodies the program writes."""

import textwrap
from typing import Any

import numpy as np

from assay.ir.elements import f16, f32, i1, i8, i32, i64
from recorder.cases.linalg._named import maps, named
from recorder.upstream import buffer, scalar, tensor, written
from recorder.values import ramp, uniform


def generic(indices: str, kinds: str, operands: str, arguments: str, body: str, results: str = "") -> str:
    """`indices` is the loops and then each operand's index, parted by `;`. `kinds` has `p` or `r` for each loop."""
    iterators = ", ".join('"parallel"' if kind == "p" else '"reduction"' for kind in kinds)
    return (
        f"linalg.generic {{{maps(*(part.strip() for part in indices.split(';')))}, iterator_types = [{iterators}]}}\n"
        f"    {operands} {{\n^bb0({arguments}):\n{textwrap.indent(textwrap.dedent(body).strip(), '  ')}\n}}"
        + (f" -> {results}" if results else "")
    )


def from_one(op: str, name: str, indices: str, kinds: str, body: str, x: Any, start: Any, **options: Any) -> None:
    """Of an input and an output of f32, whose elements are `%x` and `%old`."""
    text = generic(indices, kinds, "ins(%a : $a) outs(%b : $b)", "%x: f32, %old: f32", body, "$b")
    written(op, name, text, x, start, result="$b", exact=True, **options)


COPY = "linalg.yield %x : f32"
ADD = "%sum = arith.addf %old, %x : f32\nlinalg.yield %sum : f32"
HORNER = "%scaled = arith.mulf %old, %x : f32\n%next = arith.subf %x, %scaled : f32\nlinalg.yield %next : f32"

from_one("generic", "reversed", "i; 4 - i; i", "p", COPY, ramp(f32, 5), uniform(f32, 5))
from_one("generic", "diagonal_input", "i; i, i; i", "p", COPY, ramp(f32, 3, 3), uniform(f32, 3))
from_one("generic", "diagonal_output", "i; i; i, i", "p", ADD, ramp(f32, 3), uniform(f32, 3, 3))
from_one("generic", "every_other_output", "i; i; 2 * i", "p", COPY, ramp(f32, 3), uniform(f32, 6))
from_one(
    "generic", "quotient_and_remainder", "i; i floordiv 3, i mod 3; i", "p", COPY, ramp(f32, 2, 3), uniform(f32, 6)
)
from_one("generic", "unit_axis", "i, j; 0, j; i, j", "pp", ADD, ramp(f32, 1, 3), uniform(f32, 2, 3))
from_one("generic", "rank_0", " ; ; ", "", ADD, f32(1.5), f32(2))
from_one("generic", "no_points", "i, j; i, j; i", "pr", ADD, f32(np.zeros((2, 0))), ramp(f32, 2))
from_one("generic", "sum_of_columns", "i, j; i, j; j", "rp", ADD, uniform(f32, 6, 5), uniform(f32, 5))
from_one("generic", "sum_of_all", "i, j; j, i; ", "rr", ADD, uniform(f32, 4, 5), f32(0.1))
from_one(
    "generic", "in_the_order_of_the_loops", "j, i, k; i, j, k; i", "rpr", HORNER, uniform(f32, 5, 2, 3), uniform(f32, 5)
)
from_one("generic", "last_one_stays", "i, j; i, j; i", "pr", COPY, ramp(f32, 4, 3), uniform(f32, 4))
from_one("generic", "overlapping_sums", "k, i; i, k; i + k", "rp", ADD, uniform(f32, 4, 2), uniform(f32, 5))
from_one("generic", "sum_called_parallel", "i, j; i, j; i", "pp", ADD, ramp(f32, 2, 3), ramp(f32, 2), undefined=True)
from_one(
    "generic", "map_leaves_input", "i; i + 1; i", "p", COPY, tensor(ramp(f32, 3), "?"), ramp(f32, 3), undefined=True
)
from_one(
    "generic",
    "quotient_leaves_input",
    "i; i floordiv 2; i",
    "p",
    COPY,
    tensor(ramp(f32, 2), "?"),
    ramp(f32, 5),
    undefined=True,
)
from_one(
    "generic",
    "branch",
    "i; i; i",
    "p",
    """
    %less = arith.cmpf olt, %x, %old : f32
    %y = scf.if %less -> f32 {
      scf.yield %x : f32
    } else {
      %negated = arith.negf %old : f32
      scf.yield %negated : f32
    }
    linalg.yield %y : f32
    """,
    uniform(f32, 6),
    uniform(f32, 6),
)
from_one(
    "index",
    "of_a_reduction",
    "i, j; i, j; i",
    "pr",
    """
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %both = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
    %whole = arith.index_cast %both : index to i32
    %weight = arith.sitofp %whole : i32 to f32
    %term = arith.mulf %weight, %x : f32
    %sum = arith.addf %term, %old : f32
    linalg.yield %sum : f32
    """,
    uniform(f32, 4, 3),
    uniform(f32, 4),
)

LOOK_UP = generic(
    "i, j; i; i, j",
    "pp",
    "ins(%b : $b) outs(%c : $c)",
    "%row: index, %old: f32",
    "%j = linalg.index 1 : index\n%x = tensor.extract %a[%row, %j] : $a\nlinalg.yield %x : f32",
    "$c",
)
for name, rows, undefined in [("gather", [2, 0, 2], False), ("gather_out_of_bounds", [2, 3, 0], True)]:
    indices = tensor(i64(rows), element="index")
    written("index", name, LOOK_UP, ramp(f32, 3, 2), indices, uniform(f32, 3, 2), result="$c", undefined=undefined)

written(
    "generic",
    "scalar_operand_and_two_outputs",
    generic(
        "i, j; i, j; ; j, i; i",
        "pr",
        "ins(%a, %b : $a, $b) outs(%c, %d : $c, $d)",
        "%x: f32, %shift: f32, %unused: f32, %total: f32",
        "%y = arith.subf %x, %shift : f32\n%sum = arith.addf %total, %y : f32\nlinalg.yield %y, %sum : f32, f32",
        "($c, $d)",
    ),
    uniform(f32, 4, 3),
    scalar(f32(0.3)),
    ramp(f32, 3, 4),
    uniform(f32, 4),
    result=["$c", "$d"],
    exact=True,
)

ARGUMENTS = "%x: f32, %old: f32"
written(
    "generic",
    "buffer_in_place",
    generic("i; i; i", "p", "ins(%a : $a) outs(%a : $a)", ARGUMENTS, HORNER),
    buffer(uniform(f32, 5)),
    result="%a",
    exact=True,
)
written(
    "generic",
    "buffer_transposed_in_place",
    generic("i, j; j, i; i, j", "pp", "ins(%a : $a) outs(%a : $a)", ARGUMENTS, COPY),
    buffer(ramp(f32, 2, 2)),
    result="%a",
    undefined=True,
)
for name, start, step, undefined in [("interleaved_views", 1, 2, False), ("shifted_view", 1, 1, True)]:
    source, target = f"memref<3xf32, strided<[{step}]>>", f"memref<3xf32, strided<[{step}], offset: {start}>>"
    views = f"%s = memref.subview %a[0] [3] [{step}] : $a to {source}\n"
    views += f"%t = memref.subview %a[{start}] [3] [{step}] : $a to {target}\n"
    text = views + generic("i; i; i", "p", f"ins(%s : {source}) outs(%t : {target})", ARGUMENTS, ADD)
    written("generic", name, text, buffer(ramp(f32, 6)), result="%a", exact=True, undefined=undefined)

for name, x, combiner in [
    ("f32_product", uniform(f32, 2, 3, 4), "mulf"),
    ("f32_maximum", f32([[[1, np.nan], [2, 3]], [[-0.0, -1], [0, -2]]]).transpose(1, 0, 2), "maximumf"),
    ("f32_minimum", uniform(f32, 2, 5, 2), "minimumf"),
    ("f16_sum", uniform(f16, 3, 4, 3), "addf"),
    ("i8_sum_wraps", uniform(i8, 2, 3, 4, low=-128, high=127), "addi"),
    ("i32_maximum", uniform(i32, 2, 3, 2), "maxsi"),
    ("i32_unsigned_minimum", uniform(i32, 2, 4, 2), "minui"),
    ("i64_xor", uniform(i64, 2, 3, 2, high=1e15), "xori"),
    ("i1_any", i1([[[0, 0], [0, 1], [0, 0]]]), "ori"),
    ("i1_sum", i1([[[1, 1], [0, 1], [0, 0]]]), "addi"),
]:
    named(
        "reduce",
        name,
        x,
        x[0, :, 0].copy(),
        before=f"{{ arith.{combiner} }}",
        after="dimensions = [0, 2]",
        signed_zeros=True,
    )
named(
    "reduce",
    "buffers",
    buffer(uniform(f32, 3, 4)),
    buffer(uniform(f32, 4)),
    before="{ arith.addf }",
    after="dimensions = [0]",
)
written(
    "reduce",
    "greatest_and_its_position",
    """
    linalg.reduce ins(%a, %b : $a, $b) outs(%c, %d : $c, $d) dimensions = [1]
      (%x: f32, %at: i32, %best: f32, %where: i32) {
        %wins = arith.cmpf ogt, %x, %best : f32
        %value = arith.select %wins, %x, %best : f32
        %position = arith.select %wins, %at, %where : i32
        linalg.yield %value, %position : f32, i32
      }
    """,
    f32([[1, 3, 3], [5, 4, 2], [-9, -8, -7], [0, 0, 1]]),
    ramp(i32, 4, 3),
    f32([-5, -5, -5, -5]),
    i32([0, 0, 0, 0]),
    result=["$c", "$d"],
)
