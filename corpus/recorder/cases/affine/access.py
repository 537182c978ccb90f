"""Loads, stores and transfers at affine addresses."""

from assay.ir.elements import i32
from recorder.upstream import buffer, index, scalar, vector, written
from recorder.values import ramp

ROWS = buffer(ramp(i32, 3, 4))
AT = "%a[symbol(%b) floordiv 4, symbol(%b) mod 4]"
PAIR = vector([-1, -2])
for op, body, operands, result in [
    ("load", f"affine.load {AT} : $a", [], "i32"),
    ("store", f"affine.store %c, {AT} : $a", [scalar(-1)], "%a"),
    ("vector_load", f"affine.vector_load {AT} : $a, $r", [], "vector<2xi32>"),
    ("vector_store", f"affine.vector_store %c, {AT} : $a, $c", [PAIR], "%a"),
]:
    written(op, "inside", body, ROWS, index(6), *operands, result=result)
    written(op, "past_the_end", body, ROWS, index(12), *operands, result=result, undefined=True)
SQUARE = f"affine.vector_load {AT} : $a, $r"
written("vector_load", "two_axes", SQUARE, ROWS, index(5), result="vector<2x2xi32>", expect=[[[6, 7], [10, 11]]])
written("prefetch", "write", f"affine.prefetch {AT}, write, locality<0>, data : $a", ROWS, index(6), result="%a")

TRANSFER = """
%two = arith.constant 2 : index
%four = arith.constant 4 : index
%tag = memref.alloc() : memref<1xi32>
%fast = memref.memory_space_cast %b : $b to memref<4xi32, 2>
affine.dma_start {}, %tag[0], %four, %four, %two : {}, memref<1xi32>
affine.dma_wait %tag[0], %four : memref<1xi32>
"""
FOUR = buffer([-1, -2, -3, -4])
IN = TRANSFER.format("%a[1, 1], %fast[0]", "$a, memref<4xi32, 2>")
written("dma_start", "to_fast_memory", IN, ROWS, FOUR, result="%b", expect=[[6, 7, 10, 11]])
OUT = TRANSFER.format("%fast[0], %a[0, 2]", "memref<4xi32, 2>, $a")
written(
    "dma_wait",
    "to_slow_memory",
    OUT,
    ROWS,
    FOUR,
    result="%a",
    expect=[[[1, 2, -1, -2], [5, 6, -3, -4], [9, 10, 11, 12]]],
)
