"""Masks, and the lengths of scalable vectors."""

from assay.ir.elements import i1
from recorder.cases.vector._scalable import scalable
from recorder.upstream import index, vector, written

for name, sizes, shape in (("box", [1, 2], "2x3x"), ("none", [0], "3x"), ("rank_0", [1], "")):
    written("constant_mask", name, f"vector.constant_mask {sizes} : $r", result=f"vector<{shape}i1>")
written(
    "constant_mask",
    "scalable",
    "vector.constant_mask [1, 2] : $r",
    result="vector<2x[2]xi1>",
    expect=[i1([[1] * 4, [0] * 4])],
)

for name, bounds in (("box", (1, 2)), ("clamps", (9, 1)), ("negative", (2, -1))):
    written("create_mask", name, "vector.create_mask %a, %b : $r", *map(index, bounds), result="vector<2x3xi1>")
written("create_mask", "rank_0", "vector.create_mask %a : $r", index(2), result="vector<i1>")
scalable("create_mask", "scalable", "vector.create_mask %a : $r", index(3), result="vector<[2]xi1>")

written("step", "fixed", "vector.step : $r", result="vector<3xindex>")
scalable("step", "scalable", "vector.step : $r", result="vector<[2]xindex>")

scalable("vscale", "default", "vector.vscale", result="index")
scalable(
    "vscale",
    "constants_scale",
    """
    %0 = arith.constant dense<3> : vector<[2]xindex>
    %1 = vector.vscale
    %r = vector.reduction <add>, %0, %1 : vector<[2]xindex> into index
    """,
    result="index",
)

written(
    "mask",
    "empty",
    "vector.mask %a, %c { vector.yield %b : $b } : $a -> $b",
    vector(i1([1, 0])),
    vector([1, 2]),
    vector([8, 9]),
    result="$b",
    first="canonicalize",
)
