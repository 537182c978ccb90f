"""Python's callables as passes and backends."""

import traceback
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from assay import _native
from assay.api.values import tensor_of, value_of
from assay.errors import Refusal
from assay.ir.elements import Array

Pass: TypeAlias = str | Callable[[str], str | bytes]
"""A command, or a function from a module's text to another."""
Run: TypeAlias = Callable[[str, list[Array]], Any]
Backend: TypeAlias = str | Run
"""What `--backend` takes, or a function from a module's text and its inputs to its results."""

REFUSALS = (NotImplementedError, Refusal)


def name_of(call: Any) -> str:
    return str(getattr(call, "__name__", type(call).__name__)).strip("<>")


def message_of(error: Exception) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


def results_of(run: Run, text: str, inputs: list[Array]) -> list[Array]:
    results = run(text, inputs)
    return [np.asarray(each) for each in (results if isinstance(results, Sequence) else [results])]


def native_pass(given: Pass) -> _native.Pass:
    if isinstance(given, str):
        return _native.Pass(given, None)

    def rewrite(text: str) -> str | bytes | _native.Fault:
        try:
            rewritten = given(text)
        except Exception as error:
            return _native.Fault(isinstance(error, REFUSALS), message_of(error))
        if not isinstance(rewritten, str | bytes):
            raise TypeError(f"the pass {name_of(given)} must return text, not {type(rewritten).__name__}")
        return rewritten

    return _native.Pass(name_of(given), rewrite)


def native_backend(given: Backend) -> _native.Backend:
    if isinstance(given, str):
        return _native.Backend(given, None)

    def run(text: str, inputs: list[_native.Tensor]) -> list[_native.Tensor] | _native.Fault:
        try:
            results = results_of(given, text, [value_of(each) for each in inputs])
        except Exception as error:
            return _native.Fault(isinstance(error, REFUSALS), message_of(error))
        return [tensor_of(each) for each in results]

    return _native.Backend(name_of(given), run)
