"""The C++ API, whose header `assay/v1.h` describes each name. It is no part of this package's promises."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from assay.ir.elements import Array

class Tensor:
    @staticmethod
    def of_numbers(element: str, array: Array, /) -> Tensor: ...
    @staticmethod
    def of_strings(shape: Sequence[int], strings: Sequence[bytes], /) -> Tensor: ...
    element_type: str
    shape: list[int]
    is_unspecified: bool
    def copy_to(self, array: Array, /) -> None: ...
    def strings(self) -> list[bytes]: ...
    def converted(self, element: str, /) -> Tensor: ...
    def members(self) -> list[Tensor]: ...
    def literal(self) -> str: ...

class Location:
    file: str
    line: int
    column: int

class Type:
    text: str
    element_type: str
    shape: list[int] | None

class Program:
    @staticmethod
    def load(path: str, /) -> Program: ...
    @staticmethod
    def parse(text: str | bytes, name: str, /) -> Program: ...
    def functions(self) -> list[str]: ...
    def input_types(self, function: str, /) -> list[Type]: ...
    def result_types(self, function: str, /) -> list[Type]: ...
    def text(self, function: str, /) -> str: ...
    def run(
        self,
        inputs: Sequence[Tensor],
        entry: str,
        seed: int,
        timeout: float | None,
        max_steps: int | None,
        on_op: Callable[[str, Location, Location, str, list[Tensor], list[Tensor]], None] | None,
        /,
    ) -> list[Tensor]: ...

class Fault:
    def __init__(self, is_refusal: bool, message: str, /) -> None: ...

class Pass:
    def __init__(self, name: str, rewrite: Callable[[str], str | bytes | Fault] | None, /) -> None: ...

class Backend:
    def __init__(self, name: str, run: Callable[[str, list[Tensor]], list[Tensor] | Fault] | None, /) -> None: ...

class DiffOptions:
    def __init__(
        self,
        entry: str,
        inputs: Sequence[Tensor] | None,
        samples: Sequence[Sequence[Tensor]],
        domains: Sequence[str],
        floats: str,
        rtol: float,
        atol: float,
        matmul_precision: str,
        seed: int,
        timeout: float | None,
    ) -> None: ...

class Verdict:
    id: str
    status: int
    is_red: bool
    reason: str
    detail: str
    op: str
    location: Location
    origin: Location
    is_proved: bool
    inputs: list[Tensor]
    before: Tensor
    after: Tensor

class Diff:
    equivalent: bool
    functions: list[Verdict]

class Reduction:
    text: str
    failure: str
    op: str
    ops: int
    trials: int
    is_finished: bool

class Report:
    is_green: bool
    cases: list[Verdict]
    text: str
    json: str

Other: TypeAlias = Program | Sequence[Pass] | Backend

def diff(program: Program, other: Other, options: DiffOptions, /) -> Diff: ...
def reduce(program: Program, other: Other, options: DiffOptions, max_trials: int, /) -> Reduction | None: ...
def check(paths: Sequence[str], flags: Sequence[str], /) -> Report: ...
def version() -> str: ...
