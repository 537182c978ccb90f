"""Integers of over 64 bits. A case's values are their 64-bit words, lowest first."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from assay.ir.elements import Array, f32, f64, i64
from recorder.upstream import index, word, written

WORDS = 4


def words(values: Sequence[int]) -> Array:
    return word(i64, [value >> 64 * at for value in values for at in range(WORDS)]).reshape(-1, WORDS)


def each(op_name: str, name: str, bits: int, sides: Sequence[Sequence[int]], line: str, **checks: Any) -> None:
    """`line` makes `%z` from `%x` and `%y`, which have the type `$t`."""
    lines = [f"%c{at} = arith.constant {at} : index" for at in range(WORDS)]
    lines += ["%64 = arith.constant 64 : i256", "%zero = arith.constant 0 : i256"]
    for side, value in zip("ab"[: len(sides)], "xy", strict=False):
        whole = "%zero"
        for at in reversed(range(WORDS)):
            lines += [
                f"%{side}w{at} = tensor.extract %{side}[%i, %c{at}] : ${side}",
                f"%{side}e{at} = arith.extui %{side}w{at} : i64 to i256",
                f"%{side}s{at} = arith.shli {whole}, %64 : i256",
                f"%{side}{at} = arith.ori %{side}s{at}, %{side}e{at} : i256",
            ]
            whole = f"%{side}{at}"
        lines.append(f"%{value} = arith.trunci {whole} : i256 to $t")
    lines += [
        *line.splitlines(),
        "%whole = arith.extsi %z : $t to i256",
        "%at = arith.index_cast %j : index to i256",
        "%by = arith.muli %at, %64 : i256",
        "%moved = arith.shrui %whole, %by : i256",
        "%word = arith.trunci %moved : i256 to i64",
        "tensor.yield %word : i64",
    ]
    body = "\n".join(["tensor.generate {", "^bb0(%i: index, %j: index):", *(f"  {x}" for x in lines), "} : $r"])
    written(op_name, name, body.replace("$t", f"i{bits}"), *map(words, sides), result="$a", **checks)


def corners(bits: int) -> list[int]:
    return [-(2 ** (bits - 1)), -(3**40), -1, 2**64, 2 ** (bits - 1) - 1]


def binary(op_name: str, bits: int, pairs: Sequence[Sequence[int]], line: str = "") -> None:
    each(op_name, f"i{bits}", bits, list(zip(*pairs, strict=True)), line or f"%z = {op_name} %x, %y : $t")


for bits in (128, 200):
    pairs = list(product(corners(bits), repeat=2))
    for name in ("addi", "muli", "maxsi") if bits == 200 else ("subi", "muli", "xori", "minui"):
        binary(f"arith.{name}", bits, pairs)
    for name in ("divsi", "remui") if bits == 200 else ("divui", "remsi", "ceildivsi"):
        binary(f"arith.{name}", bits, [pair for pair in pairs if pair != (corners(bits)[0], -1)])
# The lowering subtracts 2^64 - 1 where it means -1.
FLOORED = [(-(3**70), 2**64), (3**70, -7), (3**70, 2**64)]
each(
    "floordivsi",
    "i128",
    128,
    list(zip(*FLOORED, strict=True)),
    "%z = arith.floordivsi %x, %y : $t",
    expect=[words([x // y for x, y in FLOORED])],
)
binary("arith.shrsi", 128, list(product(corners(128), [1, 64, 127])))
binary(
    "arith.mulsi_extended", 128, list(product(corners(128), repeat=2)), "%low, %z = arith.mulsi_extended %x, %y : $t"
)
binary(
    "arith.cmpi",
    128,
    list(product(corners(128), repeat=2)),
    "%f = arith.cmpi slt, %x, %y : $t\n%z = arith.select %f, %x, %y : $t",
)
for name in ("ctlz", "ctpop", "absi"):
    each(name, "i128", 128, [[0, *corners(128)]], f"%z = math.{name} %x : $t")

for t in (f32, f64):
    ties = [2**100 + 2 ** (99 - t.limits.nmant) + more for more in (0, 1)]
    for there, back, values in (("sitofp", "fptosi", [-(3**70), *ties]), ("uitofp", "fptoui", [2**127 + 3**70])):
        line = f"%f = arith.{there} %x : $t to {t}\n%z = arith.{back} %f : {t} to $t"
        each(there, f"i128_through_{t}", 128, [values], line)

written(
    "constant",
    "i128",
    """
    %one = arith.constant -170141183460469231731687303715884105727 : i128
    %many = arith.constant dense<[1, 36893488147419103232]> : tensor<2xi128>
    %second = tensor.extract %many[%a] : tensor<2xi128>
    %quotient = arith.divsi %one, %second : i128
    %r = arith.trunci %quotient : i128 to i64
    """,
    index(1),
    result="i64",
)
