"""Chooses how closely a case's floats must match."""

from collections.abc import Sequence

import numpy as np

from assay.ir.elements import Array, bf16, c64, c128, element_of, f16, f32, f64
from recorder.case import Checks

# Engines round their approximations and order their sums in their own ways. Floats narrower than these match exactly.
_RTOL_AND_ATOL = {
    bf16: (1.6e-2, 2e-3),
    f16: (2e-3, 2e-4),
    f32: (2e-6, 2e-7),
    c64: (2e-6, 2e-7),
    f64: (1e-14, 1e-15),
    c128: (1e-14, 1e-15),
}


def _is_moved(result: Array, inputs: Sequence[Array]) -> bool:
    """Whether each finite element is zero or a copy of an input's, so that nothing was rounded."""
    sources = [array.astype(np.complex128).ravel() for array in inputs if array.dtype == result.dtype]
    numbers = result.astype(np.complex128)
    return bool(np.isin(numbers[np.isfinite(numbers)], np.concatenate([[0], *sources])).all())


def tolerances(inputs: Sequence[Array], results: Sequence[Array], checks: Checks) -> tuple[float, float]:
    """The definition's own `rtol` and `atol`, or else those of the narrowest float result that was computed."""
    if checks.get("exact") or "rtol" in checks or "atol" in checks:
        return checks.get("rtol", 0), checks.get("atol", 0)
    floats = (result for result in results if element_of(result.dtype) in _RTOL_AND_ATOL)
    computed = (element_of(result.dtype) for result in floats if not _is_moved(result, inputs))
    return max((_RTOL_AND_ATOL[element] for element in computed), default=(0, 0))
