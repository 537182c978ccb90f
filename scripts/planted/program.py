"""A function, the inputs that it is meant for, and the edits that make it wrong or leave it right."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# What it does, the text that it replaces in the function's source, and the replacement.
Edit = tuple[str, str, str]


class Floats:
    """An f32 argument. `notable` values are mixed into some draws, to reach a program's thresholds."""

    def __init__(self, *shape: int, signed: bool = True, notable: Sequence[float] = ()) -> None:
        self.shape, self.signed, self.notable = shape, signed, notable

    def draw(self, random: np.random.Generator, scale: float, coarse: bool) -> Any:
        values = random.standard_normal(self.shape)
        values = (np.round(values * 2) / 2 if coarse else values) * scale + 0.0
        if self.notable:
            share = random.choice((0, 0.5, 1))
            values = np.where(random.random(self.shape) < share, random.choice(self.notable, self.shape), values)
        return np.asarray(values if self.signed else np.abs(values), np.float32)


class Integers:
    """An i32 argument with elements from `among`."""

    def __init__(self, *shape: int, among: Sequence[int]) -> None:
        self.shape, self.among = shape, among

    def draw(self, random: np.random.Generator, scale: float, coarse: bool) -> Any:
        pool = random.choice(self.among, random.integers(1, 4)) if coarse and random.random() < 0.5 else self.among
        return np.asarray(random.choice(pool, self.shape), np.int32)


@dataclass
class Program:
    function: Callable[..., Any]
    inputs: Sequence[Floats | Integers]
    faults: Sequence[Edit]
    rewrites: Sequence[Edit]

    def edited(self, edit: Edit) -> Any:
        _, old, new = edit
        source = inspect.getsource(self.function)
        if source.count(old) != 1:
            raise ValueError(f"{self.function.__name__} has `{old}` {source.count(old)} times")
        scope = dict(self.function.__globals__)
        exec(source.replace(old, new), scope)
        return scope[self.function.__name__]
