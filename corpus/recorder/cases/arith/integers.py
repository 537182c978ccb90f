"""Signless integers, which each op reads as signed or as unsigned."""

from itertools import product

from assay.ir.elements import Element, f32, i1, i4, i8, i32, i64
from recorder import upstream
from recorder.compiled import op
from recorder.upstream import Program, word

WIDTHS = {i1: 1, i4: 4, i32: 32, i64: 64}


def samples(bits: int, signed: bool) -> list[int]:
    lowest = -(1 << bits - 1) if signed else 0
    return sorted({(value - lowest) % (1 << bits) + lowest for value in (0, 3, -1, -7, 1 << bits - 1)})


def operands(t: Element, pairs: list[tuple[int, ...]]) -> list[object]:
    return [word(t, [pair[side] for pair in pairs]) for side in (0, 1)]


SIGNED = ("addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "divsi", "floordivsi", "ceildivsi", "remsi")

for name in (*SIGNED, "maxui", "minui", "divui", "ceildivui", "remui"):
    divides = "div" in name or "rem" in name
    for t, bits in WIDTHS.items():
        pairs = list(product(samples(bits, name in SIGNED), repeat=2))
        if divides:
            pairs = [(x, y) for x, y in pairs if y != 0 and (x, y) != (-(1 << bits - 1), -1)]
        op(f"arith.{name}", f"{t}", operands(t, pairs))
    if divides:
        upstream.op(f"arith.{name}", "by_zero", [[1], [0]], [[0]], undefined=True)
    if name.endswith("divsi"):
        upstream.op(f"arith.{name}", "overflows", [i8([-128]), i8([-1])], [i8([0])], undefined=True)

op("arith.addi", "keeps_its_promise", [i8([-1]), i8([1])], attributes={"overflowFlags": "#arith.overflow<nsw>"})
op("arith.divsi", "exact", [[-6], [3]], attributes={"isExact": None})

for predicate, t in product(range(10), (i1, i4)):
    pairs = list(product(samples(WIDTHS[t], predicate < 6), repeat=2))
    op("arith.cmpi", f"predicate_{predicate}_{t}", operands(t, pairs), [i1], {"predicate": f"{predicate} : i64"})

for t, bits in WIDTHS.items():
    for name in ("shli", "shrsi", "shrui"):
        op(f"arith.{name}", f"{t}", operands(t, list(product(samples(bits, True), sorted({0, bits // 2, bits - 1})))))
    for name, high in (("addui_extended", i1), ("mulsi_extended", t), ("mului_extended", t)):
        op(f"arith.{name}", f"{t}", operands(t, list(product(samples(bits, True), repeat=2))), [t, high])
    if t != i64:
        for name in ("extsi", "extui"):
            op(f"arith.{name}", f"{t}", [word(t, samples(bits, True))], [i64])
        op("arith.trunci", f"{t}", [i64([2, -1, 2**40 + 9])], [t])

for name in ("index_cast", "index_castui"):
    Program(
        name,
        "(%x: i8, %y: tensor<1xindex>) -> (index, tensor<1xi8>)",
        f"""
        %0 = arith.{name} %x : i8 to index
        %1 = arith.{name} %y : tensor<1xindex> to tensor<1xi8>
        return %0, %1 : index, tensor<1xi8>
    """,
    )("both_ways", [i8(-2), i64([257])])

Program(
    "addi",
    "(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32>",
    """
    %0 = arith.addi %x, %y : tensor<?xi32>
    return %0 : tensor<?xi32>
""",
)("does_not_broadcast", [[1], [1, 2]], error=True)

op("arith.select", "each_element", [[True, False], f32([1, 2]), f32([3, 4])], [f32])
Program(
    "select",
    "(%c: i1, %x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32>",
    """
    %0 = arith.select %c, %x, %y : tensor<?xi32>
    return %0 : tensor<?xi32>
""",
)("whole_operand", [False, [1], [2, 3]], [[2, 3]])  # Compiled code takes the shape of the first.
