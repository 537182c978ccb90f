"""Measures whole programs on one core: their time beside real engines, their memory, and the cost of shape tracking."""

import contextlib
import math
import os
import re
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmark.measure import Row, Table, duration, figure, measure, measure_with_memory, median, megabytes, output_of
from benchmark.workloads import WORKLOADS, activation_bytes, checked_folder, peer_command, run_command

_MODELS = [name for name in WORKLOADS if name.startswith(("mobilenet", "transformer"))]
_INTERPRETER = "StableHLO's interpreter"
_REFERENCE_KERNELS = "TFLite's reference kernels"
_WITHIN_3X = 1 / 3

# The peer of each workload, and how many times faster than it assay should be.
_TARGETS = {
    "matmul": (_INTERPRETER, 1000),
    "convolution": (_INTERPRETER, 1000),
    "while-stablehlo": (_INTERPRETER, 30),
    "while-tf": ("TensorFlow", 15),
    "dataset": ("TensorFlow", 50),
    "mobilenet-tfl": (_REFERENCE_KERNELS, 5),
    "mobilenet-int8": (_REFERENCE_KERNELS, 4),
    "mobilenet-tf": ("TensorFlow", _WITHIN_3X),
    "mobilenet-stablehlo": ("XLA", _WITHIN_3X),
    "transformer-tf": ("TensorFlow", _WITHIN_3X),
    "transformer-stablehlo": ("XLA", _WITHIN_3X),
    "resnet": ("XLA", _WITHIN_3X),
}

# The functions that hold values against their types, and those of the executor that they may be inlined into.
_TRACKING = re.compile(r"conforms|arePlain|check(Definitions|Returned)|run(Step|Region)|enterBlock|callFunction")


@contextlib.contextmanager
def _one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _repeats_for(name: str, seconds: float) -> int:
    """How many runs take about this long."""
    once = measure(run_command(name)).cpu
    repeat = 4
    while (spent := measure(run_command(name, 1 + repeat)).cpu - once) < seconds / 5:
        repeat *= 4
    return math.ceil(repeat * seconds / spent)


def _seconds_per_run(name: str) -> float:
    """Of the runs after the first, which alone pays for starting, loading and binding."""
    repeat = _repeats_for(name, 0.5)
    return statistics.median(
        (measure(run_command(name, 1 + repeat)).cpu - measure(run_command(name)).cpu) / repeat for _ in range(3)
    )


def _speed_up(ratio: float) -> str:
    return f"{figure(ratio)}x faster" if ratio >= 1 else f"{figure(1 / ratio)}x slower"


def _compared(title: str, ours: float, peer: str, theirs: float, target: float) -> Row:
    wanted = f"{target:,}x faster" if target >= 1 else f"within {figure(1 / target)}x"
    return Row(
        [title, duration(ours), peer, duration(theirs), _speed_up(theirs / ours), wanted], theirs >= target * ours
    )


def _speed(name: str) -> Row:
    peer, target = _TARGETS[name]
    action = "interpret" if peer == _INTERPRETER else "time"
    command = peer_command(WORKLOADS[name].engines[-1], action, checked_folder(name))
    with _one_core():
        theirs = float(output_of(command))
        return _compared(WORKLOADS[name].title, _seconds_per_run(name), peer, theirs, target)


def _first_result(name: str) -> Row:
    command = peer_command("tensorflow", "run", checked_folder(name))
    with _one_core():
        ours, theirs = median(measure(run_command(name)) for _ in range(5)).cpu, measure(command).cpu
    return _compared(f"{WORKLOADS[name].title}, process start to first result", ours, "TensorFlow", theirs, 10)


def _tracking_share(name: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        samples = Path(scratch, "perf.data")
        command = run_command(name, _repeats_for(name, 1))
        measure(["perf", "record", "--event=cpu-clock:u", "--freq=5000", "--no-buildid", "--output", samples, *command])
        symbols = output_of(["perf", "script", "--fields=ip,sym", f"--input={samples}"]).splitlines()
    return sum(bool(_TRACKING.search(symbol)) for symbol in symbols) / len(symbols)


def _overhead(name: str) -> Row:
    size = (checked_folder(name) / "program.mlir").stat().st_size
    activations = activation_bytes(name)
    _, peak = measure_with_memory(run_command(name))
    bound = 2 * size + activations
    share = _tracking_share(name)
    sizes = map(megabytes, (size, activations, peak, bound))
    return Row([WORKLOADS[name].title, *sizes, f"{share:.2%}"], peak <= bound and share < 0.1)


TABLES = [
    Table(
        ["Workload", "`assay`", "Peer", "Its time", "Ratio", "Target"],
        {f"speed/{name}": partial(_speed, name) for name in _TARGETS}
        | {"speed/first-result": partial(_first_result, "mobilenet-tf")},
    ),
    Table(
        ["Model", "File", "Live activations", "Peak memory", "Bound", "Shape tracking"],
        {f"overhead/{name}": partial(_overhead, name) for name in _MODELS},
    ),
]
