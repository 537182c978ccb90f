import numpy as np

from assay.ir.elements import bf16, c64, f16, f32, f64, i1, i8, i32
from recorder.cases.linalg._named import maps, named
from recorder.upstream import buffer, scalar, tensor
from recorder.values import ramp, uniform

SHAPES: dict[str, list[tuple[int, ...]]] = {
    "batch_matmul": [(2, 2, 3), (2, 3, 4), (2, 2, 4)],
    "batch_matvec": [(2, 2, 3), (2, 3), (2, 2)],
    "batch_mmt4d": [(2, 1, 2, 2, 3), (2, 2, 2, 1, 3), (2, 1, 2, 2, 1)],
    "batch_reduce_matmul": [(2, 2, 3), (2, 3, 4), (2, 4)],
    "batch_vecmat": [(2, 3), (2, 3, 4), (2, 4)],
    "dot": [(7,), (7,), ()],
    "matmul": [(2, 3), (3, 5), (2, 5)],
    "matvec": [(2, 3), (3,), (2,)],
    "mmt4d": [(2, 2, 2, 3), (1, 2, 4, 3), (2, 1, 2, 4)],
    "vecmat": [(3,), (3, 4), (4,)],
}
for op, shapes in SHAPES.items():
    named(op, "f32", *(uniform(f32, *shape) for shape in shapes))

named("matmul", "from_zero", uniform(f32, 7, 5), uniform(f32, 5, 9), f32(np.zeros((7, 9))))
named("matmul", "f64_buffers", *(buffer(uniform(f64, *shape), "?x?") for shape in SHAPES["matmul"]))
named("matmul", "f16_rounds_each_step", *(uniform(f16, *shape) for shape in SHAPES["matmul"]))
named("matmul", "bf16_to_f32", uniform(bf16, 2, 3), uniform(bf16, 3, 2), uniform(f32, 2, 2))
named("matmul", "i8_wraps", *(uniform(i8, *shape, low=-128, high=127) for shape in SHAPES["matmul"]))
named("matmul", "i1", i1([[1, 1], [0, 1]]), i1([[1, 0], [1, 0]]), i1([[0, 0], [0, 1]]))
named("matmul", "complex", ramp(c64, 2, 2), ramp(c64, 2, 2, start=3), ramp(c64, 2, 2))
named(
    "matmul",
    "special_values",
    f32([[np.inf, 1], [-0.0, -0.0]]),
    f32([[0, 1], [2, 3]]),
    f32([[1, 1], [-0.0, 0]]),
    signed_zeros=True,
)
named("matmul", "no_terms", f32(np.zeros((2, 0))), f32(np.zeros((0, 2))), ramp(f32, 2, 2))
named(
    "matmul", "unsigned", i8([[-1, 2]]), i8([[-2], [3]]), i32([[5]]), before="{cast = #linalg.type_fn<cast_unsigned>}"
)
named(
    "matmul",
    "transposed",
    uniform(f32, 3, 2),
    uniform(f32, 5, 3),
    uniform(f32, 2, 5),
    before=maps("m, n, k", "k, m", "n, k", "m, n"),
)
named(
    "matmul",
    "sizes_disagree",
    tensor(ramp(f32, 2, 3), "?x?"),
    tensor(ramp(f32, 4, 2), "?x?"),
    ramp(f32, 2, 2),
    undefined=True,
)
named("batch_matmul", "from_zero", uniform(i8, 2, 4, 3), uniform(i8, 2, 3, 5), i32(np.zeros((2, 4, 5))))
named(
    "contract",
    "two_sums_and_a_batch",
    uniform(f32, 2, 3, 2, 2),
    uniform(f32, 2, 2, 2, 3),
    uniform(f32, 3, 2, 3),
    before=maps("b, m, n, k, l", "k, m, b, l", "l, b, k, n", "n, b, m"),
)

ZERO_POINTS = scalar(i32(-3)), scalar(i32(17))
for op in ["matmul", "batch_matmul"]:
    lhs, rhs, result = SHAPES[op]
    factors = (uniform(i8, *shape, low=-128, high=127) for shape in (lhs, rhs))
    named(f"quantized_{op}", "i8", *factors, *ZERO_POINTS, uniform(i32, *result))
