"""Reductions, scans and products."""

import numpy as np

from assay.ir.elements import Array, Element, bf16, f16, f32, f64, i1, i8, i32, i64
from recorder.cases.vector._scalable import scalable
from recorder.upstream import scalar, spelled, vector, written
from recorder.values import ramp, uniform

INTEGER_KINDS = ("add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor")
FLOAT_KINDS = ("add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf")
KINDS = [(kind, i8) for kind in INTEGER_KINDS] + [(kind, f32) for kind in FLOAT_KINDS]


def lanes(t: Element, *shape: int) -> Array:
    return uniform(t, *shape, low=-100, high=100) if t == i8 else uniform(t, *shape)


def contraction(maps: str, iterators: str, kind: str = "add") -> str:
    """`maps` is such as `ik,kj,ij`, and `iterators` such as `ijK`, with capitals for those that reduce."""
    axes = ", ".join(iterators.lower())
    listed = ", ".join(f"affine_map<({axes}) -> ({', '.join(each)})>" for each in maps.split(","))
    types = ", ".join('"reduction"' if each.isupper() else '"parallel"' for each in iterators)
    return f"""vector.contract {{indexing_maps = [{listed}],
    iterator_types = [{types}], kind = #vector.kind<{kind}>}} %a, %b, %c : $a, $b into $c"""


def masked(text: str, mask: str) -> str:
    return f"vector.mask %{mask} {{ {text} }} : ${mask} -> $r"


for kind, t in KINDS:
    name = f"{kind}_{t}"
    row, start = vector(lanes(t, 5)), scalar(lanes(t))
    written("reduction", name, f"vector.reduction <{kind}>, %a : $a into $r", row, result=t.mlir)
    with_start = f"vector.reduction <{kind}>, %a, %b : $a into $b"
    written(
        "reduction", f"{name}_masked", masked(with_start, "c"), row, start, vector(i1([0, 1, 1, 0, 1])), result="$b"
    )
    written(
        "multi_reduction",
        name,
        f"vector.multi_reduction <{kind}>, %a, %b [0, 2] : $a to $b",
        vector(lanes(t, 2, 3, 2)),
        vector(lanes(t, 3)),
        result="$b",
    )
    written(
        "outerproduct",
        name,
        f"vector.outerproduct %a, %b, %c {{kind = #vector.kind<{kind}>}} : $a, $b",
        *(vector(lanes(t, *shape)) for shape in ((2,), (3,), (2, 3))),
        result="$c",
    )
    for inclusive, axis in (("true", 0), ("false", 1)):
        written(
            "scan",
            f"{name}_along_{axis}",
            f"vector.scan <{kind}>, %a, %b {{inclusive = {inclusive}, reduction_dim = {axis}}} : $a, $b",
            vector(lanes(t, 3, 3)),
            vector(lanes(t, 3)),
            result=["$a", "$b"],
        )

for kind in INTEGER_KINDS:
    reduction = f"vector.reduction <{kind}>, %a : $a into $r"
    written("reduction", f"{kind}_i1", reduction, vector(i1([1, 0, 1])), result="i1")
    written("reduction", f"{kind}_of_no_lane", masked(reduction, "b"), vector([5, 6]), vector(i1([0, 0])), result="i32")
for kind in FLOAT_KINDS[2:]:
    written(
        "reduction",
        f"{kind}_nan",
        f"vector.reduction <{kind}>, %a : $a into $r",
        vector([1, np.nan, -2.0]),
        result="f32",
    )
SUM = "vector.reduction <add>, %a : $a into $r"
written("reduction", "in_order", SUM, vector(f32([1e8, 1, -1e8, 1])), result="f32", exact=True)
written("reduction", "f16", SUM, vector(f16([2048, 1, 1])), result="f16", exact=True)
written("reduction", "index", SUM, vector(i64([2**40, 3]), element="index"), result="index")
written("reduction", "rank_0", SUM, vector(f64(2)), result="f64")
scalable("reduction", "scalable", SUM, vector(ramp(i32, 4), "[2]"), result="i32")
written(
    "reduction",
    "poison_that_is_off",
    "%0 = vector.shuffle %a, %a [0, -1, 1] : $a, $a\n%r = "
    + masked("vector.reduction <add>, %0 : vector<3xi32> into i32", "b"),
    vector([3, 4]),
    vector(i1([1, 0, 1])),
    result="i32",
    expect=[7],
)

