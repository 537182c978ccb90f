"""Does what an `opt` tool does around its passes: splits the input, nests the passes and judges the diagnostics."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from assay.opt import UnableError, diagnostics
from assay.opt.client import UNABLE
from assay.opt.options import SPLIT_MARKER, Options, UsageError, parse

_BYTECODE = b"ML\xefR"
_LACKS_DIALECT = re.compile(r"unregistered dialect|Dialect `\w+' not found|dialect '\w+' is unknown")
_HELP = """\
usage: {tool} [FILE | -] [-o FILE] [-PASS[=OPTIONS]... | -pass-pipeline='builtin.module(...)']
       [-split-input-file] [-verify-diagnostics] [-allow-unregistered-dialect] [-mlir-print-...]

Stands in for {tool}, with the passes in {package}.
Exits with 77 if the command needs a pass, dialect or flag that the stand-in lacks. See docs/guide/stand-ins.md.
"""


@dataclass
class Rewritten:
    output: bytes | None
    """`None` if parsing or a pass failed."""
    diagnostics: list[diagnostics.Diagnostic]


class Engine(Protocol):
    package: str

    def refusal(self, pipeline: str) -> str | None:
        """Why this is no pipeline for a module, in MLIR's words."""

    def run(self, source: bytes, pipeline: str, options: Options) -> Rewritten: ...


def _checked(engine: Engine, pipeline: str, *, nests: bool) -> str:
    """The pipeline, inside the op that it is restricted to if it may be nested."""
    refusal = engine.refusal(pipeline)
    if refusal is None:
        return pipeline
    if nests and (anchor := re.search(r"restricted to '([\w.]+)'", refusal)):
        return f"{anchor[1]}({pipeline})"
    if unknown := re.search(r"'([^']*)' does not refer to a registered pass", refusal):
        raise UnableError(f"{engine.package} has no pass or flag '{unknown[1]}'")
    if unknown := re.search(r"no such option (\S+)", refusal):
        raise UnableError(f"the pass in {engine.package} has no option '{unknown[1]}'")
    raise UsageError(refusal.strip())


def _chunks(source: bytes, marker: str | None) -> Iterator[bytes]:
    """Each part of the input, moved down to the line where it starts."""
    lines = 0
    for chunk in source.split(marker.encode()) if marker and not source.startswith(_BYTECODE) else [source]:
        yield b"\n" * lines + chunk
        lines += chunk.count(b"\n")


def _run(engine: Engine, options: Options) -> int:
    given = [options.pipeline] if options.pipeline else options.passes
    pipeline = ",".join(_checked(engine, each, nests=not options.pipeline) for each in given)
    with open(0 if options.input == "-" else options.input, "rb") as file:
        source = file.read()
    name = "<stdin>" if options.input == "-" else options.input
    outputs = []
    failed = False
    for chunk in _chunks(source, options.split_marker):
        rewritten = engine.run(chunk, pipeline, options)
        reported = rewritten.diagnostics
        if lack := next((each for each in reported if _LACKS_DIALECT.search(each.message)), None):
            raise UnableError(f"{name}:{lack.line} uses a dialect that {engine.package} does not register")
        if "verify-diagnostics" in options.switches:
            reported = diagnostics.mismatches(chunk.decode(errors="replace"), reported)
            failed |= bool(reported)
        else:
            failed |= rewritten.output is None
        _report("".join(each.text(name) for each in reported))
        outputs.append(rewritten.output or b"")

    output = f"{SPLIT_MARKER}\n".encode().join(outputs)
    if "mlir-print-debuginfo" in options.printing and "emit-bytecode" not in options.switches:
        output = re.sub(rb'"-"(?=:\d+:\d+)', lambda _: b'"%s"' % os.fsencode(name), output)
    if options.output == "-":
        with open(1, "wb", closefd=False) as file:
            file.write(output)
    elif not failed:
        Path(options.output).write_bytes(output)
    return int(failed)


def _report(text: str) -> None:
    sys.stderr.write(text)
    sys.stderr.flush()


def main(tool: str, engine: Engine, arguments: list[str]) -> int:
    """Standard output and standard error are files, which the client prints afterwards."""
    try:
        options = parse(arguments)
        if not options.switches & {"help", "version"}:
            return _run(engine, options)
        text = _HELP if "help" in options.switches else "{package}\n"
        os.write(1, text.format(tool=tool, package=engine.package).encode())
        return 0
    except UnableError as reason:
        os.ftruncate(2, os.lseek(2, 0, os.SEEK_SET))
        _report(f"{tool}: {reason}\n")
        return UNABLE
    except (UsageError, OSError) as error:
        _report(f"{tool}: error: {error}\n")
        return 1
