"""Cases with scalable vectors, which are recorded on the fixed ones that they are at the default vscale."""

import re
from typing import Any

from recorder.upstream import case, spelled

VSCALE = 2


def scalable(op: str, name: str, body: str, *operands: Any, result: str | list[str], **options: Any) -> None:
    def fixed(vector_type: re.Match[str]) -> str:
        return re.sub(r"\[(\d+)\]", lambda size: str(int(size[1]) * VSCALE), vector_type[0])

    text = spelled(body, operands, result)
    source = re.sub(r"vector<[^>]*>", fixed, text).replace("vector.vscale", f"arith.constant {VSCALE} : index")
    case(op, name, text, operands, compiled_as=source, **options)
