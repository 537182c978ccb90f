"""Writes programs and their edited copies as MLIR, with an input for each fault on which the real engine shows it."""

import importlib
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from planted.program import Edit, Program

Arrays = list[Any]
Runner = Callable[[Arrays], Arrays]
# From a function and an example of its inputs to its text and a way to run it.
Lowering = Callable[[Callable[..., Any], Arrays], tuple[str, Runner]]

_DRAWS = 5000
_SCALES = (0.0, 2.0**-27, 2.0**-20, 2.0**-10, 2.0**-4, 0.25, 1.0, 1.0, 1.0, 4.0, 32.0, 1024.0)
# Relative to a result's largest element. A witness shows a fault by more than the first; the right rewrites must agree
# on it within the second, which rules out an input that magnifies rounding.
_FAULT, _ROUNDING = 1e-3, 1e-5


def _draw(program: Program, seed: int) -> Arrays:
    random = np.random.default_rng(seed)
    coarse = seed % 2 == 1
    shared = random.choice(_SCALES)
    own = random.choice((0.0, 0.3, 1.0))
    return [x.draw(random, random.choice(_SCALES) if random.random() < own else shared, coarse) for x in program.inputs]


def _differ(before: Arrays, after: Arrays, tolerance: float) -> bool:
    for x, y in zip(before, after, strict=True):
        if (x.shape, x.dtype) != (y.shape, y.dtype):
            raise ValueError(f"an edit turns a result of {x.dtype}{x.shape} into {y.dtype}{y.shape}")
        room = tolerance * np.abs(x).max() + 1e-30 if x.dtype.kind == "f" else 0
        if not (np.abs(x.astype(np.float64) - y) <= room).all():
            return True
    return False


def _write_pairs(program: Program, folder: Path, lower: Lowering) -> None:
    example = _draw(program, 0)

    def write(path: Path, function: Callable[..., Any]) -> Runner:
        text, run = lower(function, example)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return run

    def path_of(kind: str, edit: Edit) -> Path:
        return folder / kind / (re.sub(r"\W+", "-", edit[0].lower()) + ".mlir")

    before = write(folder / "before.mlir", program.function)
    rewrites = [write(path_of("rewrites", edit), program.edited(edit)) for edit in program.rewrites]

    @cache
    def sound(seed: int) -> tuple[Arrays, Arrays] | None:
        inputs = _draw(program, seed)
        results = before(inputs)
        is_finite = all(np.isfinite(x).all() for x in results)
        is_sound = is_finite and not any(_differ(results, rewrite(inputs), _ROUNDING) for rewrite in rewrites)
        return (inputs, results) if is_sound else None

    for edit in program.faults:
        path = path_of("faults", edit)
        after = write(path, program.edited(edit))
        for inputs, results in filter(None, map(sound, range(_DRAWS))):
            if _differ(results, after(inputs), _FAULT):
                np.savez(path.with_suffix(".npz"), *inputs)
                break


def write_topics(lower: Lowering, arguments: Sequence[str] = sys.argv[1:]) -> None:
    """The arguments are a folder, and the topics to write into it, such as `tuning/losses`."""
    for topic in arguments[1:]:
        for program in importlib.import_module("planted." + topic.replace("/", ".")).PROGRAMS:
            _write_pairs(program, Path(arguments[0], topic, program.function.__name__), lower)
