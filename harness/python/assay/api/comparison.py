"""`diff` and `reduce`. Each keyword is the command's flag of that name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from assay import _native
from assay.api.callables import Backend, Pass, native_backend, native_pass
from assay.api.program import Program, load
from assay.api.results import Diff, Reduction, verdict_of


class Options(TypedDict, total=False):
    floats: Literal["ieee", "finite"]
    rtol: float
    atol: float
    matmul_precision: Literal["f32", "tf32", "bf16"]
    seed: int
    timeout: float | None


_DEFAULTS: Options = {"floats": "ieee", "rtol": 0, "atol": 0, "matmul_precision": "f32", "seed": 0, "timeout": None}


def _other(after: Any, passes: Pass | Sequence[Pass] | None, backend: Backend | None) -> "_native.Other":
    if [after, passes, backend].count(None) != 2:
        raise TypeError("give one of a second program, `passes` and `backend`")
    if backend is not None:
        return native_backend(backend)
    if passes is None:
        return load(after)._native
    return [native_pass(each) for each in ([passes] if isinstance(passes, str) or callable(passes) else passes)]


def _options(
    program: Program, inputs: Sequence[Any] | None, options: Options, samples: Any = (), domains: Sequence[str] = ()
) -> _native.DiffOptions:
    if unknown := set(options) - set(_DEFAULTS):
        raise TypeError(f"there is no option {unknown.pop()}; the options are {', '.join(_DEFAULTS)}")

    def tensors(args: Any) -> list[_native.Tensor]:
        if not isinstance(args, tuple | list):
            raise TypeError(f"inputs are a tuple or list of arguments, not {type(args).__name__}")
        return program._tensors(args, {})

    given = None if inputs is None else tensors(inputs)
    return _native.DiffOptions(program._entry, given, [*map(tensors, samples)], domains, **(_DEFAULTS | options))


def diff(
    before: Any,
    after: Any = None,
    *,
    passes: Pass | Sequence[Pass] | None = None,
    backend: Backend | None = None,
    inputs: Sequence[Any] | None = None,
    samples: Iterable[Sequence[Any]] = (),
    domains: Mapping[int | Literal["floats"], tuple[float | None, float | None]] | None = None,
    **options: Unpack[Options],
) -> Diff:
    """Holds a program against a second one, against what passes make of it, or against a backend's run of it."""
    program = load(before)
    ends = {key: ":".join("" if end is None else str(end) for end in pair) for key, pair in (domains or {}).items()}
    native = _options(program, inputs, options, samples, [f"{key}={text}" for key, text in ends.items()])
    result = _native.diff(program._native, _other(after, passes, backend), native)
    return Diff(result.equivalent, [verdict_of(each) for each in result.functions])


def reduce(
    before: Any,
    after: Any = None,
    *,
    passes: Pass | Sequence[Pass] | None = None,
    backend: Backend | None = None,
    inputs: Sequence[Any] | None = None,
    max_trials: int = 1000,
    **options: Unpack[Options],
) -> Reduction | None:
    """Shrinks the program while it fails as `diff` would find. None if it finds nothing, which proves nothing."""
    program = load(before)
    found = _native.reduce(
        program._native, _other(after, passes, backend), _options(program, inputs, options), max_trials
    )
    if found is None:
        return None
    return Reduction(found.text, found.failure, found.op, found.ops, found.trials, found.is_finished)
