"""Holds a framework's own run of a function to the interpreter. See docs/guide/python.md."""

import importlib
import re
import tempfile
from pathlib import Path
from typing import Any

from assay import api, errors
from assay.api.values import value_of
from assay.ir.elements import Array
from assay.testing.subject import Subject

__all__ = ["Mismatch", "assert_matches"]

# Each is a compilation.
_MOST_TRIALS = 200
_ERRORS = {
    api.Status.UNSUPPORTED: errors.UnsupportedError,
    api.Status.INVALID: errors.InvalidError,
    api.Status.INCONCLUSIVE: errors.InconclusiveError,
    api.Status.LIMIT: errors.LimitError,
}


class Mismatch(AssertionError):
    """The engine gives a result that the function's ops cannot."""

    def __init__(self, message: str, verdict: api.Verdict | None = None, case: Path | None = None) -> None:
        super().__init__(message)
        self.verdict, self.case = verdict, case


class _Engine:
    """Answers for the whole program with the function's own results, and has the framework compile any part of it."""

    def __init__(self, subject: Subject, program: api.Program, inputs: list[Array]) -> None:
        self.__name__ = subject.engine
        self.subject, self.whole, self.bits = subject, program.text, _bits(inputs)
        self.results = subject.results()
        self.has_answered = False

    def __call__(self, text: str, inputs: list[Array]) -> list[Array]:
        if text != self.whole or _bits(inputs) != self.bits:
            return self.subject.run(text, inputs)
        self.has_answered = True
        return self.results


def _bits(arrays: list[Array]) -> list[Any]:
    return [(each.shape, each.tolist() if each.dtype == object else each.tobytes()) for each in arrays]


def _write_case(name: str, program: api.Program, engine: _Engine, options: dict[str, Any]) -> tuple[Path | None, str]:
    try:
        reduction = api.reduce(program, backend=engine, max_trials=_MOST_TRIALS, **options)
    except errors.Error as error:
        return None, f"No case was written: {error.message}"
    if reduction is None:
        return None, "No case was written: the difference did not show again"
    path = Path(tempfile.mkdtemp(prefix="assay-"), re.sub(r"\W", "", name) + ".mlir")
    path.write_text(reduction.text)
    return path, f"Reduced to {reduction.ops} op{'s' * (reduction.ops != 1)}: {path}"


def assert_matches(function: Any, /, *args: Any, **kwargs: Any) -> None:
    """Calls a jitted JAX function or a `tf.function` once. Raises `Mismatch` unless rounding explains its results.

    If they cannot be judged it raises an `assay.Error`, and never passes.
    """
    __tracebackhide__ = True
    framework = "tensorflow" if hasattr(function, "get_concrete_function") else "jax"
    subject: Subject = importlib.import_module(f"assay.testing.on_{framework}").Call(function, args, kwargs)
    loaded = api.load(subject.traced)
    inputs = [value_of(each) for each in loaded._tensors(subject.args, subject.kwargs)]
    program = loaded.function("main")
    engine = _Engine(subject, program, inputs)
    options: dict[str, Any] = {"inputs": inputs, "matmul_precision": subject.matmul_precision}

    (verdict,) = api.diff(program, backend=engine, **options).functions
    if verdict.status == api.Status.PASS and engine.has_answered:
        return
    if verdict.status != api.Status.FAIL:
        raise _ERRORS.get(verdict.status, errors.InternalError)(f"{subject.name} was not judged: {verdict}")
    case, note = _write_case(subject.name, program, engine, options)
    place = f", at {verdict.origin}" if verdict.origin else ""
    culprit = f"The first op that diverges is {verdict.op}{place}\n" if verdict.op else ""
    raise Mismatch(
        f"{subject.name} on {subject.engine}: {verdict.reason}\n{culprit}{note}\n{verdict.detail}", verdict, case
    )
