"""Where tensors and memrefs meet."""

from recorder.upstream import buffer, index, scalar, tensor, written

written(
    "alloc_tensor",
    "dynamic",
    "%t = bufferization.alloc_tensor(%a) : $r\n%i = arith.constant 0 : index\n%r = tensor.insert %b into %t[%i] : $r",
    index(1),
    scalar(7),
    result="tensor<?xi32>",
)
written("alloc_tensor", "copy", "bufferization.alloc_tensor() copy(%a) : $a", tensor([1, 2], "?"), result="$a")
written(
    "dealloc_tensor",
    "after_use",
    "%t = bufferization.alloc_tensor() copy(%a) : $a\n%r = tensor.extract %t[%b] : $a\n"
    "bufferization.dealloc_tensor %t : $a",
    [1, 2],
    index(1),
    result="i32",
)
written("clone", "dynamic", "bufferization.clone %a : $a to $a", buffer([1, 2], "?"), result="$a")
written(
    "to_tensor", "restrict", "bufferization.to_tensor %a restrict : $a to $r", buffer([1, 2]), result="tensor<2xi32>"
)
TO_BUFFER = "%m = bufferization.to_buffer %a read_only : $a to memref<2xi32>\n%r = memref.load %m[%b] : memref<2xi32>"
written("to_buffer", "read", TO_BUFFER, [1, 2], index(1), result="i32")
WRITTEN = TO_BUFFER + "\nmemref.store %r, %m[%b] : memref<2xi32>"
written("to_buffer", "read_only_is_written", WRITTEN, [1, 2], index(1), result="i32", undefined=True)

MATERIALIZE = "materialize_in_destination"
IN_TENSOR = "bufferization.materialize_in_destination %a in %b : ($a, $b) -> $b"
written(MATERIALIZE, "tensor", IN_TENSOR, [1, 2], [3, 4], result="$b")
written(MATERIALIZE, "other_size", IN_TENSOR, tensor([1], "?"), tensor([3, 4], "?"), result="$b", undefined=True)
IN_BUFFER = "bufferization.materialize_in_destination %a in writable %b : ($a, $b) -> ()"
written(MATERIALIZE, "memref", IN_BUFFER, [1, 2], buffer([3, 4]), result="%b")

DEALLOC = """
%m = memref.alloc() : memref<i32>
%n = memref.alloc() : memref<i32>
%other = memref.alloc() : memref<i32>
%x = arith.constant 3 : i32
memref.store %x, %m[] : memref<i32>
%owned:2 = bufferization.dealloc (%m, %n, %m : memref<i32>, memref<i32>, memref<i32>) if (%a, %b, %a)
    retain (%n, %other : memref<i32>, memref<i32>)
{}
return %owned#0, %owned#1 : i1, i1
"""
LOWER = "bufferization-lower-deallocations"
LOAD = "%y = memref.load %m[] : memref<i32>"
FLAGS = ["i1", "i1"]
written("dealloc", "retained", DEALLOC.format(""), scalar(True), scalar(True), result=FLAGS, first=LOWER)
written("dealloc", "not_owned", DEALLOC.format(LOAD), scalar(False), scalar(False), result=FLAGS, first=LOWER)
written("dealloc", "then_used", DEALLOC.format(LOAD), scalar(True), scalar(False), result=FLAGS, undefined=True)
