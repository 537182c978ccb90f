"""How arrays reach compiled code and come back. Every value crosses as a memref, so only one C convention is needed."""

import ctypes
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from assay.errors import Refusal
from assay.ir.elements import Array, element_named
from assay.ir.signature import Entry, items_at

_SHAPED = re.compile(r"(tensor|memref|vector)<(\*x|(?:[\d?]+x)*)")
_STRIDED = re.compile(r"strided<\[(.*)\](?:, *offset: *(.*))?>")
_INTEGER = re.compile(r"(?:!quant\.uniform<)?(?P<sign>[su]?)i?(?P<width>\d+)\b.*")
_GENERIC_MAIN = re.compile(r'"func\.func"\(\) <\{.*?function_type = (?=\(.*sym_name = "main")')
_ALIGNMENT = 64


def _known(number: str) -> int | None:
    return None if number.strip() == "?" else int(number)


@dataclass(frozen=True)
class Slot:
    """An argument or a result of the entry."""

    text: str
    kind: str
    """`tensor`, `memref`, `vector` or `scalar`."""
    shape: tuple[int | None, ...] | None
    element: str
    layout: tuple[int | None, ...] | None = None
    """The strides and then the offset."""

    @staticmethod
    def parse(text: str) -> "Slot":
        if not (shaped := _SHAPED.match(text)):
            return Slot(text, "scalar", (), text)
        first, *rest = items_at(text, len(shaped[1]))[0]
        shape = None if shaped[2] == "*x" else tuple(_known(size) for size in shaped[2].split("x") if size)
        layout = None
        if rest and (strided := _STRIDED.fullmatch(rest[0])):
            layout = tuple(_known(each) for each in [*strided[1].split(","), strided[2] or "0"] if each)
        elif rest and not rest[0].isdigit():
            raise Refusal(f"compiled code cannot be handed a {text}")
        return Slot(text, shaped[1], shape, first.removeprefix(shaped[2]), layout)

    @property
    def integer(self) -> tuple[bool, int] | None:
        """Whether an integer type is signed, and its width."""
        match = _INTEGER.fullmatch("i64" if self.element == "index" else self.element)
        return (match["sign"] != "u" and match["width"] != "1", int(match["width"])) if match else None

    @property
    def stored(self) -> np.dtype[Any]:
        """The type of an element in memory."""
        if self.integer and self.integer[1] <= 64:
            signed, width = self.integer
            return np.dtype(f"{'i' if signed else 'u'}{next(size for size in (1, 2, 4, 8) if 8 * size >= width)}")
        try:
            return element_named(self.element).dtype
        except StopIteration:
            raise Refusal(f"compiled code cannot be handed a {self.text}") from None

    @property
    def carrier(self) -> str:
        """The type that crosses in its place."""
        if self.kind in ("tensor", "memref"):
            return self.text
        return f"memref<{''.join(f'{size}x' for size in self.shape or ())}{self.element}>"

    @property
    def lanes(self) -> Iterator[tuple[str, str]]:
        """Each element's position, as numbers and as the names of constants."""
        for position in itertools.product(*(range(size or 0) for size in self.shape or ())):
            yield ", ".join(map(str, position)), ", ".join(f"%c{index}" for index in position)


def _unpacked(slot: Slot, name: str) -> tuple[list[str], str]:
    """The ops that make an argument of its carrier, and the argument's name."""
    if slot.kind == "scalar":
        return [f"{name}_ = memref.load {name}[] : {slot.carrier}"], f"{name}_"
    if slot.kind != "vector":
        return [], name
    # Lane by lane, as a vector of narrow integers is packed in memory.
    lines, value = [f"{name}_ = ub.poison : {slot.text}"], f"{name}_"
    for count, (numbers, names) in enumerate(slot.lanes):
        lines.append(f"{name}_e{count} = memref.load {name}[{names}] : {slot.carrier}")
        types = f"{slot.element} into {slot.text}"
        lines.append(f"{name}_{count} = vector.insert {name}_e{count}, {value}[{numbers}] : {types}")
        value = f"{name}_{count}"
    return lines, value


def _packed(slot: Slot, name: str) -> tuple[list[str], str]:
    """The ops that put a result in its carrier, and the carrier's name."""
    if slot.kind in ("tensor", "memref"):
        return [], name
    lines = [f"{name}_ = memref.alloc() : {slot.carrier}"]
    for count, (numbers, names) in enumerate(slot.lanes):
        lane = name if slot.kind == "scalar" else f"{name}_{count}"
        if slot.kind == "vector":
            lines.append(f"{lane} = vector.extract {name}[{numbers}] : {slot.element} from {slot.text}")
        lines.append(f"memref.store {lane}, {name}_[{names}] : {slot.carrier}")
    return lines, f"{name}_"


def _bare(item: str) -> str:
    """The type in an item of a function's header."""
    return re.sub(r"^%[\w$.-]+ *: *| *\{.*\}$", "", item, flags=re.S)


