"""What `diff`, `reduce` and `check` give."""

import enum
from dataclasses import dataclass, field
from typing import Any

from assay import _native
from assay.api.values import location_of, value_of
from assay.errors import Location


class Status(enum.StrEnum):
    """In the order of the C++ API's."""

    PASS = "pass"
    FAIL = "fail"
    UNSUPPORTED = "unsupported"
    INVALID = "invalid"
    INCONCLUSIVE = "inconclusive"
    LIMIT = "limit"
    CRASH = "crash"
    SKIPPED = "skipped"


@dataclass(frozen=True, eq=False)
class Verdict:
    """What became of a case, or of a function that was compared."""

    id: str
    status: Status
    is_red: bool
    """It does not pass, and neither the test itself nor the baseline expects that."""
    reason: str
    detail: str = field(repr=False)
    op: str
    """At fault, if that is known."""
    location: Location | None
    origin: Location | None
    """The line of Python that is at fault, if the program tells. This and the rest come only from `diff`."""
    is_proved: bool
    inputs: list[Any] = field(repr=False)
    """That show a finding."""
    before: Any = field(repr=False)
    after: Any = field(repr=False)
    """The value that differs, if one does."""

    def __str__(self) -> str:
        status = "" if self.status in (Status.PASS, Status.FAIL) else f"{self.status}: "
        return f"{self.id}: {status}{self.reason}\n{self.detail}".rstrip()


def verdict_of(native: _native.Verdict) -> Verdict:
    return Verdict(
        native.id,
        list(Status)[native.status],
        native.is_red,
        native.reason,
        native.detail,
        native.op,
        location_of(native.location),
        location_of(native.origin),
        native.is_proved,
        [value_of(each) for each in native.inputs],
        value_of(native.before),
        value_of(native.after),
    )


@dataclass(frozen=True)
class Diff:
    equivalent: bool
    """Every function passes. If not, the statuses tell a finding from what could not be judged."""
    functions: list[Verdict]

    def __bool__(self) -> bool:
        return self.equivalent

    def __str__(self) -> str:
        return "\n".join(map(str, self.functions))


@dataclass(frozen=True)
class Reduction:
    text: str = field(repr=False)
    """The smallest program that was found, as a case."""
    failure: str
    op: str
    ops: int
    trials: int
    is_finished: bool
    """No reduction was left to try."""


@dataclass(frozen=True)
class Report:
    is_green: bool
    cases: list[Verdict] = field(repr=False)
    text: str = field(repr=False)
    """What the command line prints."""
    json: str = field(repr=False)
    """What `--report` writes."""

    def __bool__(self) -> bool:
        return self.is_green

    def __str__(self) -> str:
        return self.text
