"""The ops that read and write tensors and memrefs."""

from typing import Any

from assay.ir.elements import bf16, f16, f32, i1, i8, i32, i64
from recorder.cases.vector._scalable import scalable
from recorder.upstream import buffer, index, scalar, tensor, vector, written
from recorder.values import ramp, uniform

MATRIX = ramp(i32, 3, 4)
CUBE = ramp(i32, 2, 3, 4)
ROW = ramp(i32, 6)


def transfers(
    name: str, base: Any, start: list[int], shape: tuple[int, ...], attributes: str = "", **options: Any
) -> None:
    """A read and a write, on a tensor and on a memref. `mask` is the op's own, and `outer` that of a vector.mask."""
    mask, outer = options.pop("mask", None), options.pop("outer", None)
    writes = options.pop("writes", True)
    masks = [vector(each) for each in (mask, outer) if each is not None]
    constants = "".join(f"%i{axis} = arith.constant {value} : index\n" for axis, value in enumerate(start))
    place = f"%a[{', '.join(f'%i{axis}' for axis in range(len(start)))}]"
    own = ", %c" if mask is not None else ""
    lanes = vector(-ramp(i32, *shape))
    for kind, make in (("tensor", tensor), ("memref", buffer)):
        operand = make(base, "x".join("?" * base.ndim))
        read = f"vector.transfer_read {place}, %b{own} {{{attributes}}} : $a, $r"
        write = f"vector.transfer_write %b, {place}{own} {{{attributes}}} : $b, $a"
        if outer is not None:
            read = f"vector.mask %c {{ {read} }} : $c -> $r"
            write = f"vector.mask %c {{ {write} }} : $c" + (" -> $a" if kind == "tensor" else "")
        label = f"{name}_{kind}"
        written(
            "transfer_read", label, f"{constants}%r = {read}", operand, scalar(-7), *masks, result=lanes.type, **options
        )
        if writes:
            body, result = (f"%r = {write}", "$a") if kind == "tensor" else (write, "%a")
            written("transfer_write", label, constants + body, operand, lanes, *masks, result=result, **options)


def permuted(axes: str, results: str) -> str:
    return f"permutation_map = affine_map<({', '.join(axes)}) -> ({', '.join(results)})>"


transfers("inside", MATRIX, [1, 1], (2, 2), "in_bounds = [true, true]")
transfers("past_the_ends", MATRIX, [2, 2], (2, 3))
transfers("starts_outside", ROW, [9], (2,))
transfers("column", MATRIX, [1, 2], (3,), permuted("ij", "i"))
transfers("rotated", CUBE, [0, 1, 1], (4, 2, 3), permuted("ijk", "kij"))
transfers(
    "broadcast", CUBE, [1, 1, 2], (3, 2, 2), permuted("ijk", "k0j") + ", in_bounds = [false, true, false]", writes=False
)
transfers("rank_0", i32(5), [], ())
transfers("masked", MATRIX, [1, 2], (2, 3), mask=i1([[1, 0, 1], [0, 1, 1]]))
transfers("masked_rotated", CUBE, [0, 0, 0], (4, 2, 3), permuted("ijk", "kij"), mask=uniform(i1, 2, 3, 4))
transfers(
    "masked_broadcast",
    MATRIX,
    [0, 1],
    (3, 2),
    permuted("ij", "j0") + ", in_bounds = [true, true]",
    mask=i1([1, 0, 1]),
    writes=False,
)
transfers("under_a_mask", MATRIX, [2, 2], (2, 3), "in_bounds = [true, true]", outer=i1([[1, 1, 0], [0, 0, 0]]))
transfers("false_promise", ROW, [4], (3,), "in_bounds = [true]", undefined=True)
transfers("row_outside", MATRIX, [3, 0], (2,), undefined=True)
transfers("before_the_start", ROW, [-1], (2,), undefined=True)

READ = "vector.transfer_read %a[%b, %b], %c : $a, $r"
written(
    "transfer_read",
    "strided",
    READ,
    buffer(ramp(f16, 2, 3), layout="strided<[1, 2], offset: 1>"),
    index(1),
    scalar(f16(0)),
    result="vector<3xf16>",
)
scalable("transfer_read", "scalable", READ, buffer(MATRIX), index(1), scalar(0), result="vector<2x[2]xi32>")
written(
    "transfer_read",
    "unused_padding",
    "%0 = vector.extract %c[-1] : i32 from $c\n%r = vector.transfer_read %a[%b], %0 : $a, $r",
    ROW,
    index(1),
    vector([0]),
    result="vector<2xi32>",
)
written(
    "transfer_write",
    "fills_an_empty_tensor",
    """
    %0 = tensor.empty() : $r
    %1 = vector.transfer_write %a, %0[%b] : $a, $r
    %r = vector.transfer_write %a, %1[%c] : $a, $r
    """,
    vector(bf16([1, 2])),
    index(0),
    index(2),
    result="tensor<3xbf16>",
)

