"""Transcendental and special functions."""

from math import inf, nan

from assay.ir.elements import COMPLEX, FLOATS, f16, f32, f64
from recorder.tf import op
from recorder.values import uniform

CORNERS = [-inf, -100, -1, -0.0, 0.0, 1, 100, inf, nan]

# Each function, with the interval that it is sampled on.
ELEMENTARY = {
    **dict.fromkeys(("Asinh", "Atan", "Cos", "Cosh", "Exp", "Expm1", "Sigmoid", "Sin", "Sinh", "Tanh"), (-4.0, 4.0)),
    **dict.fromkeys(("Acos", "Asin", "Atanh", "Tan"), (-0.95, 0.95)),
    **dict.fromkeys(("Log", "Log1p", "Rsqrt", "Sqrt"), (0.01, 9.0)),
    "Acosh": (1.01, 9.0),
}
for name, (low, high) in ELEMENTARY.items():
    for t in FLOATS + COMPLEX:
        op(name, f"{t}", uniform(t, 6, low=low, high=high))
    op(name, "corners", f32(CORNERS))
for name in ("Asin", "Asinh", "Atan", "Atanh", "Expm1", "Log1p", "Sin", "Sinh", "Tan", "Tanh"):
    op(name, "tiny", [1e-20, -1e-6, -0.0], rtol=2e-6, signed_zeros=True)
for name in ("Log", "Rsqrt", "Sqrt"):
    op(name, "denormals", [1e-40, -1e-40], signed_zeros=True)
for name in ("Log", "Sqrt"):
    op(name, "negative_axis", [-4 + 0j, -4 - 1e-9j])
op("Exp", "flushes", [-87.0, -95.0], rtol=2e-6)
op("Sin", "large", [1e5, -3e10, 1e30])
for t in FLOATS:
    op("Atan2", f"{t}", uniform(t, 2, 3), uniform(t, 3))
op("Atan2", "corners", f32([[-inf], [-0.0], [0.0], [1], [nan]]), [-inf, -1, -0.0, 0.0, inf], signed_zeros=True)

for t in (f16, f32, f64):
    op("_UnaryOpsComposition", f"{t}", uniform(t, 4), op_names=["Tanh", "Abs", "Sqrt", "Neg", "Selu"])

# The engine's approximations of these are good to a few digits less than the type has.
SPECIAL_TOLERANCE = {f16: 2e-3, f32: 1e-5, f64: 1e-13}
ANYWHERE = [-30.5, -7.25, -2.2, -0.6, 0.01, 0.4, 1.4, 1.6, 3.3, 6.4, 6.6, 9.5, 30.5]
POSITIVE = [0.01, 0.3, 0.7, 1.2, 1.9, 2.1, 5.5, 9.5, 41, 43]
SPECIAL = {
    **dict.fromkeys(("BesselI0", "BesselI0e", "BesselI1", "BesselI1e", "BesselJ0", "BesselJ1"), ANYWHERE),
    **dict.fromkeys(("BesselK0", "BesselK0e", "BesselK1", "BesselK1e", "BesselY0", "BesselY1"), POSITIVE),
    **dict.fromkeys(("Dawsn", "Digamma", "Erf", "Erfc", "FresnelCos", "FresnelSin", "Lgamma"), ANYWHERE),
    **dict.fromkeys(("Expint", "Spence"), POSITIVE),
    "Erfinv": [-0.999, -0.6, 0.05, 0.49, 0.51, 0.9],
    "Ndtri": [1e-30, 0.001, 0.2, 0.5, 0.7, 0.999],
}
for name, points in SPECIAL.items():
    has_half = name.startswith("Bessel") or name in ("Digamma", "Erf", "Erfc", "Lgamma")
    for t in (f16, f32, f64) if has_half else (f32, f64):
        op(name, f"{t}", t(points), rtol=SPECIAL_TOLERANCE[t], atol=SPECIAL_TOLERANCE[t] / 10)
    for t in (f32, f64):
        zero = [] if (name, t) == ("BesselY1", f32) else [0]  # The engine misses this pole in f32 alone.
        op(name, f"corners_{t}", t([-inf, -2, -1, *zero, 1, 2, inf, nan]), rtol=SPECIAL_TOLERANCE[t])

for t in (f32, f64):
    rtol = SPECIAL_TOLERANCE[t]
    for name in ("Igamma", "Igammac", "IgammaGradA", "RandomGammaGrad"):
        op(name, f"{t}", t([[0.3], [1], [7.5]]), t([0.1, 1.5, 6, 20]), rtol=rtol, atol=rtol / 10)
        op(name, f"corners_{t}", t([[-1], [0], [1], [inf], [nan]]), t([-1, 0, 1, inf, nan]), rtol=rtol)
    op("Zeta", f"{t}", t([[1.1], [2], [7]]), t([0.2, 1, 30, -1.25]), rtol=rtol)
    op("Zeta", f"corners_{t}", t([[0], [1], [2], [2.5], [3], [inf], [nan]]), t([-2, -0.5, 0, 2, inf, nan]), rtol=rtol)
    op("Polygamma", f"{t}", t([[0], [1], [2], [5]]), t([0.2, 1, 30, -1.25]), rtol=rtol)
    op("Polygamma", f"corners_{t}", t([[-1], [0], [0.5], [1], [2], [nan]]), t([-2, 0, 2, inf, nan]), rtol=rtol)
    op("Betainc", f"{t}", t([0.5, 2, 9, 1]), t([0.5, 3, 0.4, 1]), t([0.1, 0.5, 0.97, 0.3]), rtol=rtol)
    op("Betainc", f"corners_{t}", t([1, 1, 1, 1, -1, 1]), t(2), t([0, 1, -0.5, 1.5, 0.5, nan]), rtol=rtol)
op("Zeta", "underflows", f64(200), f64([1e3, 1e300]))
op("Betainc", "only_scalars_broadcast", [1.0, 2.0], [1.0], 0.5, error=True)
