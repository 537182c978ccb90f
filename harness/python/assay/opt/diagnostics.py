"""Holds diagnostics against a source's `expected-error` comments, as `-verify-diagnostics` does."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_EXPECTED = re.compile(
    r"expected-(?P<severity>error|note|remark|warning)(?P<regex>-re)? *"
    r"(?:@(?P<place>[+-]\d+|above|below|unknown))? *\{\{(?P<text>.*)\}\}$"
)


@dataclass(frozen=True)
class Diagnostic:
    severity: str
    message: str
    file: str | None = None
    """`-` is the input, and `None` an unknown place."""
    line: int = 0
    column: int = 0

    def text(self, input_name: str) -> str:
        file = input_name if self.file == "-" else self.file
        place = f"{file}:{self.line}:{self.column}" if file else "<unknown>:0"
        return f"{place}: {self.severity}: {self.message}\n"

    @property
    def only_explains(self) -> bool:
        """Whether it is one of the notes that MLIR adds for a reader, and not when it verifies."""
        return self.severity == "note" and self.message.startswith(("see current operation:", "called from"))


@dataclass
class _Expectation:
    severity: str
    text: str
    pattern: re.Pattern[str]
    written_at: int
    line: int | None
    """`None` stands for an unknown place."""
    met: bool = False

    def matches(self, diagnostic: Diagnostic) -> bool:
        here = diagnostic.file is None if self.line is None else (diagnostic.file, diagnostic.line) == ("-", self.line)
        return here and self.severity == diagnostic.severity and bool(self.pattern.search(diagnostic.message))


def _pattern(text: str, is_regex: bool) -> re.Pattern[str]:
    """With `-re`, what stands in double braces is a regular expression."""
    parts = re.split(r"\{\{(.*?)\}\}", text) if is_regex else [text]
    return re.compile("".join(f"({part})" if i % 2 else re.escape(part) for i, part in enumerate(parts)), re.DOTALL)


def _expectations(source: str) -> list[_Expectation]:
    expectations = []
    waiting: list[_Expectation] = []
    last_plain = 0  # `above` and `below` mean the nearest line that expects nothing itself.
    for number, line in enumerate(source.split("\n"), 1):
        found = _EXPECTED.search(line.rstrip())
        if not found:
            last_plain = number
            while waiting:
                waiting.pop().line = number
            continue
        place = found["place"] or "+0"
        named = {"above": last_plain, "below": number, "unknown": None}
        target = named[place] if place in named else number + int(place)
        pattern = _pattern(found["text"], bool(found["regex"]))
        expectations.append(_Expectation(found["severity"], found["text"], pattern, number, target))
        if place == "below":
            waiting.append(expectations[-1])
    return expectations


def mismatches(source: str, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """An error for each diagnostic that is not expected, and for each expected one that is missing."""
    expectations = _expectations(source)
    errors = []
    for each in diagnostics:
        if each.only_explains:
            continue
        if match := next((expectation for expectation in expectations if expectation.matches(each)), None):
            match.met = True
        else:
            message = f"unexpected {each.severity}: {each.message}"
            errors.append(Diagnostic("error", message, each.file, each.line, each.column))
    missing = (each for each in expectations if not each.met)
    return errors + [Diagnostic("error", f'no {e.severity} says "{e.text}"', "-", e.written_at, 1) for e in missing]
