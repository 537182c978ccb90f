"""Loops whose iterations may run at once."""

from assay.ir.elements import f32, i32
from recorder.upstream import buffer, index, written
from recorder.values import ramp

ROWS = buffer(ramp(i32, 3, 4))
CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5))
GRID = (
    CONSTANTS
    + """
scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %c4) step (%c1, %b) {{
  %x = memref.load %a[{}] : $a
  %y = arith.muli %x, %x : i32
  memref.store %y, %a[{}] : $a
}}
"""
)
written("parallel", "in_place", GRID.format("%i, %j", "%i, %j"), ROWS, index(2), result="%a")
written("parallel", "shared_read", GRID.format("%c0, %c0", "%i, %j"), ROWS, index(1), result="%a")
for name, read, write, step in [
    ("two_writes", "%i, %j", "%i, %c0", 1),
    ("read_after_write", "%c0, %j", "%i, %j", 1),
    ("write_after_read", "%c2, %j", "%i, %j", 1),
    ("zero_step", "%i, %j", "%i, %j", 0),
]:
    written("parallel", name, GRID.format(read, write), ROWS, index(step), result="%a", undefined=True)

NESTED = (
    CONSTANTS
    + """
{outside}
scf.parallel (%i) = (%c0) to (%c3) step (%c1) {{
  {inside}
  scf.parallel (%j) = (%c0) to (%c4) step (%c1) {{
    %x = memref.load %a[%i, %j] : $a
    memref.store %x, %row[%j] : memref<4xi32>
  }}
  scf.parallel (%j) = (%c0) to (%c4) step (%c1) {{
    %k = arith.subi %c3, %j : index
    %x = memref.load %row[%k] : memref<4xi32>
    memref.store %x, %a[%i, %j] : $a
  }}
}}
"""
)
ROW = "%row = memref.alloc() : memref<4xi32>"
written("parallel", "private_scratch", NESTED.format(outside="", inside=ROW), ROWS, result="%a")
written("parallel", "shared_scratch", NESTED.format(outside=ROW, inside=""), ROWS, result="%a", undefined=True)

for name, count in [("two_results", 4), ("no_iterations", 0)]:
    written(
        "reduce",
        name,
        CONSTANTS
        + """
        %half = arith.constant 0.5 : f32
        %r:2 = scf.parallel (%i) = (%c0) to (%b) step (%c1) init (%half, %c2) -> (f32, index) {
          %x = memref.load %a[%i] : $a
          scf.reduce(%x, %i : f32, index) {
          ^bb0(%p: f32, %q: f32):
            %sum = arith.addf %p, %q : f32
            scf.reduce.return %sum : f32
          }, {
          ^bb0(%p: index, %q: index):
            %most = arith.maxsi %p, %q : index
            scf.reduce.return %most : index
          }
        }
        """,
        buffer(ramp(f32, 4)),
        index(count),
        result=["f32", "index"],
    )

TILES = """
%r:2 = scf.forall (%i, %j) = (0, %c) to (3, 4) step (1, 2) shared_outs(%u = %a, %v = %b) -> ($a, $b) {
  %tile = tensor.extract_slice %u[%i, %j] [1, 2] [1, 1] : $a to tensor<2xi32>
  %twice = arith.addi %tile, %tile : tensor<2xi32>
  scf.forall.in_parallel {
    tensor.parallel_insert_slice %twice into %v[%j, %i] [2, 1] [1, 1] : tensor<2xi32> into $b
    tensor.parallel_insert_slice %twice into %u[%i, %j] [1, 2] [1, 1] : tensor<2xi32> into $a
  }
}
"""
GIVEN = (ramp(i32, 3, 4), ramp(i32, 4, 3, start=50))
written("forall", "transposed_tiles", TILES, *GIVEN, index(0), result=["$a", "$b"])
written("forall", "some_tiles", TILES, *GIVEN, index(2), result=["$a", "$b"])
written("forall", "past_the_end", TILES, *GIVEN, index(1), result=["$a", "$b"], undefined=True)
THREADS = "scf.forall (%i) in (3) {{\n%x = arith.index_cast %i : index to i32\nmemref.store %x, %a[{}] : $a\n}}"
written("forall", "buffer", THREADS.format("%i"), buffer([7, 7, 7]), result="%a")
written("forall", "race", THREADS.format("%b"), buffer([7, 7, 7]), index(1), result="%a", undefined=True)
