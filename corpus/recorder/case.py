"""What a case is, whichever engine records it, and the list that definitions add themselves to."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, Unpack, cast

from assay.ir.elements import Array, as_array
from recorder import values

DEFINITIONS = Path(__file__).parent / "cases"


class RecordingError(Exception):
    """A definition is wrong, or its engine does not do what it says."""


class Checks(TypedDict, total=False):
    """The keywords that every kind of definition takes."""

    error: bool
    undefined: bool
    exact: bool
    rtol: float
    atol: float
    signed_zeros: bool


def take_checks(keywords: dict[str, Any]) -> Checks:
    """Removes them from keywords whose others are an op's attributes."""
    return cast(Checks, {key: keywords.pop(key) for key in Checks.__annotations__ if key in keywords})


@dataclass(frozen=True)
class Case:
    """A program and what it gave."""

    text: str
    """The functions of a module, without the `module` around them. The entry is `@main`."""
    inputs: Sequence[Array]
    outcome: Sequence[Array] | Exception
    """The results, or the error that the running program raised."""
    recorded_with: str | None = None
    derived: str | None = None
    model: bytes | None = None
    """A .tflite file. The case is then a folder with that as its program, and `text` only names it."""


@dataclass(frozen=True)
class Definition:
    """A case that is not yet recorded. `op` names its file."""

    op: str
    name: str
    record: Callable[[], Case]
    checks: Checks
    location: str

    def recorded(self) -> Case:
        values.reseed(f"recording {self.op}/{self.name}")
        case = self.record()
        if isinstance(case.outcome, Exception):
            if not self.checks.get("error") and not self.checks.get("undefined"):
                raise RecordingError(f"the engine raised an error: {case.outcome}")
        elif self.checks.get("error"):
            raise RecordingError(f"an error is expected, but the engine gave {case.outcome}")
        if self.op.rpartition(".")[2] not in case.text:
            raise RecordingError(f"the program has no {self.op} in it")
        return case


defined: list[Definition] = []


def define(op: str, name: str, record: Callable[[], Case], checks: Checks) -> None:
    """Adds a case to the family that is being imported. `record` is called only if the case is selected."""
    if unknown := checks.keys() - Checks.__annotations__.keys():
        raise TypeError(f"unknown keywords: {', '.join(sorted(unknown))}")
    caller = [frame for frame in traceback.extract_stack() if Path(frame.filename).is_relative_to(DEFINITIONS)][-1]
    defined.append(Definition(op, name, record, checks, f"{caller.filename}:{caller.lineno}"))
    values.reseed(f"{op}/{name}")


def derived(
    op: str, name: str, text: str, *inputs: Any, how: str, expect: Sequence[Any] = (), **checks: Unpack[Checks]
) -> None:
    """Defines a case that no engine runs: `how` says how `expect`, or the error, follows from the op's definition."""
    outcome = (
        Exception(how) if checks.get("error") or checks.get("undefined") else [as_array(value) for value in expect]
    )
    define(op, name, lambda: Case(text, [as_array(value) for value in inputs], outcome, derived=how), checks)
