"""Loads and runs programs."""

import functools
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from assay import _native
from assay.api.convention import Convention
from assay.api.values import location_of, tensor_of, value_of
from assay.errors import Location, UnspecifiedWarning


@dataclass(frozen=True)
class Type:
    """As a program declares it."""

    text: str
    element_type: str
    shape: tuple[int | None, ...] | None
    """None without a rank, and with None for each dynamic size."""


def _types(types: Sequence[_native.Type]) -> list[Type]:
    shapes = [None if each.shape is None else tuple(n if n >= 0 else None for n in each.shape) for each in types]
    return [Type(each.text, each.element_type, shape) for each, shape in zip(types, shapes, strict=True)]


@dataclass(frozen=True)
class Step:
    """One run of one op."""

    op: str
    location: Location | None
    origin: Location | None
    """The line of Python that the op comes from, if the program tells."""
    name: str
    """Of its tensor or its node, if it has one."""
    _operands: list[_native.Tensor] = field(repr=False)
    _results: list[_native.Tensor] = field(repr=False)

    @property
    def operands(self) -> list[Any]:
        return [value_of(each) for each in self._operands]

    @property
    def results(self) -> list[Any]:
        return [value_of(each) for each in self._results]


class Program:
    """What `load` gives. Any number of threads may run it at once, and each run starts from fresh state."""

    def __init__(self, native: _native.Program, convention: Convention, entry: str) -> None:
        self._native, self._convention, self._entry = native, convention, entry

    @property
    def functions(self) -> list[str]:
        return self._native.functions()

    def function(self, name: str) -> "Program":
        """The same module, entered at another function or signature."""
        self._native.input_types(name)
        return Program(self._native, Convention(), name)

    @property
    def input_types(self) -> list[Type]:
        return _types(self._native.input_types(self._entry))

    @property
    def result_types(self) -> list[Type]:
        return _types(self._native.result_types(self._entry))

    @property
    def text(self) -> str:
        """The function as a module in MLIR's generic form, as a backend gets it."""
        return self._native.text(self._entry)

    def run(
        self,
        *args: Any,
        seed: int = 0,
        timeout: float | None = None,
        max_steps: int | None = None,
        on_op: Callable[[Step], None] | None = None,
    ) -> list[Any]:
        """The results, as a flat list of arrays. `on_op` is called each time that an op has run."""
        return self._run(self._tensors(args, {}), seed, timeout, max_steps, on_op)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Takes and returns what the function of JAX or TensorFlow does. For any other program it is `run`."""
        return self._convention.returned(self._run(self._tensors(args, kwargs), 0, None, None, None))

    def trace(self, *args: Any, seed: int = 0) -> list[Step]:
        """Every op that runs, with its values. A loop or a call comes after the ops inside it."""
        steps: list[Step] = []
        self.run(*args, seed=seed, on_op=steps.append)
        return steps

    @functools.cached_property
    def _element_types(self) -> list[str]:
        return [each.element_type for each in self.input_types if not each.text.endswith(".token")]

    def _tensors(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[_native.Tensor]:
        inputs, types = self._convention.inputs(args, kwargs), self._element_types
        return list(map(tensor_of, inputs, types) if len(inputs) == len(types) else map(tensor_of, inputs))

    def _run(
        self,
        inputs: list[_native.Tensor],
        seed: int,
        timeout: float | None,
        max_steps: int | None,
        on_op: Callable[[Step], None] | None,
    ) -> list[Any]:
        observer = None if on_op is None else functools.partial(_observe, on_op)
        values: list[Any] = []
        for result in self._native.run(inputs, self._entry, seed, timeout, max_steps, observer):
            if result.is_unspecified:
                message = f"result {len(values)} is unspecified: an engine may give other values"
                warnings.warn(message, UnspecifiedWarning, stacklevel=3)
            values.append(value_of(result))
        return values


def _observe(on_op: Callable[[Step], None], op: str, location: Any, origin: Any, *rest: Any) -> None:
    on_op(Step(op, location_of(location), location_of(origin), *rest))


def _is_a(value: Any, module: str, *path: str) -> bool:
    """Without importing a framework that the user has not."""
    return module in sys.modules and isinstance(value, functools.reduce(getattr, path, sys.modules[module]))  # type: ignore[arg-type]


def load(source: Any) -> Program:
    """From a path, text or bytes in any format that the command line takes, or from a JAX `Lowered` or `Exported`, or
    a TensorFlow concrete function."""
    if isinstance(source, Program):
        return source
    is_text = isinstance(source, str) and ("\n" in source or "{" in source) and not os.path.exists(source)
    if is_text or isinstance(source, bytes):
        return Program(_native.Program.parse(source, "<text>"), Convention(), "")
    if isinstance(source, str | os.PathLike):
        return Program(_native.Program.load(os.fsdecode(source)), Convention(), "")
    text, convention = _from_framework(source)
    return Program(_native.Program.parse(text, f"<{type(source).__name__}>"), convention, "")


def _from_framework(source: Any) -> tuple[str, Convention]:
    if _is_a(source, "jax", "stages", "Lowered") or _is_a(source, "jax", "export", "Exported"):
        from assay.api import from_jax

        return from_jax.of_lowered(source) if hasattr(source, "as_text") else from_jax.of_exported(source)
    if _is_a(source, "tensorflow", "types", "experimental", "ConcreteFunction"):
        from assay.api import from_tensorflow

        return from_tensorflow.of_concrete(source)
    hint = "; give `f.lower(*args)` or `f.get_concrete_function(*args)`" if callable(source) else ""
    raise TypeError(f"{type(source).__name__} is no program{hint}")
