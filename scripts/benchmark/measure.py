"""What a command costs, and the tables that hold costs against targets."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, NoReturn

ROOT = Path(__file__).resolve().parents[2]
ASSAY = ROOT / "build/assay"

Command = list[str | Path]


class Cost(NamedTuple):
    wall: float
    cpu: float  # of the process and all that it started


class Row(NamedTuple):
    cells: list[str]
    met: bool


class Table(NamedTuple):
    columns: list[str]
    rows: Mapping[str, Callable[[], Row]]  # by the name that chooses each


def _stop(command: Command, code: int, said: str) -> NoReturn:
    sys.exit(f"{said[-2000:]}{' '.join(map(str, command))} exited with {code}")


def measure(command: Command) -> Cost:
    """Runs a command, which must succeed."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            log.seek(0)
            _stop(command, process.returncode, log.read().decode(errors="replace"))
    return Cost(wall, usage.ru_utime + usage.ru_stime)


def output_of(command: Command) -> str:
    """What a command prints, which must succeed."""
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        _stop(command, ended.returncode, ended.stderr)
    return ended.stdout


def measure_with_memory(command: Command) -> tuple[Cost, int]:
    """Also the peak resident bytes of its largest process. A child's peak starts at its parent's, hence `time`."""
    with tempfile.NamedTemporaryFile("r") as peak:
        cost = measure(["/usr/bin/time", "--format=%M", "--output", peak.name, *command])
        return cost, int(peak.read()) * 1024


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def figure(number: float) -> str:
    """To three digits."""
    return f"{float(f'{number:.3g}'):,g}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1000)} ms"


def megabytes(size: int) -> str:
    return f"{figure(size / 1e6)} MB"


def print_table(table: Table, names: Iterable[str]) -> bool:
    """Measures these rows and prints them as Markdown. True if all meet their targets."""
    print(f"\n| {' | '.join(table.columns)} | Met |\n{'|---' * (len(table.columns) + 1)}|", flush=True)
    met = True
    for name in names:
        row = table.rows[name]()
        print(f"| {' | '.join(row.cells)} | {'yes' if row.met else 'NO'} |", flush=True)
        met &= row.met
    return met
