"""What the two engines' sides of the benchmark share: case folders, and the timing of a run."""

import json
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from assay.ir.elements import Array

ITERATIONS = 1_000_000


def normal(seed: int, *shape: int) -> Array:
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def write_program(folder: Path, text: str, inputs: Sequence[Array]) -> None:
    (folder / "program.mlir").write_text(text)
    for number, array in enumerate(inputs):
        np.save(folder / f"input_{number}.npy", array)


def read_inputs(folder: Path) -> list[Array]:
    return [np.load(folder / f"input_{number}.npy") for number in range(len(list(folder.glob("input_*.npy"))))]


def record(folder: Path, run: Callable[[Sequence[Array]], Array], engine: str) -> None:
    """Completes the case. Random weights easily give a result that would hide any fault, which is refused."""
    inputs = read_inputs(folder)
    result = run(inputs)
    if result.ndim > 0:
        moved = np.abs(result.astype(float) - run([np.flip(inputs[0]), *inputs[1:]]))
        if len(np.unique(result)) < min(result.size, 100) or not np.median(moved) > 0.01:
            raise ValueError(f"the result of {folder.name} is nearly uniform, or hardly depends on the input")
    np.save(folder / "output_0.npy", result)
    case = {"entry": "main", "recorded_with": engine, "rtol": 1e-4, "atol": 5e-4}
    (folder / "case.json").write_text(json.dumps(case))


def print_seconds(run: Callable[[], object]) -> None:
    """The median CPU time of the runs that fill a second, after one to warm up unless that takes seconds itself."""
    times: list[float] = []
    while not times or (sum(times[1:]) < 1 and times[0] < 2):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    print(statistics.median(times[1:] or times))
