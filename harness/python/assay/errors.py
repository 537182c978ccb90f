"""The errors of this package."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Location:
    file: str
    line: int = 0
    """From 1, and 0 where the source has no lines."""
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Error(Exception):
    """Its text is the diagnostic that the command line would print."""

    def __init__(self, diagnostic: str, message: str = "", op: str = "", location: Location | None = None) -> None:
        super().__init__(diagnostic)
        self.message, self.op, self.location = message or diagnostic, op, location


class InvalidError(Error, ValueError):
    """The program, an input or an argument is ill-formed."""


class RunError(Error):
    """The running program raised an error, as it would in its engine."""


class ContradictionError(Error):
    """A value does not have its declared type."""


class CheckError(Error):
    """A check that the program makes on its own results failed."""


class UnsupportedError(Error, NotImplementedError):
    """An op, attribute or type is not supported."""


class LimitError(Error):
    """A limit on size, steps or time was reached."""


class InternalError(Error):
    """A fault in assay."""


class UndefinedBehaviourError(Error):
    """The running program did what its specification gives no meaning, so an engine may do anything."""


class InconclusiveError(Error):
    """Too little could be compared to call two results alike or different."""


class UnspecifiedWarning(UserWarning):
    """An engine may give other values for a result, as after an unseeded random draw."""


class Refusal(Exception):
    """An engine, or the code that feeds it, cannot take this program. A program that runs and fails is no refusal."""


# In the order of the C++ API's ErrorKind.
_KINDS = (
    InvalidError,
    RunError,
    ContradictionError,
    CheckError,
    UnsupportedError,
    LimitError,
    InternalError,
    UndefinedBehaviourError,
)


def error_of(kind: int, diagnostic: str, message: str, op: str, file: str, line: int, column: int) -> Error:
    """What the native module raises."""
    return _KINDS[kind](diagnostic, message, op, Location(file, line, column) if file else None)