@dataclass(frozen=True)
class Signature:
    """The types of `@main`, and where in its module's text it starts."""

    arguments: Sequence[Slot]
    results: Sequence[Slot]
    start: int

    @staticmethod
    def parse(text: str) -> "Signature":
        if generic := _GENERIC_MAIN.search(text):
            arguments, end = items_at(text, generic.end())
            end += len(" -> ")
            results = items_at(text, end)[0] if text[end] == "(" else items_at(f"{{{text[end:]}", 0)[0][:1]
            start = generic.start()
        else:
            entry = Entry.parse(text)
            arguments, results = [*map(_bare, entry.arguments)], [*map(_bare, entry.results)]
            start = len(entry.before)
        signature = Signature([*map(Slot.parse, arguments)], [*map(Slot.parse, results)], start)
        for slot in (*signature.arguments, *signature.results):
            _ = slot.stored
        return signature

    def call(self, arguments: Sequence[str]) -> str:
        types = " -> ".join(f"({', '.join(slot.text for slot in side)})" for side in (self.arguments, self.results))
        return f"func.call @main({', '.join(arguments)}) : {types}"

    def with_wrapper(self, text: str, name: str) -> str:
        """The module with one more function, which has a C interface and calls `@main`. No line's number changes."""
        sizes = [
            size or 0 for slot in (*self.arguments, *self.results) if slot.kind == "vector" for size in slot.shape or ()
        ]
        body = [f"%c{index} = arith.constant {index} : index" for index in range(max(sizes, default=0))]
        taken = [_unpacked(slot, f"%a{index}") for index, slot in enumerate(self.arguments)]
        given = [_packed(slot, f"%r{index}") for index, slot in enumerate(self.results)]
        call = self.call([value for _, value in taken])
        body += [line for lines, _ in taken for line in lines]
        body.append(f"{', '.join(f'%r{index}' for index in range(len(given)))} = {call}" if given else call)
        body += [line for lines, _ in given for line in lines]
        carriers = ", ".join(slot.carrier for slot in self.results)
        body.append(f"func.return {', '.join(value for _, value in given)} : {carriers}" if given else "func.return")
        arguments = ", ".join(f"%a{index}: {slot.carrier}" for index, slot in enumerate(self.arguments))
        header = f"func.func @{name}({arguments}) -> ({carriers}) attributes {{llvm.emit_c_interface}}"
        return f"{text[: self.start]}{header} {{ {' '.join(body)} }} {text[self.start :]}"


def _strides(shape: Sequence[int], declared: Sequence[int | None]) -> list[int]:
    """The declared strides. Each open one steps over all that the known ones and the open ones after it span."""
    span = 1 + sum(abs(stride) * max(size - 1, 0) for size, stride in zip(shape, declared, strict=True) if stride)
    strides = []
    for size, stride in reversed([*zip(shape, declared, strict=True)]):
        strides.append(span if stride is None else stride)
        span *= max(size, 1) if stride is None else 1
    return strides[::-1]


class Call:
    """The memory of one call's arguments."""

    def __init__(self) -> None:
        self._held: list[Array] = []

    def _address(self, array: Array) -> int:
        self._held.append(array)
        return int(array.ctypes.data)

    def _descriptor(self, slot: Slot, array: Array) -> int:
        if slot.shape is not None and (
            len(slot.shape) != array.ndim
            or any(size not in (None, given) for size, given in zip(slot.shape, array.shape, strict=True))
        ):
            raise Refusal(f"an input of shape {array.shape} is no {slot.text}")
        dtype = slot.stored
        *declared, offset = slot.layout or (None,) * (array.ndim + 1)
        strides, offset = _strides(array.shape, declared), offset or 0
        reaches = [stride * max(size - 1, 0) for size, stride in zip(array.shape, strides, strict=True)]
        below = max(0, -offset - sum(reach for reach in reaches if reach < 0))
        memory = np.zeros((below + offset + sum(map(abs, reaches)) + 1) * dtype.itemsize + _ALIGNMENT, np.uint8)
        skipped = below * dtype.itemsize + -(self._address(memory) + below * dtype.itemsize) % _ALIGNMENT
        steps = [stride * dtype.itemsize for stride in strides]
        view: Array = np.ndarray(array.shape, dtype, memory, skipped + offset * dtype.itemsize, steps)
        view[...] = array.view(dtype) if array.dtype.kind == "V" and not slot.integer else array.astype(dtype)
        if slot.integer and slot.integer[1] < 8 * dtype.itemsize:  # LLVM may take the spare bits to be zero.
            view &= (1 << slot.integer[1]) - 1
        base = memory.ctypes.data + skipped
        ranked = self._address(np.array([base, base, offset, *array.shape, *strides], np.int64))
        return ranked if slot.shape is not None else self._address(np.array([array.ndim, ranked], np.int64))

    def __call__(self, function: Any, signature: Signature, inputs: Sequence[Array]) -> list[Array]:
        pointers = [self._descriptor(slot, array) for slot, array in zip(signature.arguments, inputs, strict=True)]
        words = np.zeros(
            sum(2 if slot.shape is None else 3 + 2 * len(slot.shape) for slot in signature.results), np.int64
        )
        function.restype = None
        function(*map(ctypes.c_void_p, [self._address(words), *pointers] if signature.results else pointers))
        stream = iter(words.tolist())
        return [_result(slot, stream) for slot in signature.results]


def _result(slot: Slot, words: Iterator[int]) -> Array:
    rank = next(words) if slot.shape is None else len(slot.shape)
    if slot.shape is None:
        words = iter((ctypes.c_int64 * (3 + 2 * rank)).from_address(next(words)))
    _, base, offset, *rest = itertools.islice(words, 3 + 2 * rank)
    shape, dtype = rest[:rank], slot.stored
    array = np.zeros(shape, dtype)
    if math.prod(shape):
        first = np.frombuffer(
            (ctypes.c_char * dtype.itemsize).from_address(base + offset * dtype.itemsize), f"V{dtype.itemsize}"
        )
        array = (
            np.lib.stride_tricks.as_strided(first, shape, [stride * dtype.itemsize for stride in rest[rank:]])
            .copy()
            .view(dtype)
        )
    if not slot.integer:
        return array
    spare = 8 * dtype.itemsize - slot.integer[1]
    array = np.asarray(array << spare >> spare)
    named = slot.element.removeprefix("s")
    return element_named(named)(array) if named in ("i1", "i2", "i4", "ui2", "ui4") else array
