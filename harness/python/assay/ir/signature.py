"""Reads and rewrites the header of the entry function in MLIR text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from assay.errors import Refusal

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|->|[()\[\]{}<>,]')


def items_at(text: str, start: int) -> tuple[list[str], int]:
    """The comma-separated items in the bracket that opens at `start`, and the position after it."""
    items = []
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
        if depth == 0 or (depth == 1 and token[0] == ","):
            items.append(text[start + 1 : token.start()].strip())
            start = token.start()
        if depth == 0:
            return [item for item in items if item], token.end()
    raise Refusal("a bracket in the header of @main is not closed")


def with_attribute(item: str, attribute: str) -> str:
    """Adds an attribute to an argument or a result."""
    return f"{item[:-1]}, {attribute}}}" if item.endswith("}") else f"{item} {{{attribute}}}"


@dataclass
class Entry:
    """A module's text, cut around the header of `@main`."""

    before: str
    arguments: list[str]
    results: list[str]
    attributes: list[str]
    after: str

    @staticmethod
    def parse(text: str) -> "Entry":
        header = re.search(r"func\.func (?:public )?@main(?=\()", text)
        if not header:
            raise Refusal("the text has no func.func @main")
        arguments, position = items_at(text, header.end())
        results: list[str] = []
        attributes: list[str] = []
        if arrow := re.compile(r"\s*->\s*(?=\()").match(text, position):
            results, position = items_at(text, arrow.end())
        elif arrow := re.compile(r"\s*->\s*([\w.!]+)").match(text, position):
            position = items_at(text, arrow.end())[1] if text[arrow.end()] == "<" else arrow.end()
            results = [text[arrow.start(1) : position]]
        if keyword := re.compile(r"\s*attributes\s*").match(text, position):
            attributes, position = items_at(text, keyword.end())
        return Entry(text[: header.start()], arguments, results, attributes, text[position:].lstrip())

    def text(self, name: str, attributes: Sequence[str]) -> str:
        """The module's text, with the entry renamed and given more attributes."""
        header = f"func.func @{name}(" + ("\n    " if self.arguments else "") + ",\n    ".join(self.arguments) + ")"
        if self.results:
            header += "\n    -> (" + ",\n        ".join(self.results) + ")"
        if every := [*attributes, *self.attributes]:
            header += "\n    attributes {" + ", ".join(every) + "}"
        before, after = (re.sub(r"@main(?![\w.$])", f"@{name}", part) for part in (self.before, self.after))
        return f"{before}{header} {after}"
