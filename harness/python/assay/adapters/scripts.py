"""The parts of a Python script that runs a program on an engine without this package."""

import base64
import textwrap

import numpy as np

from assay.ir.elements import Array


def array(value: Array) -> str:
    """An expression that needs `inf`, `nan`, and `ml_dtypes`, whose import lets NumPy name the small floats."""
    if value.dtype.kind == "O":
        return f"np.array({value.tolist()!r}, object)"
    if value.dtype.kind == "c":
        parts = np.stack([value.real, value.imag], -1)
        return f"{array(parts)}.view({value.dtype.name!r}).reshape({value.shape})"
    numbers = value.astype(float) if value.dtype.kind == "V" else value
    return f"np.array({numbers.ravel().tolist()!r}, {value.dtype.name!r}).reshape({value.shape})"


def text(value: str) -> str:
    """A literal that keeps its lines."""
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return f"'''\\\n{escaped}'''"


def data(value: bytes) -> str:
    return f"base64.b64decode({text(textwrap.fill(base64.b64encode(value).decode(), 100))})"


def script(imports: str, body: str) -> str:
    """`body` sets `results`."""
    head = "import ml_dtypes\nimport numpy as np\nfrom numpy import inf, nan"
    return f"{head}\n{imports}\n\n{body}\nfor result in results:\n    print(repr(np.asarray(result)))\n"
