"""Shapes, sizes and witnesses."""

from collections.abc import Mapping, Sequence
from typing import Any

from assay.ir.elements import i32, i64
from assay.ir.mlir import single_op
from recorder import upstream
from recorder.upstream import Program
from recorder.values import ramp

SHAPE, SIZE, WITNESS = "!shape.shape", "!shape.size", "!shape.witness"
EXTENTS, VALUE = "tensor<?xindex>", "tensor<*xi32>"
# MLIR lowers these, once shapes are extent tensors and sizes are indices.
LOWERED: tuple[str, ...] = (
    "shape_of",
    "dim",
    "to_extent_tensor",
    "rank",
    "num_elements",
    "get_extent",
    "split_at",
    "add",
    "mul",
)
LOWERED += ("any", "broadcast", "is_broadcastable", "shape_eq")


def op(
    op_name: str,
    signature: tuple[Sequence[str], Sequence[str]],
    cases: Mapping[str, tuple[Sequence[Any], Sequence[Any] | None]],
    **attributes: str,
) -> None:
    """Each case has operands and results, or `None` for an error. Python's integers stand for indices."""
    text = single_op(f"shape.{op_name}", *signature, attributes)
    plain = text.replace(SHAPE, EXTENTS).replace(SIZE, "index")
    for name, (operands, results) in cases.items():
        inputs, expected = ([i64(x) if type(x) in (int, list) else x for x in xs] for xs in (operands, results or []))
        expect = None if op_name in LOWERED else expected
        upstream.case(op_name, name, text, inputs, expect=expect, compiled_as=plain, error=results is None)


op("const_shape", ([], [SHAPE]), {"matrix": ([], [[2, 3]])}, shape="dense<[2, 3]> : tensor<2xindex>")
op("const_size", ([], [SIZE]), {"seven": ([], [7])}, value="7 : index")
op("const_witness", ([], [WITNESS]), {"fails": ([], [False])}, passing="false")
op("shape_of", ([VALUE], [EXTENTS]), {"matrix": ([ramp(i32, 2, 0)], [[2, 0]]), "scalar": ([i32(1)], [[]])})
op("dim", ([VALUE, "index"], ["index"]), {"last": ([ramp(i32, 1, 2), 1], [2]), "negative": ([i32([1]), -1], None)})
op(
    "value_as_shape",
    (["tensor<?xi32>"], [SHAPE]),
    {"sizes": ([i32([4, 0])], [[4, 0]]), "negative": ([i32([-1])], None)},
)
op("from_extents", ([SIZE, "index"], [SHAPE]), {"two": ([2, 3], [[2, 3]])})
op("from_extent_tensor", ([EXTENTS], [SHAPE]), {"two": ([[2, 3]], [[2, 3]])})
op("to_extent_tensor", ([SHAPE], [EXTENTS]), {"two": ([[2, 3]], [[2, 3]])})
op("index_to_size", (["index"], [SIZE]), {"five": ([5], [5])})
op("size_to_index", ([SIZE], ["index"]), {"five": ([5], [5])})
op("debug_print", ([SHAPE], [SHAPE]), {"passes_on": ([[2, 3]], [[2, 3]])})

op("rank", ([SHAPE], [SIZE]), {"matrix": ([[2, 3]], [2]), "scalar": ([[]], [0])})
op("num_elements", ([SHAPE], [SIZE]), {"matrix": ([[2, 3]], [6]), "scalar": ([[]], [1])})
op("get_extent", ([SHAPE, SIZE], [SIZE]), {"last": ([[2, 3], 1], [3]), "past_the_end": ([[2, 3], 2], None)})
op("concat", ([SHAPE] * 2, [SHAPE]), {"both": ([[2], [3, 4]], [[2, 3, 4]]), "scalar": ([[], [3]], [[3]])})
op(
    "split_at",
    ([SHAPE, "index"], [SHAPE] * 2),
    {
        "from_the_front": ([[4, 5, 6], 1], [[4], [5, 6]]),
        "from_the_back": ([[4, 5, 6], -1], [[4, 5], [6]]),
        "at_the_end": ([[4, 5, 6], 3], [[4, 5, 6], []]),
        "before_the_start": ([[4, 5, 6], -4], None),
    },
)

op("add", ([SIZE] * 2, [SIZE]), {"sizes": ([2, 3], [5])})
op("mul", ([SIZE] * 2, [SIZE]), {"sizes": ([2, 3], [6])})
op("div", (["index"] * 2, ["index"]), {"rounds_down": ([-7, 2], [-4]), "by_zero": ([7, 0], None)})
op("max", ([SHAPE] * 2, [SHAPE]), {"shapes": ([[1, 5], [2, 3]], [[2, 5]]), "ranks_differ": ([[1], [2, 3]], None)})
op("min", ([SIZE] * 2, [SIZE]), {"sizes": ([4, 3], [3])})
op("meet", ([SHAPE] * 2, [SHAPE]), {"equal": ([[2], [2]], [[2]]), "differ": ([[2], [3]], None)}, error='"differ"')
op("any", ([SHAPE] * 2, [SHAPE]), {"equal": ([[2], [2]], [[2]])})

FIT, CLASH = [[2, 1], [3], []], [[2, 1], [3], [2]]
op("broadcast", ([EXTENTS] * 3, [EXTENTS]), {"fit": (FIT, [[2, 3]]), "clash": (CLASH, None)})
op("is_broadcastable", ([SHAPE] * 3, ["i1"]), {"fit": (FIT, [True]), "clash": (CLASH, [False])})
op("cstr_broadcastable", ([SHAPE] * 3, [WITNESS]), {"fit": (FIT, [True]), "clash": (CLASH, None)})
op("shape_eq", ([SHAPE] * 3, ["i1"]), {"equal": ([[2]] * 3, [True]), "differ": (FIT, [False])})
op("cstr_eq", ([SHAPE] * 3, [WITNESS]), {"equal": ([[2]] * 3, [True]), "differ": (FIT, None)})
op("cstr_require", (["i1"], [WITNESS]), {"holds": ([True], [True]), "fails": ([False], None)}, msg='"must hold"')
op("assuming_all", ([WITNESS] * 2, [WITNESS]), {"all": ([True, True], [True]), "one": ([True, False], [False])})

case = Program(
    "assuming",
    "(%w: !shape.witness, %x: i32) -> i32",
    """
    %0 = shape.assuming %w -> i32 {
      shape.assuming_yield %x : i32
    }
    return %0 : i32
""",
)
case("holds", [True, 7], [7])
case("fails", [False, 7], error=True)

Program(
    "reduce",
    "(%shape: tensor<?xindex>, %initial: index) -> index",
    """
    %0 = shape.reduce(%shape, %initial) : tensor<?xindex> -> index {
    ^bb0(%axis: index, %extent: index, %sum: index):
      %1 = arith.muli %axis, %extent : index
      %2 = arith.addi %sum, %1 : index
      shape.yield %2 : index
    }
    return %0 : index
""",
)("weighted_sum", [i64([7, 5, 3]), i64(100)])
