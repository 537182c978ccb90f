"""The values of types and attributes, from their printed form."""

import re
from typing import Any

import numpy as np

from assay.errors import Refusal
from assay.ir.elements import Array, Element, element_named, f64, i64, string
from assay.ir.signature import items_at

_TENSOR = re.compile(r"tensor<(?:(?P<unranked>\*x)|(?P<sizes>(?:[\d?]+x)*))(?P<element>.*)>")
_SCALAR = re.compile(r'"(?:\\.|[^"\\])*"|\([^)]*\)|[^][, ]+')
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")


def _sizes(text: str) -> list[int]:
    return [-1 if size == "?" else int(size) for size in text.split("x") if size]


def split_type(text: str) -> tuple[list[int] | None, str]:
    """A tensor type's shape, with -1 for an unknown size and None if it is unranked, and its element type."""
    if not (match := _TENSOR.fullmatch(text)):
        raise Refusal(f"{text} is not a tensor type")
    return None if match["unranked"] else _sizes(match["sizes"]), match["element"]


def element(spelling: str) -> Element:
    try:
        return element_named(spelling.removeprefix("s"))
    except StopIteration:
        raise Refusal(f"the element type {spelling} is not supported") from None


def _bytes(quoted: str) -> bytes:
    return _ESCAPE.sub(lambda m: bytes.fromhex(m[1].decode()) if len(m[1]) == 2 else m[1], quoted[1:-1].encode())


def _scalar(word: str, kind: Element) -> Any:
    if kind is string:
        return _bytes(word)
    if kind.kind == "complex":
        part = element(kind.mlir.removeprefix("complex<").removesuffix(">"))
        return complex(*(_scalar(each.strip(), part) for each in word[1:-1].split(",")))
    if kind.kind == "float" and word.startswith("0x"):
        return np.frombuffer(int(word, 16).to_bytes(kind.dtype.itemsize, "little"), kind.dtype)[0]
    return word == "true" if kind.kind == "bool" else float(word) if kind.kind == "float" else int(word)


def dense(text: str) -> Array:
    content, _, tensor_type = text.rpartition("> : tensor<")
    if not content.startswith("dense<"):
        raise Refusal(f"the constant {text[:40]}... is not dense")
    content = content.removeprefix("dense<")
    shape, spelling = split_type(f"tensor<{tensor_type}")
    kind = element(spelling)
    if kind is not string and content.startswith('"'):
        return np.frombuffer(bytes.fromhex(content[3:-1]), kind.dtype).reshape(shape or ())
    return np.resize(kind([_scalar(word, kind) for word in _SCALAR.findall(content)]), shape or ())


def symbol(text: str) -> str:
    """The function that `@f`, `"f"` or `#tf_type.func<@f, {}>` names."""
    match = re.search(r'"([^"]*)"|@([\w.$-]+)', text)
    if not match:
        raise Refusal(f"{text} names no function")
    return match[1] or match[2]


def value(text: str) -> Any:
    """A boolean, a number, bytes, a list, an array, a shape or an enum's case. Anything else stays text."""
    if text in ("true", "false"):
        return text == "true"
    if text.startswith('"'):
        return _bytes(text)
    if text.startswith("["):
        return [value(item) for item in items_at(text, 0)[0]]
    if text.startswith("dense<"):
        return dense(text)
    if match := re.fullmatch(r"array<(\w+):?(.*)>", text):
        return [_scalar(word, element(match[1])) for word in _SCALAR.findall(match[2])]
    if match := re.fullmatch(r"#tf_type\.shape<(.*)>", text):
        return None if match[1] == "*" else _sizes(match[1])
    if match := re.fullmatch(r"#\w+<\w+ (\w+)>", text):
        return match[1]
    if match := re.fullmatch(r"(-?\d[\w.+-]*)(?: : (\w+))?", text):
        return _scalar(match[1], element(match[2]) if match[2] else f64 if "." in match[1] else i64)
    return text
