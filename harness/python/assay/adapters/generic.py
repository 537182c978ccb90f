"""Reads a program as `assay` prints it: in generic form, with a line for each op and each block's label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from assay.errors import Refusal
from assay.ir.signature import items_at

_HEAD = re.compile(r'(?:(?P<result>%[\w$.-]+)(?::\d+)? = )?"(?P<name>[^"]+)"\((?P<operands>[^)]*)\)')


@dataclass
class Block:
    arguments: dict[str, str] = field(default_factory=dict)
    """The type of each, by name."""
    ops: list["Op"] = field(default_factory=list)


@dataclass
class Op:
    name: str
    operands: list[str]
    operand_types: list[str] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)
    """The type of each, by name."""
    attributes: dict[str, str] = field(default_factory=dict)
    """The text of each property and attribute."""
    regions: list[Block] = field(default_factory=list)

    def walk(self) -> Iterator["Op"]:
        yield self
        for region in self.regions:
            for op in region.ops:
                yield from op.walk()


def read_functions(text: str) -> dict[str, Block]:
    """The body of each function that has one."""
    lines = (line.strip() for line in text.splitlines() if line.startswith((" ", '"', "}")))
    module = _op(next(lines), lines)
    ops = module.regions[0].ops
    if other := next((op for op in ops if op.name != "func.func"), None):
        raise Refusal(f"the module holds a {other.name}")
    return {op.attributes["sym_name"].strip('"'): op.regions[0] for op in ops if op.regions[0].ops}


def _entries(items: Sequence[str]) -> dict[str, str]:
    return {name.strip('"'): value or "true" for name, _, value in (item.partition(" = ") for item in items)}


def _op(line: str, lines: Iterator[str]) -> Op:
    head = _HEAD.match(line)
    if not head or line.startswith("[", head.end()):
        raise Refusal(f"the adapter cannot read {line[:100]}")
    op = Op(head["name"], re.findall(r"%[^, ]+", head["operands"]))
    at = head.end()
    if line.startswith(" <{", at):
        items, at = items_at(line, at + 2)
        op.attributes, at = _entries(items), at + 1
    if line.startswith(" ({", at):
        line, at = _regions(op, lines), len("})")
    if line.startswith(" {", at):
        items, at = items_at(line, at + 1)
        op.attributes |= _entries(items)
    op.operand_types, at = items_at(line, at + len(" : "))
    at += len(" -> ")
    types = items_at(line, at)[0] if line[at] == "(" else [line[at:]]
    op.results = {head["result"] + (f"#{index}" if len(types) > 1 else ""): each for index, each in enumerate(types)}
    return op


def _regions(op: Op, lines: Iterator[str]) -> str:
    """Reads them into the op, and returns the line that closes the last."""
    op.regions.append(Block())
    while not (line := next(lines)).startswith("})"):
        if line == "}, {":
            op.regions.append(Block())
        elif line.startswith("^") and op.regions[-1].ops:
            raise Refusal(f"a region of {op.name} has several blocks")
        elif line.startswith("^"):
            arguments = items_at(line, line.index("("))[0] if "(" in line else []
            op.regions[-1].arguments = {name: text for name, _, text in (each.partition(": ") for each in arguments)}
        else:
            op.regions[-1].ops.append(_op(line, lines))
    return line
