"""Measures whole programs on one core: their time beside real engines, their memory, and the cost of shape tracking."""

import re
import tempfile
from functools import partial
from pathlib import Path

from benchmark import native
from benchmark.measure import (
    ASSAY,
    Command,
    Row,
    Table,
    compared,
    measure,
    measure_with_memory,
    median,
    megabytes,
    on_cores,
    output_of,
    repeats_for,
    seconds_per_run,
)
from benchmark.workloads import WORKLOADS, activation_bytes, checked_folder, peer_command, run_command

_MODELS = [name for name in WORKLOADS if name.startswith(("mobilenet", "transformer"))]
_INTERPRETER = "StableHLO's interpreter"
_REFERENCE_KERNELS = "TFLite's reference kernels"
_WITHIN_3X = 1 / 3
_WITHIN_HALF = 1 / 1.5

# The peer of each workload, and how many times faster than it assay should be.
_TARGETS = {
    "matmul": (_INTERPRETER, 1000),
    "convolution": (_INTERPRETER, 1000),
    "while-stablehlo": (_INTERPRETER, 150),
    "while-tf": ("TensorFlow", 15),
    "dataset": ("TensorFlow", 50),
    "mobilenet-tfl": (_REFERENCE_KERNELS, 20),
    "mobilenet-int8": (_REFERENCE_KERNELS, 20),
    "mobilenet-tf": ("TensorFlow", _WITHIN_HALF),
    "mobilenet-stablehlo": ("XLA", _WITHIN_3X),
    "transformer-tf": ("TensorFlow", _WITHIN_HALF),
    "tanh-tf": ("TensorFlow", _WITHIN_HALF),
    "transformer-stablehlo": ("XLA", _WITHIN_HALF),
    "resnet": ("XLA", _WITHIN_3X),
}

# The functions that hold values against their types, and those of the executor that they may be inlined into.
_TRACKING = re.compile(r"conforms|arePlain|check(Definitions|Returned)|run(Step|Region)|enterBlock|callFunction")


def _speed(name: str) -> Row:
    peer, target = _TARGETS[name]
    action = "interpret" if peer == _INTERPRETER else "time"
    command = peer_command(WORKLOADS[name].engines[-1], action, checked_folder(name))
    with on_cores(1):
        theirs = float(output_of(command))
        return compared(WORKLOADS[name].title, seconds_per_run(run_command(name)), peer, theirs, target)


def _first_result(name: str, file: str, title: str, peer: str, target: int) -> Row:
    folder = checked_folder(name)
    command: Command = [ASSAY, "run", folder / file, f"--input={folder}/input_0.npy", "--threads=1"]
    with on_cores(1):
        ours, theirs = median(measure(command) for _ in range(5)), measure(peer_command("tensorflow", "run", folder))
    return compared(f"{title}, process start to first result", ours.cpu, peer, theirs.cpu, target)


def _large_model() -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        measure(peer_command("tensorflow", "large", Path(scratch)))
        model = Path(scratch, "model.tflite")
        size = model.stat().st_size
        _, peak = measure_with_memory([ASSAY, "run", model, f"--input={scratch}/input_0.npy"])
    return Row(
        ["Four dense layers, `.tflite`", megabytes(size), "0.07 MB", megabytes(peak), megabytes(int(1.3 * size)), ""],
        peak < 1.3 * size,
    )


def _tracking_share(name: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        samples = Path(scratch, "perf.data")
        command = [*run_command(name), f"--repeat={repeats_for(run_command(name), 1)}"]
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
        | native.ROWS
        | {
            "speed/first-result": partial(
                _first_result, "mobilenet-tf", "program.mlir", "MobileNetV2, `tf`", "TensorFlow", 10
            ),
            "speed/first-tflite": partial(
                _first_result, "mobilenet-tfl", "model.tflite", "MobileNetV2, `.tflite`", "TFLite in Python", 50
            ),
        },
    ),
    Table(
        ["Model", "File", "Live activations", "Peak memory", "Bound", "Shape tracking"],
        {f"overhead/{name}": partial(_overhead, name) for name in _MODELS} | {"overhead/large": _large_model},
    ),
]
