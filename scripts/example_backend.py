#!/usr/bin/env python3
"""A whole backend, to start yours from: it runs a few elementwise StableHLO ops with NumPy.

Try it with `assay check corpus/stablehlo --backend 'python3 scripts/example_backend.py'`.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

OPS = {"stablehlo.add": np.add, "stablehlo.subtract": np.subtract, "stablehlo.multiply": np.multiply}


def run(program: str, inputs: list[Any]) -> list[Any]:
    """Put your compiler and runtime here. The program is in generic form, and its entry is @main."""
    if any(array.dtype.kind not in "iuf" for array in inputs) or re.search(r"[<x](u?i[24]|!quant)\b", program):
        raise NotImplementedError("only NumPy's own integers and floats")
    values = {f"%arg{index}": array for index, array in enumerate(inputs)}
    for result, op, names in re.findall(r'(?:(%\w+)\S* = )?"([\w.]+)"\(([^)]*)\)', program):
        if op not in (*OPS, "builtin.module", "func.func", "func.return"):
            raise NotImplementedError(op)
        operands = [values[name] for name in re.findall(r"%\w+", names)]
        if op == "func.return":
            return operands
        if op in OPS:
            values[result] = OPS[op](*operands)
    raise ValueError("@main does not return")


def reply_to(request: dict[str, Any]) -> dict[str, Any]:
    try:
        outputs = run(Path(request["program"]).read_text(), [np.load(path) for path in request["inputs"]])
    except NotImplementedError as refusal:
        return {"status": "unsupported", "message": str(refusal)}
    except ValueError as error:
        return {"status": "error", "message": str(error)}
    paths = [f"{request['output_dir']}/output_{index}.npy" for index in range(len(outputs))]
    for path, array in zip(paths, outputs, strict=True):
        np.save(path, array)
    return {"status": "ok", "outputs": paths}


print(json.dumps({"protocol": 1, "version": f"numpy {np.__version__}"}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"request_id": request["request_id"], **reply_to(request)}), flush=True)
