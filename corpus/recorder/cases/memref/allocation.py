"""The beginning and the end of a buffer's life."""

from assay.ir.elements import f32, i32
from recorder.upstream import buffer, index, scalar, written
from recorder.values import ramp

PAIR = buffer(f32([1.5, 2.5]))
FILLED = "%m = memref.{}() : $a\nmemref.copy %a, %m : $a to $a\n"
FIRST = "%i = arith.constant 0 : index\n%r = memref.load %m[%i] : $a"

SIZED = "%r = memref.alloc(%b) {alignment = 64} : $a\nmemref.copy %a, %r : $a to $a"
written("alloc", "dynamic", SIZED, buffer(ramp(i32, 3, 2), "?x2"), index(3), result="$a")
written("alloc", "negative", SIZED, buffer(ramp(i32, 3, 2), "?x2"), index(-1), result="$a", undefined=True)
for name, layout in [
    ("strided", "strided<[-1, 4], offset: 2>"),
    ("tiled", "affine_map<(i, j) -> (i floordiv 2, j, i mod 2)>"),
]:
    written(
        "alloc",
        name,
        f"""
        %m = memref.alloc() : memref<3x2xi32, {layout}>
        memref.copy %a, %m : $a to memref<3x2xi32, {layout}>
        memref.copy %m, %b : memref<3x2xi32, {layout}> to $b
        """,
        buffer(ramp(i32, 3, 2)),
        buffer(i32([[0, 0]] * 3)),
        result="%b",
        expect=[ramp(i32, 3, 2)],
    )
written(
    "alloc",
    "of_memrefs",
    """
    %cell = memref.alloc() : memref<memref<2xf32>>
    memref.store %a, %cell[] : memref<memref<2xf32>>
    %r = memref.load %cell[] : memref<memref<2xf32>>
    """,
    PAIR,
    result="$a",
)

written("alloca", "local", FILLED.format("alloca") + FIRST, PAIR, result="f32")
written("alloca", "returned", FILLED.format("alloca") + "return %m : $a", PAIR, result="$a", undefined=True)
SCOPE = "%m = memref.alloca_scope -> $a {{\n{}memref.alloca_scope.return %m : $a\n}}\n"
# MLIR lowers no scope that gives a memref.
written("alloca_scope", "heap", SCOPE.format(FILLED.format("alloc")) + FIRST, PAIR, result="f32", expect=[f32(1.5)])
written("alloca_scope", "stack", SCOPE.format(FILLED.format("alloca")) + FIRST, PAIR, result="f32", undefined=True)

FREE = "\nmemref.dealloc %m : $a\n"
written("dealloc", "after_use", FILLED.format("alloc") + FIRST + FREE, PAIR, result="f32")
for name, body in [
    ("before_use", FILLED.format("alloc") + FREE + FIRST),
    ("twice", FILLED.format("alloc") + FIRST + FREE + FREE),
    (
        "of_a_view",
        FILLED.format("alloc") + FIRST + "\n%v = memref.subview %m[0] [2] [1] : $a to $a" + FREE.replace("%m", "%v"),
    ),
    ("of_the_stack", FILLED.format("alloca") + FIRST + FREE),
]:
    written("dealloc", name, body, PAIR, result="f32", undefined=True)
written("dealloc", "returned", FILLED.format("alloc") + FREE + "return %m : $a", PAIR, result="$a", undefined=True)

MOVED = FILLED.format("alloc") + "%n = memref.realloc %m(%b) : $a to memref<?xf32>\n"
written("realloc", "grows", MOVED + "%r = memref.load %n[%c] : memref<?xf32>", PAIR, index(5), index(1), result="f32")
written("realloc", "shrinks", MOVED + "return %n : $r", PAIR, index(1), result="memref<?xf32>")
written("realloc", "old_is_gone", MOVED + FIRST, PAIR, index(5), result="f32", undefined=True)

TABLE = 'memref.global "private" {} @table : memref<2xi32> = dense<[3, 4]>'
GET = "%m = memref.get_global @table : memref<2xi32>\n"
UPDATE = GET + "memref.store %b, %m[%a] : memref<2xi32>\n%r = memref.get_global @table : memref<2xi32>"
LOOK_UP = GET + "%r = memref.load %m[%a] : memref<2xi32>"
written("get_global", "constant", LOOK_UP, index(1), result="i32", before=TABLE.format("constant"))
written("get_global", "written", UPDATE, index(1), scalar(9), result="memref<2xi32>", before=TABLE.format(""))
written(
    "get_global",
    "constant_written",
    UPDATE,
    index(1),
    scalar(9),
    result="memref<2xi32>",
    before=TABLE.format("constant"),
    undefined=True,
)
