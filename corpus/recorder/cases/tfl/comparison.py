from assay.ir.elements import f32, i1, i8, i16, i32, i64, string, ui8
from recorder.cases.tfl._quantized import SPECIAL, STORAGES, anything, drawn, like
from recorder.tfl import op, quantized
from recorder.values import extremes, ramp

for name in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"):
    op(name, "special", SPECIAL[:, None], SPECIAL[[0, 5, 7, 12]], result=i1)
    for t in (i32, i64):
        op(name, f"{t}", extremes(t)[:, None], extremes(t), result=i1)
    for t in (i8, ui8):
        op(name, f"quantized_{t}", drawn(t, 16, 1), drawn(t, 16, width=5), result=i1)
    op(
        name,
        "near_values_tie",
        quantized(i8(range(-8, 8))[:, None], 0.001),
        quantized(i8(range(-8, 8)), 0.0013, 1),
        result=i1,
    )
for name in ("equal", "less", "greater_equal"):
    op(name, "quantized_i16", x := drawn(i16, 8, 1), quantized(x.array.T, 0.001), result=i1)
for name in ("equal", "not_equal"):
    op(name, "strings", string(["a", "", "ab"]), string([["a"], [""]]), result=i1)
    op(name, "booleans", [[True], [False]], [True, False])

op("logical_and", "table", [[True], [False]], [True, False])
op("logical_or", "table", [[True], [False]], [True, False])
op("logical_not", "table", [True, False])

for name in ("select", "select_v2"):
    for t in (f32, i32, i64, i1):
        op(name, f"elements_{t}", ramp(i1, 2, 3), ramp(t, 2, 3), ramp(t, 2, 3, start=8), result=t)
    for t in STORAGES:
        x = drawn(t, 4)
        op(name, f"quantized_{t}", ramp(i1, 4), x, like(x, anything(t, 4)), result=x)
    op(name, "scalar_condition", False, ramp(f32, 2, 2), ramp(f32, 2, 2, start=8), result=f32)
    op(name, "vector_condition", [True, False], ramp(f32, 2, 2), ramp(f32, 2, 2, start=8), result=f32)
op("select_v2", "broadcasts_all", ramp(i1, 2, 1, 1), ramp(f32, 3, 1), ramp(f32, 2, start=8), result=f32)
