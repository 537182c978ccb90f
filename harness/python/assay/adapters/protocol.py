"""A backend's side of the protocol, and the values that cross it."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO, TypeAlias

import numpy as np

from assay.errors import Refusal
from assay.ir.elements import Array, Element, element_of, string

Outcome: TypeAlias = Sequence[Array] | Exception
"""The results, or the error that the running program raised."""


class Death(Exception):
    """The engine crashed, in a process of its own."""


@dataclass(frozen=True)
class Printing:
    """The outcome of an engine that also tells what the program wrote to standard output."""

    outcome: Outcome
    printed: str


Runner: TypeAlias = Callable[[str, Sequence[Array]], Outcome | Printing]
Scripter: TypeAlias = Callable[[str, Sequence[Array]], str]

# A kernel may find only as it runs that it lacks a type or a layout.
_LACKS = re.compile(
    r"unsupported|unimplemented|not (currently |yet )?(support|implemented)|only supports?|has constraint on attr"
    r"|rank not in \[|only ranks up to|unhandled input dimensions"
    r"|only\b[^.]* support|type is \w+, requires",
    re.I,
)


def as_element(array: Array, element: Element) -> Array:
    """An input under the element type that the program declares, which a `.npy` file may not be able to name."""
    if element is string:
        return string(array)
    return array.view(element.dtype) if array.dtype.kind == "V" else element(array)


def _saved(array: Array) -> Array:
    element = element_of(array.dtype)
    if element is string:
        if any(item.endswith(b"\0") for item in array.flat):
            raise Refusal("a .npy file cannot hold a string that ends in a zero byte")
        return array.astype(bytes)
    if element.kind in ("signed", "unsigned") and element.limits.bits < 8:
        return array.astype(np.int8 if element.kind == "signed" else np.uint8)
    if element.kind == "float" and not issubclass(array.dtype.type, np.floating):
        return array.view(f"V{array.itemsize}")
    return array.view(element.storage.dtype)


def reply_to(request: dict[str, Any], run: Runner, script: Scripter) -> dict[str, Any]:
    try:
        text, inputs = Path(request["program"]).read_text(), [np.load(path) for path in request["inputs"]]
        if request.get("script"):
            return {"status": "ok", "outputs": [], "script": script(text, inputs)}
        outcome = run(text, inputs)
        printed = {"printed": outcome.printed} if isinstance(outcome, Printing) else {}
        outcome = outcome.outcome if isinstance(outcome, Printing) else outcome
        if isinstance(outcome, Exception):
            status = "unsupported" if _LACKS.search(str(outcome)) else "error"
            return {"status": status, "message": str(outcome).strip()}
        outputs = {f"{request['output_dir']}/output_{index}.npy": _saved(array) for index, array in enumerate(outcome)}
    except Refusal as error:
        return {"status": "unsupported", "message": str(error).strip()[:2000]}
    except Death as death:
        return {"status": "crash", "message": str(death).strip()[:2000]}
    for path, array in outputs.items():
        np.save(path, array)
    return {"status": "ok", "outputs": list(outputs), **printed}


def serve(version: str, run: Runner, requests: TextIO, replies: TextIO, script: Scripter = lambda *_: "") -> None:
    print(json.dumps({"protocol": 1, "version": version}), file=replies, flush=True)
    for line in requests:
        request = json.loads(line)
        reply = {"request_id": request.get("request_id"), **reply_to(request, run, script)}
        print(json.dumps(reply), file=replies, flush=True)
