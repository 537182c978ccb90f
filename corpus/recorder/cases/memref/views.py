"""Views of buffers, and what can be asked of them."""

from typing import Any

from assay.ir.elements import f32, i8, i32, i64
from recorder.upstream import buffer, index, written
from recorder.values import ramp

ROWS = ramp(i32, 4, 6)
OPEN = "strided<[?, ?], offset: ?>"


def copied(op: str, name: str, body: str, view: str, plain: str, *operands: Any, **options: Any) -> None:
    """Returns a copy of `%v`, which `body` defines with the type `view`."""
    body = f"{body}\n%r = memref.alloc() : {plain}\nmemref.copy %v, %r : {view} to {plain}"
    written(op, name, body.replace("$v", view), *operands, result=plain, **options)


def subview(name: str, box: str, view: str, plain: str, *operands: Any, **options: Any) -> None:
    copied("subview", name, f"%v = memref.subview %a{box} : $a to $v", view, plain, buffer(ROWS), *operands, **options)


subview("strided", "[1, 1] [2, 3] [2, 2]", "memref<2x3xi32, strided<[12, 2], offset: 7>>", "memref<2x3xi32>")
subview("row", "[2, 0] [1, 6] [1, 1]", "memref<6xi32, strided<[1], offset: 12>>", "memref<6xi32>")
subview("column", "[0, 3] [4, 1] [1, 1]", "memref<4xi32, strided<[6], offset: 3>>", "memref<4xi32>")
subview("scalar", "[3, 5] [1, 1] [1, 1]", "memref<i32, strided<[], offset: 23>>", "memref<i32>")
DYNAMIC = ("[%b, 1] [2, 2] [%c, 1]", "memref<2x2xi32, strided<[?, 1], offset: ?>>", "memref<2x2xi32>")
subview("dynamic", *DYNAMIC, index(1), index(2))
subview("backwards", *DYNAMIC, index(3), index(-2))
subview("past_the_end", *DYNAMIC, index(3), index(1), undefined=True)
subview("before_the_start", *DYNAMIC, index(-1), index(1), undefined=True)
written(
    "subview",
    "writes_through_two",
    """
    %u = memref.subview %a[1, 1] [3, 4] [1, 1] : $a to memref<3x4xi32, strided<[6, 1], offset: 7>>
    %v = memref.subview %u[1, 0] [2, 2] [1, 3]
        : memref<3x4xi32, strided<[6, 1], offset: 7>> to memref<2x2xi32, strided<[6, 3], offset: 13>>
    memref.copy %b, %v : $b to memref<2x2xi32, strided<[6, 3], offset: 13>>
    """,
    buffer(ROWS),
    buffer(i32([[-1, -2], [-3, -4]])),
    result="%a",
)


def reinterpret(name: str, offset: int, **options: Any) -> None:
    body = """
    %u = memref.subview %a[1, 1] [2, 2] [1, 1] : $a to memref<2x2xi32, strided<[6, 1], offset: 7>>
    %v = memref.reinterpret_cast %u to offset: [%b], sizes: [3, 2], strides: [0, 5]
        : memref<2x2xi32, strided<[6, 1], offset: 7>> to $v"""
    view = "memref<3x2xi32, strided<[0, 5], offset: ?>>"
    copied("reinterpret_cast", name, body, view, "memref<3x2xi32>", buffer(ROWS), index(offset), **options)


reinterpret("from_the_base", 2)
reinterpret("past_the_allocation", 19, undefined=True)

copied(
    "transpose",
    "three_axes",
    "%v = memref.transpose %a (i, j, k) -> (k, i, j) : $a to $v",
    "memref<4x2x3xi32, strided<[1, 12, 4]>>",
    "memref<4x2x3xi32>",
    buffer(ramp(i32, 2, 3, 4)),
)

COLLAPSE = "memref.collapse_shape %a [[0, 1], [2]] : $a into $r"
written("collapse_shape", "static", COLLAPSE, buffer(ramp(f32, 2, 3, 2)), result="memref<6x2xf32>")
written("collapse_shape", "dynamic", COLLAPSE, buffer(ramp(f32, 2, 3, 2), "?x3x?"), result="memref<?x?xf32>")
written("collapse_shape", "scalar", "memref.collapse_shape %a [] : $a into $r", buffer([[5]]), result="memref<i32>")
for name, rows in [("one_row", 1), ("with_gaps", 2)]:
    written(
        "collapse_shape",
        name,
        """
        %u = memref.subview %a[1, 0] [%b, %c] [1, 1] : $a to memref<?x?xi32, strided<[6, 1], offset: 6>>
        %v = memref.collapse_shape %u [[0, 1]]
            : memref<?x?xi32, strided<[6, 1], offset: 6>> into memref<?xi32, strided<[?], offset: 6>>
        %r = memref.load %v[%b] : memref<?xi32, strided<[?], offset: 6>>
        """,
        buffer(ROWS),
        index(rows),
        index(3),
        result="i32",
        undefined=rows > 1,
    )

EXPAND = "memref.expand_shape %a [[0, 1], [2]] output_shape [%b, 2, 6] : $a into $r"
written("expand_shape", "dynamic", EXPAND, buffer(ROWS, "?x6"), index(2), result="memref<?x2x6xi32>")
written("expand_shape", "too_many", EXPAND, buffer(ROWS, "?x6"), index(3), result="memref<?x2x6xi32>", undefined=True)
copied(
    "expand_shape",
    "column",
    """
    %u = memref.subview %a[0, 1] [4, 1] [1, 1] : $a to memref<4xi32, strided<[6], offset: 1>>
    %v = memref.expand_shape %u [[0, 1]] output_shape [2, 2] : memref<4xi32, strided<[6], offset: 1>> into $v""",
    "memref<2x2xi32, strided<[12, 6], offset: 1>>",
    "memref<2x2xi32>",
    buffer(ROWS),
)

