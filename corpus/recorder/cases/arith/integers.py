"""Signless integers, which each op reads as signed or as unsigned."""

import operator
from collections.abc import Callable
from itertools import product

from assay.ir.elements import Element, f32, i1, i4, i8, i32, i64
from recorder.upstream import Program, op, word

WIDTHS = {i1: 1, i4: 4, i32: 32, i64: 64}


def samples(bits: int, signed: bool) -> list[int]:
    lowest = -(1 << bits - 1) if signed else 0
    return sorted({(value - lowest) % (1 << bits) + lowest for value in (0, 3, -1, -7, 1 << bits - 1)})


def operands(t: Element, pairs: list[tuple[int, ...]]) -> list[object]:
    return [word(t, [pair[side] for pair in pairs]) for side in (0, 1)]


def truncated(x: int, y: int) -> int:
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


# Each op, with whether it reads its operands as signed and its exact result.
BINARY: dict[str, tuple[bool, Callable[[int, int], int]]] = {
    "addi": (True, operator.add),
    "subi": (True, operator.sub),
    "muli": (True, operator.mul),
    "andi": (True, operator.and_),
    "ori": (True, operator.or_),
    "xori": (True, operator.xor),
    "maxsi": (True, max),
    "maxui": (False, max),
    "minsi": (True, min),
    "minui": (False, min),
    "divsi": (True, truncated),
    "divui": (False, operator.floordiv),
    "floordivsi": (True, operator.floordiv),
    "ceildivsi": (True, lambda x, y: -(-x // y)),
    "ceildivui": (False, lambda x, y: -(-x // y)),
    "remsi": (True, lambda x, y: x - truncated(x, y) * y),
    "remui": (False, operator.mod),
}
for name, (signed, exact) in BINARY.items():
    divides = "div" in name or "rem" in name
    for t, bits in WIDTHS.items():
        pairs = list(product(samples(bits, signed), repeat=2))
        if divides:
            pairs = [(x, y) for x, y in pairs if y != 0 and (x, y) != (-(1 << bits - 1), -1)]
        op(f"arith.{name}", f"{t}", operands(t, pairs), [word(t, [exact(x, y) for x, y in pairs])])
    if divides:
        op(f"arith.{name}", "by_zero", [[1], [0]], [[0]], error=True)
    if name.endswith("divsi"):
        op(f"arith.{name}", "overflows", [i8([-128]), i8([-1])], [i8([0])], error=True)
op("arith.addi", "keeps_its_promise", [i8([-1]), i8([1])], [i8([0])], {"overflowFlags": "#arith.overflow<nsw>"})
op("arith.divsi", "exact", [[-6], [3]], [[-2]], {"isExact": None})

RELATIONS = [operator.eq, operator.ne, *[operator.lt, operator.le, operator.gt, operator.ge] * 2]
for predicate, relation in enumerate(RELATIONS):
    for t in (i1, i4):
        pairs = list(product(samples(WIDTHS[t], predicate < 6), repeat=2))
        holds = i1([relation(x, y) for x, y in pairs])
        op("arith.cmpi", f"predicate_{predicate}_{t}", operands(t, pairs), [holds], {"predicate": f"{predicate} : i64"})

for t, bits in WIDTHS.items():
    for name, signed, shift in (
        ("shli", True, operator.lshift),
        ("shrsi", True, operator.rshift),
        ("shrui", False, operator.rshift),
    ):
        pairs = list(product(samples(bits, signed), sorted({0, bits // 2, bits - 1})))
        op(f"arith.{name}", f"{t}", operands(t, pairs), [word(t, [shift(x, y) for x, y in pairs])])
    for name, signed, exact in (
        ("addui_extended", False, operator.add),
        ("mulsi_extended", True, operator.mul),
        ("mului_extended", False, operator.mul),
    ):
        pairs = list(product(samples(bits, signed), repeat=2))
        whole = [exact(x, y) for x, y in pairs]
        high = word(i1 if exact is operator.add else t, [value >> bits for value in whole])
        op(f"arith.{name}", f"{t}", operands(t, pairs), [word(t, whole), high])
    if t != i64:
        for name, signed in (("extsi", True), ("extui", False)):
            op(f"arith.{name}", f"{t}", [word(t, samples(bits, signed))], [i64(samples(bits, signed))])
        op("arith.trunci", f"{t}", [i64([2, -1, 2**40 + 9])], [word(t, [2, -1, 9])])

for name, widened in (("index_cast", -2), ("index_castui", 254)):
    Program(
        name,
        "(%x: i8, %y: tensor<1xindex>) -> (index, tensor<1xi8>)",
        f"""
        %0 = arith.{name} %x : i8 to index
        %1 = arith.{name} %y : tensor<1xindex> to tensor<1xi8>
        return %0, %1 : index, tensor<1xi8>
    """,
    )("both_ways", [i8(-2), i64([257])], [i64(widened), i8([1])])

Program(
    "addi",
    "(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32>",
    """
    %0 = arith.addi %x, %y : tensor<?xi32>
    return %0 : tensor<?xi32>
""",
)("does_not_broadcast", [[1], [1, 2]], error=True)

op("arith.select", "each_element", [[True, False], f32([1, 2]), f32([3, 4])], [f32([1, 4])])
Program(
    "select",
    "(%c: i1, %x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32>",
    """
    %0 = arith.select %c, %x, %y : tensor<?xi32>
    return %0 : tensor<?xi32>
""",
)("whole_operand", [False, [1], [2, 3]], [[2, 3]])
