"""Matrix products, Einsum and Cross."""

import math

from assay.ir.elements import COMPLEX, FLOATS, bf16, c64, f16, f32, i8, i16, i32, i64, ui8
from recorder.cases.tf._kernels import whole
from recorder.tf import op
from recorder.values import uniform

for t in (*FLOATS, *COMPLEX, i32, i64):
    op("MatMul", f"plain_{t}", whole(t, 3, 4), whole(t, 4, 2), exact=True)
    op("BatchMatMulV2", f"broadcast_{t}", whole(t, 2, 1, 2, 3), whole(t, 2, 3, 1), exact=True)
    op("Einsum", f"batched_{t}", [whole(t, 2, 2, 3), whole(t, 2, 3, 2)], equation="bij,bjk->bki", exact=True)
for left in (False, True):
    for right in (False, True):
        name = f"{'nt'[left]}{'nt'[right]}"
        a, b = (3, 2) if left else (2, 3), (4, 3) if right else (3, 4)
        op("MatMul", name, whole(c64, *a), whole(c64, *b), transpose_a=left, transpose_b=right, exact=True)
        op("SparseMatMul", name, whole(f32, *a), whole(bf16, *b), transpose_a=left, transpose_b=right, exact=True)
        for version in ("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"):
            out = {"Tout": c64} if version.endswith("3") else {}
            op(version, name, whole(c64, 2, *a), whole(c64, 2, *b), adj_x=left, adj_y=right, **out, exact=True)

op("MatMul", "rounds", uniform(f32, 7, 9), uniform(f32, 9, 17), atol=1e-5)
op("MatMul", "f16_sums_in_f32", f16([[2048] + [1] * 6] * 2), f16([[1, 1]] * 7), exact=True)
op("MatMul", "wraps", i32([[2**30, 2**30]]), i32([[2], [1]]))
op("MatMul", "nan_times_zero", [[math.nan, 1.0], [math.inf, 1.0]], [[0.0], [1.0]])
op("MatMul", "empty_inner", whole(f32, 2, 0), whole(f32, 0, 3))
op("MatMul", "empty_rows", whole(f32, 0, 2), whole(f32, 2, 3))
op("MatMul", "gradient_hints", whole(f32, 1, 2), whole(f32, 2, 1), grad_a=True, grad_b=True, exact=True)
op("MatMul", "inner_sizes_differ", whole(f32, 2, 3), whole(f32, 2, 3), error=True)
op("MatMul", "vector", whole(f32, 3), whole(f32, 3, 1), error=True)
op("SparseMatMul", "hints", whole(f32, 2, 3), whole(f32, 3, 2), a_is_sparse=True, b_is_sparse=True, exact=True)
op("BatchMatMul", "does_not_broadcast", whole(f32, 2, 1, 1), whole(f32, 1, 1, 1), error=True)
op("BatchMatMulV2", "wraps_i16", i16([[300, 300]]), i16([[300], [1]]))
op("BatchMatMulV2", "empty_batch", whole(f32, 0, 2, 3), whole(f32, 3, 2))
op("BatchMatMulV2", "batches_differ", whole(f32, 2, 1, 1), whole(f32, 3, 1, 1), error=True)
op("BatchMatMulV2", "vector", whole(f32, 2), whole(f32, 2, 1), error=True)
op("BatchMatMulV3", "i8_to_i32", i8([[-128, 127]]), i8([[-128], [127]]), Tout=i32)
op("BatchMatMulV3", "mixed_signs", ui8([[255, 200]]), i8([[-128], [5]]), Tout=i32)
op("BatchMatMulV3", "bf16_by_i8", whole(bf16, 2, 2, 3), whole(i8, 3, 2), Tout=bf16, exact=True)

for steps in (["BiasAdd"], *(["BiasAdd", last] for last in ("Relu", "Relu6", "Elu", "LeakyRelu", "Tanh", "Sigmoid"))):
    operands = whole(f32, 3, 4), whole(f32, 3, 4), [uniform(f32, 3)]
    op("_FusedMatMul", "_".join(steps), *operands, transpose_b=True, fused_ops=steps, leakyrelu_alpha=0.3)
square = whole(f32, 2, 2)
op("_FusedMatMul", "no_bias", square, square, [], fused_ops=["BiasAdd"], error=True)

EQUATIONS = {
    "transpose": ("ijk->kij", [2, 3, 2]),
    "sum": ("ijk->j", [2, 3, 2]),
    "diagonal": ("iji->ij", [2, 3, 2]),
    "trace": ("ii->", [3, 3]),
    "inflate": ("ij->iji", [2, 3]),
    "ellipsis_alone": ("i...->...i", [2, 3, 2]),
    "dot": ("i,i->", [4], [4]),
    "outer": ("i,j->ji", [2], [3]),
    "scalar": (",ij->ij", [], [2, 2]),
    "elementwise": ("ij,ji->ij", [2, 3], [3, 2]),
    "two_contracted": ("abc,cbd->da", [2, 3, 2], [2, 3, 4]),
    "unused_labels": ("ab,cd->ac", [2, 3], [2, 2]),
    "repeats_everywhere": ("aab,bcc->aca", [2, 2, 3], [3, 2, 2]),
    "broadcast": ("...ij,...jk->...ik", [2, 1, 2, 3], [2, 3, 1]),
    "one_ellipsis": ("i...j,j->...i", [2, 2, 3], [3]),
    "empty_ellipsis": ("...i,i->", [3], [3]),
    "empty": ("ij,jk->ik", [2, 0], [0, 2]),
    "capitals": ("aA,Ab->ab", [2, 3], [3, 2]),
}
for name, (equation, *shapes) in EQUATIONS.items():
    op("Einsum", name, [whole(f32, *shape) for shape in shapes], equation=equation, exact=True)
op("Einsum", "labels_do_not_broadcast", [whole(f32, 1), whole(f32, 3)], equation="i,i->i", error=True)
op("Einsum", "output_lacks_ellipsis", [square], equation="...i->i", error=True)
op("Einsum", "too_few_labels", [square], equation="i->i", error=True)
op("Einsum", "no_arrow", [square], equation="ij", error=True)
op("Einsum", "too_few_operands", [square], equation="ij,jk->ik", error=True)
op("Einsum", "diagonal_of_oblong", [whole(f32, 2, 3)], equation="ii->i", error=True)

for t in (*FLOATS, i8, i32, i64, ui8):
    op("Cross", f"rows_{t}", whole(t, 2, 3), whole(t, 2, 3), exact=True)
op("Cross", "rounds", uniform(f32, 3), uniform(f32, 3), exact=True)
op("Cross", "two_elements", square, square, error=True)
op("Cross", "does_not_broadcast", whole(f32, 2, 3), whole(f32, 3), error=True)
