"""Loads, stores, copies, atomic updates and transfers."""

import numpy as np

from assay.ir.elements import bf16, c64, f16, f32, f64, i1, i8, i32, i64
from recorder.upstream import buffer, index, scalar, vector, written
from recorder.values import ramp

LOAD = "memref.load %a[%b, %c] : $a"
STORE = "memref.store %d, %a[%b, %c] : $a"
for element in (i8, i64, bf16, f16, f64, c64):
    rows = ramp(element, 2, 3)
    written("load", element.name, LOAD, buffer(rows, "?x3"), index(1), index(2), result=element.mlir)
    written("store", element.name, STORE, buffer(rows), index(1), index(0), scalar(rows[0, 1]), result="%a")
written("store", "i1", STORE, buffer(i1([[0, 0]])), index(0), index(1), scalar(True), result="%a")
ROWS = buffer(ramp(i32, 2, 3))
for name, row, column in [("past_a_row", 0, 3), ("past_the_end", 2, 0), ("negative", 1, -1)]:
    written("load", name, LOAD, ROWS, index(row), index(column), result="i32", undefined=True)
    written("store", name, STORE, ROWS, index(row), index(column), scalar(0), result="%a", undefined=True)
written(
    "load",
    "vectors",
    """
    %m = memref.alloca() : memref<2xvector<2x2xf32>>
    %zero = arith.constant 0 : index
    memref.store %a, %m[%c] : memref<2xvector<2x2xf32>>
    memref.store %b, %m[%zero] : memref<2xvector<2x2xf32>>
    %r = memref.load %m[%c] : memref<2xvector<2x2xf32>>
    """,
    vector(ramp(f32, 2, 2)),
    vector(ramp(f32, 2, 2, start=5)),
    index(1),
    result="$a",
)
written(
    "prefetch",
    "past_the_end",
    "memref.prefetch %a[%b], read, locality<3>, data : $a",
    buffer([1]),
    index(9),
    result="%a",
)

COPY = "memref.copy %a, %b : $a to $b"
written("copy", "dynamic", COPY, buffer([1, 2], "?"), buffer([0, 0]), result="%b")
written("copy", "empty", COPY, buffer(i32([]), "?"), buffer(i32([]), "?"), result="%b")
written("copy", "other_size", COPY, buffer([1, 2], "?"), buffer([0, 0, 0], "?"), result="%b", undefined=True)
written(
    "copy",
    "odd_to_even",
    """
    %odd = memref.subview %a[1] [3] [2] : $a to memref<3xi32, strided<[2], offset: 1>>
    %even = memref.subview %a[0] [3] [2] : $a to memref<3xi32, strided<[2]>>
    memref.copy %odd, %even : memref<3xi32, strided<[2], offset: 1>> to memref<3xi32, strided<[2]>>
    """,
    buffer(ramp(i32, 6)),
    result="%a",
)

ATOMIC = "memref.atomic_rmw {} %c, %a[%b] : ($c, $a) -> $c"
for kind in ("addi", "andi", "assign", "maxs", "maxu", "mins", "minu", "ori", "xori"):
    written(
        "atomic_rmw", kind, ATOMIC.format(kind), buffer(i8([1, -100])), index(1), scalar(i8(77)), result=["$c", "%a"]
    )
for kind in ("addf", "maximumf", "maxnumf", "minimumf", "minnumf"):
    for name, value in [(kind, -2.5), (f"{kind}_nan", np.nan)]:
        body = ATOMIC.format(kind)
        written(
            "atomic_rmw",
            name,
            body,
            buffer(f32([1.5])),
            index(0),
            scalar(f32(value)),
            result=["$c", "%a"],
            first="memref-expand",
        )
# MLIR lowers no atomic product.
for kind, old, value in [("muli", i8([-100]), i8(77)), ("mulf", f32([1.5]), f32(-2.5))]:
    given = (buffer(old), index(0), scalar(value))
    written("atomic_rmw", kind, ATOMIC.format(kind), *given, result=["$c", "%a"], expect=[old[0], old * value])
written(
    "atomic_rmw",
    "histogram_in_parallel",
    """
    scf.forall (%i) in (5) {
      %bin = memref.load %a[%i] : $a
      %one = arith.constant 1 : i32
      %old = memref.atomic_rmw addi %one, %b[%bin] : (i32, $b) -> i32
    }
    """,
    buffer(i64([0, 2, 2, 0, 2]), element="index"),
    buffer([0, 0, 0]),
    result="%b",
)
written(
    "atomic_rmw",
    "races_with_a_load",
    """
    scf.forall (%i) in (2) {
      %x = memref.load %a[] : $a
      %old = memref.atomic_rmw addi %x, %a[] : (i32, $a) -> i32
    }
    """,
    buffer(1),
    result="%a",
    undefined=True,
)
written(
    "generic_atomic_rmw",
    "square",
    """
    %old = memref.generic_atomic_rmw %a[%b] : $a {
    ^bb0(%x: i32):
      %square = arith.muli %x, %x : i32
      memref.atomic_yield %square : i32
    }
    return %old, %a : i32, $a
    """,
    buffer([2, 3]),
    index(1),
    result=["i32", "%a"],
)

TRANSFER = """
%zero = arith.constant 0 : index
%one = arith.constant 1 : index
%two = arith.constant 2 : index
%three = arith.constant 3 : index
%tag = memref.alloc() : memref<1xi32>
%fast = memref.alloc() : memref<4xi32, 1>
memref.dma_start %a[%zero, %one], %fast[%zero], %c, %tag[%zero]{stride} : $a, memref<4xi32, 1>, memref<1xi32>
memref.dma_wait %tag[%zero], %c : memref<1xi32>
memref.copy %fast, %b : memref<4xi32, 1> to $b
"""
FOUR = buffer([0] * 4)
written(
    "dma_start",
    "strided",
    TRANSFER.format(stride=", %three, %two"),
    ROWS,
    FOUR,
    index(4),
    result="%b",
    expect=[[2, 3, 5, 6]],
)
written("dma_start", "too_long", TRANSFER.format(stride=""), ROWS, FOUR, index(5), result="%b", undefined=True)
written("dma_wait", "across_rows", TRANSFER.format(stride=""), ROWS, FOUR, index(4), result="%b", expect=[[2, 3, 4, 5]])