# A memref of vectors, by way of a cast.
ROWS = "%0 = vector.type_cast %a : $a to memref<3xvector<4xi32>>\n"
written(
    "type_cast",
    "whole",
    "%0 = vector.type_cast %a : $a to memref<$r>\n%r = memref.load %0[] : memref<$r>",
    buffer(ramp(f32, 4)),
    result="vector<4xf32>",
)
written(
    "load",
    "of_vectors",
    ROWS + "%r = vector.load %0[%b] : memref<3xvector<4xi32>>, $r",
    buffer(MATRIX),
    index(1),
    result="vector<4xi32>",
)
written(
    "transfer_read",
    "of_vectors",
    ROWS + "%r = vector.transfer_read %0[%b], %c : memref<3xvector<4xi32>>, $r",
    buffer(MATRIX),
    index(2),
    vector([-1, -2, -3, -4]),
    result="vector<2x4xi32>",
    expect=[[[9, 10, 11, 12], [-1, -2, -3, -4]]],
)

written("load", "row", "vector.load %a[%b, %b] : $a, $r", buffer(MATRIX), index(1), result="vector<3xi32>")
written("load", "rank_0", "vector.load %a[%b, %b] : $a, $r", buffer(MATRIX), index(1), result="vector<i32>")
written(
    "load",
    "box",
    "vector.load %a[%b, %b] : $a, $r",
    buffer(MATRIX),
    index(1),
    result="vector<2x2xi32>",
    expect=[MATRIX[1:, 1:3]],
)
written(
    "load",
    "lanes_inside_are_defined",
    "%0 = vector.load %a[%b] : $a, vector<4xi32>\n%r = vector.extract %0[1] : i32 from vector<4xi32>",
    buffer(ROW),
    index(4),
    result="i32",
)
written(
    "load",
    "misaligned",
    "%0 = memref.alloc() : memref<8xi32>\n%r = vector.load %0[%a] {alignment = 16} : memref<8xi32>, $r",
    index(1),
    result="vector<4xi32>",
    undefined=True,
)
STORE = "vector.store %b, %a[%c, %c] : $a, $b"
written("store", "row", STORE, buffer(MATRIX), vector([-1, -2]), index(1), result="%a")
written(
    "store",
    "box",
    STORE,
    buffer(ramp(i8, 2, 3)),
    vector(i8([[-1], [-2]])),
    index(0),
    result="%a",
    expect=[i8([[-1, 2, 3], [-2, 5, 6]])],
)
written("store", "past_the_row", STORE, buffer(MATRIX), vector([-1, -2, -3]), index(2), result="%a", undefined=True)

LANES = vector([-1, -2, -3, -4])
for name, start, mask, is_undefined in (
    ("some", 1, [1, 0, 1, 1], False),
    ("off_outside", 4, [1, 1, 0, 0], False),
    ("on_outside", 4, [1, 1, 1, 0], True),
):
    operands = buffer(ROW, "?"), index(start), vector(i1(mask)), LANES
    for load, store in (("maskedload", "maskedstore"), ("expandload", "compressstore")):
        written(
            load,
            name,
            f"vector.{load} %a[%b], %c, %d : $a, $c, $d into $d",
            *operands,
            result="$d",
            undefined=is_undefined,
        )
        written(
            store, name, f"vector.{store} %a[%b], %c, %d : $a, $c, $d", *operands, result="%a", undefined=is_undefined
        )

GATHER = "vector.gather %a[%b, %b][%c], %d, %e : $a, $c, $d, $e into $e"
SCATTER = "vector.scatter %a[%b, %b][%c], %d, %e : $a, $c, $d, $e"
ALL = vector(i1([1, 1, 1, 1]))
for name, distances, lanes_on, is_undefined in (
    ("some", vector([2, 0, 99, -1]), vector(i1([1, 1, 0, 1])), False),
    ("into_the_next_row", vector(i64([6, 3, 0, 1]), element="index"), ALL, False),
    ("outside", vector([0, 1, 2, 7]), ALL, True),
):
    rest = index(1), distances, lanes_on, LANES
    written("gather", f"{name}_memref", GATHER, buffer(MATRIX), *rest, result="$e", undefined=is_undefined)
    written("gather", f"{name}_tensor", GATHER, MATRIX, *rest, result="$e", undefined=is_undefined)
    written("scatter", f"{name}_memref", SCATTER, buffer(MATRIX), *rest, result="%a", undefined=is_undefined)
    written("scatter", f"{name}_tensor", f"{SCATTER} -> $a", MATRIX, *rest, result="$a", undefined=is_undefined)
written(
    "scatter",
    "repeated",
    SCATTER,
    buffer(MATRIX),
    index(0),
    vector([0, 1, 0, 2]),
    ALL,
    LANES,
    result="%a",
    undefined=True,
)
written(
    "gather",
    "matrix",
    GATHER,
    buffer(ramp(f32, 2, 4)),
    index(0),
    vector(i8([[3, 0], [1, 1]])),
    vector(i1([[1, 0], [1, 1]])),
    vector(-ramp(f32, 2, 2)),
    result="$e",
)
written(
    "gather",
    "under_a_mask",
    f"%0 = vector.mask %f {{ {GATHER} }} : $f -> $e\n%r = arith.select %f, %0, %g : $f, $g",
    buffer(MATRIX),
    index(0),
    vector([3, 99, 1, 0]),
    ALL,
    LANES,
    vector(i1([1, 0, 1, 0])),
    vector([5, 6, 7, 8]),
    result="$e",
)
written(
    "gather",
    "keeps_its_own_mask",
    f"vector.mask %f {{ {GATHER} }} : $f -> $e",
    buffer(MATRIX),
    index(0),
    vector([3, 2, 1, 0]),
    vector(i1([1, 0, 1, 0])),
    LANES,
    ALL,
    result="$e",
    expect=[[4, -2, 2, -4]],
)
