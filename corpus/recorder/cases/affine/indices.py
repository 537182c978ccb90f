"""Arithmetic on indices."""

from recorder.upstream import index, written

for name, expression in [
    ("linear", "d0 * 3 - s0 + 7"),
    ("floordiv", "d0 floordiv 4"),
    ("ceildiv", "d0 ceildiv 4"),
    ("mod", "d0 mod 4"),
    ("by_symbol", "(d0 * s0 + 1) floordiv s0 - (d0 mod s0) * 2 + d0 ceildiv s0"),
]:
    APPLY = f"affine.apply affine_map<(d0)[s0] -> ({expression})>(%a)[%b]"
    for label, value in [("positive", 9), ("negative", -9), ("multiple", -12)]:
        written("apply", f"{name}_{label}", APPLY, index(value), index(5), result="index")
written("apply", "by_zero", APPLY, index(1), index(0), result="index", undefined=True)

for op in ("min", "max"):
    for label, value in [("small", -3), ("middle", 4), ("large", 20)]:
        body = f"affine.{op} affine_map<(d0)[s0] -> (d0, 5, s0 - d0)>(%a)[%b]"
        written(op, label, body, index(value), index(10), result="index")

THREE = ["index"] * 3
for name, basis, value, size in [
    ("outer_bound", "(4, %b, 5)", 58, 3),
    ("no_outer_bound", "(%b, 5)", 1000, 3),
    ("negative", "(%b, 5)", -17, 3),
]:
    DELINEARIZE = f"affine.delinearize_index %a into {basis} : $r"
    written("delinearize_index", name, DELINEARIZE, index(value), index(size), result=THREE)
written("delinearize_index", "zero_basis", DELINEARIZE, index(1), index(0), result=THREE, undefined=True)

for name, body, values in [
    ("outer_bound", "[%a, %b, %c] by (4, %d, 5)", (3, 2, 4, 3)),
    ("overlapping", "[%a, %b, %c] by (%d, 5)", (-3, 7, -1, 3)),
    ("disjoint", "disjoint [%a, %b, %c] by (%d, 5)", (-3, 2, 4, 3)),
]:
    LINEARIZE = f"affine.linearize_index {body} : index"
    written("linearize_index", name, LINEARIZE, *map(index, values), result="index")
written("linearize_index", "overflow", LINEARIZE, *map(index, (2**62, 0, 0, 3)), result="index", undefined=True)
written(
    "linearize_index",
    "not_disjoint",
    "%i = affine.linearize_index disjoint [%a, %a] by (2) : index\n%r = arith.divsi %a, %i : index",
    index(2),
    result="index",
    undefined=True,
)
