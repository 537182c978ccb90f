"""The ops that rearrange lanes."""

import numpy as np

from assay.ir.elements import bf16, f16, f32, f64, i1, i4, i8, i16, i32, i64
from recorder.cases.vector._scalable import scalable
from recorder.upstream import index, scalar, vector, written
from recorder.values import ramp

CUBE = vector(ramp(i32, 2, 3, 2))
ROW = vector(ramp(f32, 4))
LONG = vector(ramp(i32, 8), "[4]")

BROADCAST = "vector.broadcast %a : $a to $r"
written("broadcast", "scalar", BROADCAST, scalar(f16(1.5)), result="vector<2x3xf16>")
written("broadcast", "to_rank_0", BROADCAST, scalar(7), result="vector<i32>")
written("broadcast", "stretches", BROADCAST, vector(ramp(i8, 2, 1)), result="vector<2x2x3xi8>")
scalable("broadcast", "scalable", BROADCAST, vector(ramp(i32, 2, 1)), result="vector<2x[2]xi32>")

written("shape_cast", "regroups", "vector.shape_cast %a : $a to $r", CUBE, result="vector<4x3xi32>")
written("shape_cast", "to_rank_0", "vector.shape_cast %a : $a to $r", vector([[7]]), result="vector<i32>")
scalable("shape_cast", "scalable", "vector.shape_cast %a : $a to $r", LONG, result="vector<2x[2]xi32>")

written("transpose", "rotates", "vector.transpose %a, [2, 0, 1] : $a to $r", CUBE, result="vector<2x2x3xi32>")
written(
    "transpose", "bf16", "vector.transpose %a, [1, 0] : $a to $r", vector(ramp(bf16, 2, 3)), result="vector<3x2xbf16>"
)
written("transpose", "rank_0", "vector.transpose %a, [] : $a to $r", vector(3), result="$a")

for name, position, operands, part in (
    ("row", "1", [], "vector<3x2xi32>"),
    ("lane", "1, 2, 0", [], "i32"),
    ("dynamic", "1, 0, %c", [index(1)], "i32"),
):
    update = scalar(-1) if part == "i32" else vector(-ramp(i32, 3, 2))
    written(
        "extract", name, f"vector.extract %a[{position.replace('%c', '%b')}] : $r from $a", CUBE, *operands, result=part
    )
    written("insert", name, f"vector.insert %a, %b[{position}] : $a into $b", update, CUBE, *operands, result="$b")
written("extract", "rank_0", "vector.extract %a[] : $r from $a", vector(3), result="i32")
written("insert", "rank_0", "vector.insert %a, %b[] : $a into $b", scalar(4), vector(3), result="$b")
written(
    "extract",
    "dynamic_row",
    "vector.extract %a[%b, 1] : $r from $a",
    CUBE,
    index(1),
    result="vector<2xi32>",
    expect=[[9, 10]],
)
scalable("extract", "past_the_least_length", "vector.extract %a[%b] : $r from $a", LONG, index(6), result="i32")
for name, position in (("poison_position", "-1"), ("out_of_bounds", "%b")):
    written(
        "extract",
        name,
        f"%0 = vector.extract %a[{position}] : i32 from $a\n%r = arith.divsi %0, %0 : i32",
        vector([1, 2]),
        index(2),
        result="i32",
        undefined=True,
    )
written(
    "insert",
    "overwrites_poison",
    """
    %splat = vector.broadcast %a : i32 to $r
    %0 = vector.shuffle %splat, %splat [-1, -1] : $r, $r
    %1 = vector.insert %a, %0[0] : i32 into $r
    %r = vector.insert %b, %1[1] : i32 into $r
    """,
    scalar(3),
    scalar(4),
    result="vector<2xi32>",
)

SLICE = "vector.extract_strided_slice %a {{offsets = {}, sizes = {}, strides = {}}} : $a to $r"
written("extract_strided_slice", "leading_axes", SLICE.format([1, 1], [1, 2], [1, 1]), CUBE, result="vector<1x2x2xi32>")
written("extract_strided_slice", "row", SLICE.format([1], [2], [1]), ROW, result="vector<2xf32>")
UPDATE = "vector.insert_strided_slice %a, %b {{offsets = {}, strides = {}}} : $a into $b"
written("insert_strided_slice", "fewer_axes", UPDATE.format([1, 1, 1], [1, 1]), vector([[-1], [-2]]), CUBE, result="$b")
written("insert_strided_slice", "row", UPDATE.format([2], [1]), vector([8.0, 9.0]), ROW, result="$b")