MATRIX = vector(ramp(i32, 2, 3))
written(
    "multi_reduction",
    "to_a_scalar",
    "vector.multi_reduction <mul>, %a, %b [0, 1] : $a to $b",
    MATRIX,
    scalar(2),
    result="$b",
)
written(
    "multi_reduction",
    "no_axis",
    "vector.multi_reduction <add>, %a, %a [] : $a to $a",
    MATRIX,
    result="$a",
    expect=[2 * MATRIX.array],
)
written(
    "multi_reduction",
    "masked",
    masked("vector.multi_reduction <add>, %a, %b [1] : $a to $b", "c"),
    MATRIX,
    vector([10, 20]),
    vector(i1([[1, 0, 1], [0, 0, 0]])),
    result="$b",
)
written(
    "scan",
    "row",
    "vector.scan <add>, %a, %b {inclusive = false, reduction_dim = 0} : $a, $b",
    vector([1, 2, 3]),
    vector(10),
    result=["$a", "$b"],
)

# The lowering of vector.fma need not fuse, though the definition promises it. That of math.fma does.
FMA = "vector.fma %a, %b, %c : $a"
for t in (f16, bf16, f32, f64):
    step = float(t.limits.eps)
    terms = [vector(t(each)) for each in ([[1 + step], [2]], [[1 - step], [3]], [[-1], [0.5]])]
    fused = spelled(FMA.replace("vector", "math"), terms, "$a")
    written("fma", f"rounds_once_{t}", FMA, *terms, result="$a", exact=True, compiled_as=fused)
written(
    "outerproduct",
    "rounds_once",
    "vector.outerproduct %a, %b, %c : $a, $b",
    vector(f32([1 + 2**-23])),
    scalar(f32(1 - 2**-23)),
    vector(f32([-1])),
    result="$c",
    expect=[f32([-(2**-46)])],
    exact=True,
)

written(
    "outerproduct",
    "alone",
    "vector.outerproduct %a, %b : $a, $b",
    vector([1, 2]),
    vector([3, 4, 5]),
    result="vector<2x3xi32>",
)
written(
    "outerproduct",
    "by_a_scalar",
    "vector.outerproduct %a, %b, %a : $a, $b",
    vector([1.5, 2.0]),
    scalar(3.0),
    result="$a",
    exact=True,
)
written(
    "outerproduct",
    "masked",
    masked("vector.outerproduct %a, %a, %b : $a, $a", "c"),
    vector([2.0, 3.0]),
    vector(ramp(f32, 2, 2)),
    vector(i1([[1, 0], [0, 1]])),
    result="$b",
    exact=True,
)

for name, maps, iterators, shapes, t in (
    ("dot", "i,i,", "I", ((4,), (4,), None), f32),
    ("matmul", "ik,kj,ij", "ijK", ((2, 3), (3, 2), (2, 2)), f32),
    ("transposed", "ki,jk,ji", "Kij", ((3, 2), (4, 3), (4, 2)), i32),
    ("matvec_wraps", "ij,j,i", "iJ", ((2, 3), (3,), (2,)), i8),
    ("batch", "bik,bkj,bij", "bijK", ((2, 2, 3), (2, 3, 2), (2, 2, 2)), f64),
    ("two_reductions", "ikl,lk,i", "iKL", ((2, 3, 2), (2, 3), (2,)), i32),
    ("f16", "ik,kj,ij", "ijK", ((2, 2), (2, 2), (2, 2)), f16),
):
    values = [vector(lanes(t, *shape)) if shape else scalar(lanes(t)) for shape in shapes]
    written("contract", name, contraction(maps, iterators), *values, result="$c")

X, Y, START = i8([[100, -128], [7, 2]]), i8([[100, 3], [-128, -1]]), i32([[1, 2], [3, 4]])
written(
    "contract",
    "extends_signs",
    contraction("ik,kj,ij", "ijK"),
    *map(vector, (X, Y, START)),
    result="$c",
    expect=[i32(X) @ i32(Y) + START],
)
written(
    "contract",
    "extends_floats",
    contraction("i,i,", "I"),
    vector(f16([300, 1])),
    vector(f16([300, 0.25])),
    scalar(1.0),
    result="$c",
    expect=[f32(90001.25)],
    exact=True,
)
written(
    "contract",
    "greatest_product",
    contraction("i,i,", "I", "maxsi"),
    vector([2, -3, 1]),
    vector([4, -5, 9]),
    scalar(0),
    result="$c",
    expect=[15],
)
written(
    "contract",
    "masked",
    masked(contraction("ik,kj,ij", "ijK"), "d"),
    *(vector(uniform(i32, *shape)) for shape in ((2, 3), (3, 2), (2, 2))),
    vector(uniform(i1, 2, 2, 3)),
    result="$c",
)
