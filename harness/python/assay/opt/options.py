"""Reads the command line of an `opt` tool."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from assay.opt import UnableError

SPLIT_MARKER = "// -----"

_SWITCHES = ("allow-unregistered-dialect", "emit-bytecode", "help", "verify-diagnostics", "version")
# These cannot change what a correct pass prints.
_IGNORED = ("mlir-disable-threading", "verify-each")


class UsageError(Exception):
    """The real tool would refuse this command line too."""


@dataclass
class Options:
    input: str = "-"
    output: str = "-"
    split_marker: str | None = None
    switches: set[str] = field(default_factory=set)
    printing: dict[str, str] = field(default_factory=dict)
    """The other flags that start with `mlir-`, with their values. Each engine honours some."""
    passes: list[str] = field(default_factory=list)
    """From flags, as `name` or `name{options}`, still to be nested."""
    pipeline: str | None = None
    """From `-pass-pipeline`, without the `builtin.module()` around it."""


def parse(arguments: Sequence[str]) -> Options:
    options = Options()
    inputs = []
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, value = argument.lstrip("-").partition("=")
        if name in ("o", "p", "pass-pipeline") and argument.startswith("-") and not equals:
            value = next(remaining, "")
        if argument == "-" or not argument.startswith("-"):
            inputs.append(argument)
        elif name == "o":
            options.output = value
        elif name in ("p", "pass-pipeline"):
            options.pipeline = _inner_pipeline(value)
        elif name == "split-input-file":
            options.split_marker = value or SPLIT_MARKER
        elif name in _SWITCHES + _IGNORED:
            if value not in ("", "1", "true"):
                raise UnableError(f"the flag {argument} is not supported")
            options.switches.add(name)
        elif name.startswith("mlir-"):
            if value not in ("0", "false") or not name.startswith("mlir-print-"):
                options.printing[name] = value
        else:
            options.passes.append(f"{name}{{{value}}}" if value else name)
    if len(inputs) > 1:
        raise UsageError(f"takes one input, got {' and '.join(inputs)}")
    if options.passes and options.pipeline is not None:
        raise UnableError(f"-pass-pipeline cannot be combined with -{options.passes[0]}")
    options.input = inputs[0] if inputs else "-"
    return options


def _inner_pipeline(pipeline: str) -> str:
    anchored = re.fullmatch(r"\s*(?:builtin\.module|any)\s*\((.*)\)\s*", pipeline, re.DOTALL)
    if not anchored:
        raise UsageError("-pass-pipeline must have the form builtin.module(...)")
    return anchored[1].strip()
