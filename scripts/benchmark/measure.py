"""What a command costs, and the tables that hold costs against targets."""

import contextlib
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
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


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def repeats_for(run: Command, seconds: float) -> int:
    """How many runs of an `assay run` take about this long."""
    once = measure(run).cpu
    repeat = 4
    while (spent := measure([*run, f"--repeat={1 + repeat}"]).cpu - once) < seconds / 5:
        repeat *= 4
    return math.ceil(repeat * seconds / spent)


def seconds_per_run(run: Command) -> float:
    """Of the runs after the first, which alone pays for starting, loading and binding."""
    repeat = repeats_for(run, 0.5)
    return statistics.median(
        (measure([*run, f"--repeat={1 + repeat}"]).cpu - measure(run).cpu) / repeat for _ in range(3)
    )


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def figure(number: float) -> str:
    """To three digits."""
    return f"{float(f'{number:.3g}'):,g}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1000)} ms"


def megabytes(size: int) -> str:
    return f"{figure(size / 1e6)} MB"


def compared(title: str, ours: float, peer: str, theirs: float, target: float) -> Row:
    """`target` is how many times faster than the peer assay should be."""
    ratio = f"{figure(theirs / ours)}x faster" if theirs >= ours else f"{figure(ours / theirs)}x slower"
    wanted = f"{target:,}x faster" if target >= 1 else f"within {figure(1 / target)}x"
    return Row([title, duration(ours), peer, duration(theirs), ratio, wanted], theirs >= target * ours)


def print_table(table: Table, names: Iterable[str]) -> bool:
    """Measures these rows and prints them as Markdown. True if all meet their targets."""
    print(f"\n| {' | '.join(table.columns)} | Met |\n{'|---' * (len(table.columns) + 1)}|", flush=True)
    met = True
    for name in names:
        row = table.rows[name]()
        print(f"| {' | '.join(row.cells)} | {'yes' if row.met else 'NO'} |", flush=True)
        met &= row.met
    return met