for name, sizes, length, start in (("fixed", "2", 2, 2), ("scalable", "[2]", 4, 4)):
    written(
        "extract",
        f"{name}_part_of_scalable",
        "vector.scalable.extract %a[2] : $r from $a",
        LONG,
        result=f"vector<{sizes}xi32>",
        expect=[LONG.array[start : start + length]],
    )
    updated = LONG.array.copy()
    updated[start : start + length] = -1
    written(
        "insert",
        f"{name}_part_of_scalable",
        "vector.scalable.insert %a, %b[2] : $a into $b",
        vector(i32([-1] * length), sizes),
        LONG,
        result="$b",
        expect=[updated],
    )

SHUFFLE = "vector.shuffle %a, %b {} : $a, $b"
written("shuffle", "lanes", SHUFFLE.format([5, 0, 0, 3, 4]), ROW, vector([8.0, 9.0]), result="vector<5xf32>")
written(
    "shuffle", "rows", SHUFFLE.format([2, 0]), vector(ramp(i8, 2, 2)), vector(i8([[8, 9]])), result="vector<2x2xi8>"
)
written("shuffle", "rank_0", SHUFFLE.format([1, 0, 1]), vector(1), vector(2), result="vector<3xi32>")
for name, lane in (("beside_poison", 0), ("poison_lane", 1)):
    written(
        "shuffle",
        name,
        f"""
        %0 = vector.shuffle %a, %a [1, -1] : $a, $a
        %1 = vector.extract %0[{lane}] : i32 from $a
        %r = arith.divsi %b, %1 : i32
        """,
        vector([1, 2]),
        scalar(8),
        result="i32",
        undefined=lane == 1,
    )

INTERLEAVE = "vector.interleave %a, %b : $a -> $r"
written("interleave", "rows", INTERLEAVE, vector(ramp(i16, 2, 2)), vector(-ramp(i16, 2, 2)), result="vector<2x4xi16>")
written("interleave", "rank_0", INTERLEAVE, vector(1.0), vector(2.0), result="vector<2xf32>")
scalable("interleave", "scalable", INTERLEAVE, LONG, vector(-LONG.array, "[4]"), result="vector<[8]xi32>")
written(
    "deinterleave",
    "rows",
    "vector.deinterleave %a : $a -> vector<2x2xi8>",
    vector(ramp(i8, 2, 4)),
    result=["vector<2x2xi8>"] * 2,
)
scalable(
    "deinterleave", "scalable", "vector.deinterleave %a : $a -> vector<[2]xi32>", LONG, result=["vector<[2]xi32>"] * 2
)

written(
    "from_elements",
    "matrix",
    "vector.from_elements %a, %b, %b, %b : $r",
    scalar(1),
    scalar(2),
    result="vector<2x2xi32>",
)
written("from_elements", "rank_0", "vector.from_elements %a : $r", scalar(f64(1)), result="vector<f64>")
written("to_elements", "matrix", "vector.to_elements %a : $a", vector(ramp(f16, 2, 2)), result=["f16"] * 4)
written("to_elements", "rank_0", "vector.to_elements %a : $a", vector(5), result="i32")

for name, operand, result in (
    ("narrows", vector(f32([[1.5, -2], [0.1, np.inf]])), "2x8xi8"),
    ("widens", vector(i8([1, -2, 3, -4, 5, 6, 7, -8])), "2xi32"),
    ("to_halves", vector(i64([0x3C00C0004200BC00])), "4xf16"),
    ("from_bits", vector(i1([1, 0, 0, 1, 1, 0, 1, 1])), "1xi8"),
    ("to_bits", vector(i8([-102])), "8xi1"),
    ("nibbles", vector(i4([1, -2, -8, 7])), "2xi8"),
    ("rank_0", vector(f32(-1)), "i32"),
):
    written("bitcast", name, "vector.bitcast %a : $a to $r", operand, result=f"vector<{result}>", exact=True)
written(
    "bitcast",
    "poison_stays_in_its_lanes",
    """
    %0 = vector.shuffle %a, %a [0, 1, 1, -1] : $a, $a
    %1 = vector.bitcast %0 : vector<4xi16> to vector<2xi32>
    %r = vector.extract %1[0] : i32 from vector<2xi32>
    """,
    vector(i16([1, 2])),
    result="i32",
)
