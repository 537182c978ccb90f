"""How a call's arguments become a program's inputs, and its results what the call returns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any


def _is_array(value: Any) -> bool:
    """Or a list that NumPy would take for one."""
    if isinstance(value, list):
        return all(isinstance(item, int | float | complex | str | bytes | list) and _is_array(item) for item in value)
    return not isinstance(value, tuple | Mapping)


def _leaves(tree: Any) -> Iterator[Any]:
    if not _is_array(tree):
        for branch in [tree[key] for key in sorted(tree)] if isinstance(tree, Mapping) else tree:
            yield from _leaves(branch)
    elif tree is not None:
        yield tree


class Convention:
    """That of a program from a file: the leaves of the arguments in JAX's order, and a list of results."""

    def inputs(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Sequence[Any]:
        if kwargs:
            raise TypeError("a program from a file or from text takes no keyword arguments")
        if all(hasattr(arg, "dtype") for arg in args):
            return args
        return list(_leaves(tuple(args)))

    def returned(self, results: list[Any]) -> Any:
        return results
