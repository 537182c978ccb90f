"""Spells a named op whose last operand is its output."""

import string
from typing import Any

from recorder.upstream import Typed, written


def named(op: str, name: str, *operands: Any, before: str = "", after: str = "", **options: Any) -> None:
    """`before` and `after` stand around `ins(...) outs(...)`. The results are exact unless there is a tolerance."""
    *inputs, output = list(string.ascii_lowercase[: len(operands)])
    on_buffers = isinstance(operands[-1], Typed) and operands[-1].type.startswith("memref")
    ins = f"ins({', '.join('%' + each for each in inputs)} : {', '.join('$' + each for each in inputs)})"
    ending = after or ("" if on_buffers else f"-> ${output}")
    text = " ".join(filter(None, [f"linalg.{op}", before, ins, f"outs(%{output} : ${output})", ending]))
    options.setdefault("exact", "rtol" not in options)
    written(op, name, text, *operands, result=f"%{output}" if on_buffers else f"${output}", **options)


def maps(loops: str, *indices: str) -> str:
    """Such as `maps("i, j", "j, i", "i")`."""
    return f"indexing_maps = [{', '.join(f'affine_map<({loops}) -> ({each})>' for each in indices)}]"
