"""Constants, data layout, gather and scatter."""

from assay.ir.elements import f32, i1, i8, i32
from recorder.cases.tosa._cases import const, of, op, shape
from recorder.upstream import tensor
from recorder.values import ramp

op("const", "i8", [], of(i8, 2), values="dense<[-1, 2]> : tensor<2xi8>")
op(
    "const",
    "quantized",
    [],
    of("!quant.uniform<i8:f32, 0.5>", 2),
    [i8([-1, 2])],
    values="dense<[-1, 2]> : tensor<2xi8>",
)
op("identity", "f32", [ramp(f32, 2)])

for t in (i1, i8, f32):
    op("concat", f"{t}", [ramp(t, 2, 1), ramp(t, 2, 2, start=4), ramp(t, 2, 1)], of(t, 2, 4), axis=1)
    op("pad", f"{t}", [ramp(t, 2, 2), shape(1, 0, 0, 2), const(t([1 if t == i1 else -7]))], of(t, 3, 4))
    op("reverse", f"{t}", [ramp(t, 2, 2, 2)], axis=1)
    op("slice", f"{t}", [ramp(t, 3, 4), shape(1, 1), shape(2, 2)], of(t, 2, 2))
    op("tile", f"{t}", [ramp(t, 2, 2), shape(2, 3)], of(t, 4, 6))
    op("transpose", f"{t}", [ramp(t, 2, 3, 4)], of(t, 4, 2, 3), perms="array<i32: 2, 0, 1>")
op("concat", "sizes_differ", [tensor(ramp(i8, 1, 2), "?x?"), tensor(ramp(i8, 1, 3), "?x?")], axis=0, error=True)
op("reshape", "matrix", [ramp(i32, 2, 3), shape(3, 2)], of(i32, 3, 2))
op("reshape", "to_scalar", [ramp(i32, 1, 1), shape()], of(i32))
op("reshape", "infers", [tensor(ramp(i32, 6), "?"), shape(-1, 2)], "tensor<?x2xi32>")
op("reshape", "does_not_divide", [tensor(ramp(i32, 5), "?"), shape(-1, 2)], "tensor<?x2xi32>", error=True)
op("slice", "to_the_end", [tensor(ramp(i32, 5), "?"), shape(2), shape(-1)])
op("slice", "past_the_end", [tensor(ramp(i32, 3), "?"), shape(2), shape(2)], of(i32, 2), error=True)

op("gather", "batches", [ramp(f32, 2, 3, 2), i32([[2, 2, 0, 1], [1, 0, 0, 2]])], of(f32, 2, 4, 2))
op("scatter", "batches", [ramp(i8, 2, 3, 2), i32([[2, 0], [1, 2]]), ramp(i8, 2, 2, 2, start=50)])
for name, index in (("negative", -1), ("past_the_end", 2)):
    op("gather", name, [ramp(i8, 2, 2, 1), i32([[index], [0]])], of(i8, 2, 1, 1), undefined=True)
    op("scatter", name, [ramp(i8, 1, 2, 1), i32([[index]]), ramp(i8, 1, 1, 1)], undefined=True)
op("scatter", "twice", [ramp(i8, 1, 2, 1), i32([[1, 1]]), ramp(i8, 1, 2, 1)], undefined=True)
