"""The text around the tfr ops of a case."""

import textwrap
from collections.abc import Sequence

T = "!tfr.tensor"
LIST = "!tfr.tensor_list"
ATTR = "!tfr.attr"


def main(arguments: Sequence[str], body: str, results: Sequence[str], before: str = "") -> str:
    """A `@main` that casts its arguments to `%a`, `%b`, ..., runs `body`, and casts `%r0`, `%r1`, ... to `results`.

    A result whose type is no tensor is returned as it is.
    """
    lines = [f'%{"abcd"[i]} = "tfr.cast"(%arg{i}) : ({type_}) -> {T}' for i, type_ in enumerate(arguments)]
    lines += textwrap.dedent(body).strip().splitlines()
    returned = []
    for i, type_ in enumerate(results):
        if type_.startswith("tensor"):
            lines.append(f'%{i} = "tfr.cast"(%r{i}) : ({T}) -> {type_}')
        returned.append(f"%{i}" if type_.startswith("tensor") else f"%r{i}")
    lines.append(f"return {', '.join(returned)} : {', '.join(results)}")
    header = ", ".join(f"%arg{i}: {type_}" for i, type_ in enumerate(arguments))
    indented = textwrap.indent("\n".join(lines), "  ")
    return f"{textwrap.dedent(before)}\nfunc.func @main({header}) -> ({', '.join(results)}) {{\n{indented}\n}}"