RESHAPE = "memref.reshape %a(%b) : ($a, $b) -> $r"
written("reshape", "dynamic", RESHAPE, buffer(ROWS), buffer(i32([3, 8])), result="memref<?x?xi32>")
written("reshape", "too_few", RESHAPE, buffer(ROWS), buffer(i32([3, 7])), result="memref<?x?xi32>", undefined=True)

CAST = "memref.cast %a : $a to $r"
written("cast", "to_static", CAST, buffer(ROWS, "?x?"), result="memref<4x6xi32>")
written("cast", "wrong_size", CAST, buffer(ROWS, "?x?"), result="memref<6x4xi32>", undefined=True)
written(
    "cast",
    "through_unranked",
    "%u = memref.cast %a : $a to memref<*xi32>\n%r = memref.cast %u : memref<*xi32> to $r",
    buffer(ROWS),
    result="memref<?x6xi32>",
)
written(
    "cast",
    "wrong_offset",
    """
    %u = memref.subview %a[%b, 0] [2, 6] [1, 1] : $a to memref<2x6xi32, strided<[6, 1], offset: ?>>
    %r = memref.cast %u : memref<2x6xi32, strided<[6, 1], offset: ?>> to $r
    """,
    buffer(ROWS),
    index(1),
    result="memref<2x6xi32>",
    undefined=True,
)
written(
    "memory_space_cast",
    "and_back",
    "%u = memref.memory_space_cast %a : $a to memref<2xi32, 1>\n"
    "%r = memref.memory_space_cast %u : memref<2xi32, 1> to $r",
    buffer([1, 2]),
    result="$a",
)

VIEW = "%v = memref.view %a[%b][%c] : $a to memref<?xi32>\n%i = arith.constant 1 : index\n"
BYTES = buffer(ramp(i8, 16))
LOAD = VIEW + "%r = memref.load %v[%i] : memref<?xi32>"
written("view", "reads_bytes", LOAD, BYTES, index(4), index(2), result="i32")
written("view", "past_the_end", LOAD, BYTES, index(12), index(2), result="i32", undefined=True)
STORE = VIEW + "%x = arith.constant -2 : i32\nmemref.store %x, %v[%i] : memref<?xi32>"
written("view", "writes_bytes", STORE, BYTES, index(8), index(2), result="%a")

ALIGNED = "%v = memref.assume_alignment %a, 4 : $a\n%r = memref.load %v[%b] : $a"
written("assume_alignment", "holds", ALIGNED, buffer([1, 2]), index(1), result="i32")
written(
    "assume_alignment",
    "broken",
    """
    %u = memref.subview %a[1] [1] [1] : $a to memref<1xi32, strided<[1], offset: 1>>
    %v = memref.assume_alignment %u, 8 : memref<1xi32, strided<[1], offset: 1>>
    %r = memref.load %v[%b] : memref<1xi32, strided<[1], offset: 1>>
    """,
    buffer([1, 2]),
    index(0),
    result="i32",
    undefined=True,
)
DISTINCT = "%u, %v = memref.distinct_objects %a, {} : $a, $a\nmemref.copy %u, %v : $a to $a"
written("distinct_objects", "two", DISTINCT.format("%b"), buffer([1, 2]), buffer([3, 4]), result="%b")
written("distinct_objects", "one", DISTINCT.format("%a"), buffer([1, 2]), result="%a", undefined=True)

written("dim", "dynamic", "memref.dim %a, %b : $a", buffer(ROWS, "?x?"), index(1), result="index")
written("dim", "no_axis", "memref.dim %a, %b : $a", buffer(ROWS, "?x?"), index(2), result="index", undefined=True)
written(
    "rank",
    "unranked",
    "%u = memref.cast %a : $a to memref<*xi32>\n%r = memref.rank %u : memref<*xi32>",
    buffer(ROWS),
    result="index",
)
written(
    "extract_strided_metadata",
    "subview",
    f"""
    %v = memref.subview %a[%b, 1] [%c, %c] [%b, %c] : $a to memref<?x?xi32, {OPEN}>
    %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %v
        : memref<?x?xi32, {OPEN}> -> memref<i32>, index, index, index, index, index
    %first = memref.load %base[] : memref<i32>
    return %first, %offset, %sizes#1, %strides#0, %strides#1 : $r
    """,
    buffer(ROWS),
    index(1),
    index(2),
    result=["i32", "index", "index", "index", "index"],
)
written(
    "extract_strided_metadata",
    "symbols_of_an_allocation",
    f"""
    %v = memref.alloc()[%a, %b, %c] : memref<2x2xi32, {OPEN}>
    %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %v
        : memref<2x2xi32, {OPEN}> -> memref<i32>, index, index, index, index, index
    return %offset, %strides#0, %strides#1 : $r
    """,
    index(5),
    index(7),
    index(2),
    result=["index"] * 3,
    expect=[i64(5), i64(7), i64(2)],
)
written(
    "extract_aligned_pointer_as_index",
    "tells_allocations_apart",
    """
    %v = memref.subview %a[1] [1] [1] : $a to memref<1xi32, strided<[1], offset: 1>>
    %p = memref.extract_aligned_pointer_as_index %a : $a -> index
    %q = memref.extract_aligned_pointer_as_index %v : memref<1xi32, strided<[1], offset: 1>> -> index
    %s = memref.extract_aligned_pointer_as_index %b : $b -> index
    %same = arith.cmpi eq, %p, %q : index
    %other = arith.cmpi eq, %p, %s : index
    return %same, %other : $r
    """,
    buffer([1, 2]),
    buffer([1, 2]),
    result=["i1", "i1"],
)
