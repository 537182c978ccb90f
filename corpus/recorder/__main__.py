"""Records the selected definitions into the corpus. scripts/record runs this in the right engine."""

import importlib
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from assay.errors import Refusal
from recorder import values, writer
from recorder.case import DEFINITIONS, Definition, RecordingError, defined

CORPUS = Path(__file__).parents[1]


def _sources(folder: Path) -> list[Path]:
    """A name that starts with an underscore holds what definitions share, and defines no case."""
    return sorted(path for path in folder.glob("[!_.]*") if path.is_dir() or path.suffix == ".py")


def _load(family: Path) -> dict[str, list[Definition]]:
    """The definitions in a family's file, or in the files of its folder, by op."""
    defined.clear()
    for source in _sources(family) if family.is_dir() else [family]:
        module = ".".join(source.relative_to(DEFINITIONS).with_suffix("").parts)
        values.reseed(module)
        importlib.import_module(f"recorder.cases.{module}")
    by_op: dict[str, list[Definition]] = {}
    for definition in defined:
        by_op.setdefault(definition.op, []).append(definition)
    return by_op


def _record_file(selection: str, definitions: Sequence[Definition]) -> bool:
    """Writes one op's file if all its cases can be recorded, and otherwise reports each one that cannot."""
    print(f"{selection}: {len(definitions)}", file=sys.stderr)  # First, because an engine may abort the process.
    functions: dict[str, writer.Function] = {}
    for definition in definitions:
        try:
            if definition.name in functions:
                raise RecordingError("another case of this op has the same name")
            if (case := definition.recorded()).model:
                writer.write_folder(CORPUS / selection, definition, case)
                return True
            functions[definition.name] = writer.function(definition, case)
        except Exception as error:
            message = str(error) if isinstance(error, RecordingError | Refusal) else traceback.format_exc(limit=-3)
            print(f"{definition.location}: error: {definition.op} @{definition.name}: {message}", file=sys.stderr)
    if len(functions) < len(definitions):
        return False
    path = CORPUS / f"{selection}.mlir"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(writer.file_text(selection, list(functions.values())), encoding="utf-8")
    return True


def _remove_stale(family: str, ops: set[str]) -> None:
    for path in (CORPUS / family).glob("*.mlir"):
        if path.stem not in ops and path.read_bytes().startswith(writer.HEADER.encode()):
            path.unlink()


def _select(selections: Sequence[str]) -> dict[Path, set[str]]:
    """The source of each selected family, with the ops asked of it. The empty name stands for all."""
    selected: dict[Path, set[str]] = {}
    for selection in selections:
        dialect, _, rest = selection.rstrip("/").partition("/")
        family, _, op = rest.partition("/")
        sources = [source for source in _sources(DEFINITIONS / dialect) if family in ("", source.stem)]
        if not dialect or not sources:
            raise RecordingError(f"{DEFINITIONS} has no definitions for '{selection}'")
        for source in sources:
            selected.setdefault(source, set()).add(op)
    return selected


def main(selections: Sequence[str]) -> int:
    failed = []
    for source, wanted in _select(selections).items():
        family = f"{source.parent.name}/{source.stem}"
        by_op = _load(source)
        if missing := wanted - {"", *by_op}:
            raise RecordingError(f"{family} has no definitions for {', '.join(sorted(missing))}")
        for op, definitions in by_op.items():
            if wanted & {"", op} and not _record_file(f"{family}/{op}", definitions):
                failed.append(f"{family}/{op}")
        if "" in wanted:
            _remove_stale(family, set(by_op))
    if failed:
        print(f"error: not written: {' '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except RecordingError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
