"""A function that JAX has lowered or exported, as a program."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from assay.api.convention import Convention
from assay.errors import InvalidError


def _is_key(dtype: Any) -> bool:
    return bool(jax.dtypes.issubdtype(dtype, jax.dtypes.prng_key))


def plain(leaf: Any) -> Any:
    """A key as its bits, and NumPy's numbers in the width that JAX would give them."""
    if not hasattr(leaf, "dtype"):
        return leaf
    if _is_key(leaf.dtype):
        leaf = jax.random.key_data(leaf)
    array = np.asarray(leaf)
    return (
        array if isinstance(leaf, jax.Array) else array.astype(jax.dtypes.canonicalize_dtype(array.dtype), copy=False)
    )


@dataclass
class JaxConvention(Convention):
    arguments: Any
    """The tree of `(args, kwargs)`."""
    kept: Sequence[int]
    """The leaves that the program takes. JAX drops those that it does not use."""
    results: Any
    result_dtypes: Sequence[Any]
    leading: Sequence[Any] = ()

    def inputs(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Sequence[Any]:
        try:
            leaves = self.arguments.flatten_up_to((tuple(args), dict(kwargs)))
        except ValueError as error:
            leaves = list(args)
            if kwargs or len(args) != self.arguments.num_leaves or not all(hasattr(arg, "dtype") for arg in args):
                raise InvalidError(f"the function takes {self.arguments}, without static arguments: {error}") from None
        return [*self.leading, *(plain(leaves[position]) for position in self.kept)]

    def returned(self, results: list[Any]) -> Any:
        # The tokens of effects come first.
        leaves = zip(results[len(results) - len(self.result_dtypes) :], self.result_dtypes, strict=True)
        return self.results.unflatten(
            jax.random.wrap_key_data(leaf, impl=dtype._impl) if _is_key(dtype) else leaf for leaf, dtype in leaves
        )


def of_lowered(lowered: Any) -> tuple[str, JaxConvention]:
    kept = sorted(lowered._lowering.compile_args["kept_var_idx"])
    dtypes = [info.dtype for info in jax.tree.leaves(lowered.out_info)]
    return lowered.as_text(debug_info=True), JaxConvention(lowered.in_tree, kept, lowered.out_tree, dtypes)


def of_exported(exported: Any) -> tuple[str, JaxConvention]:
    platforms = exported.platforms
    index = [platforms.index("cpu") if "cpu" in platforms else 0] if len(platforms) > 1 else []
    dtypes = [aval.dtype for aval in exported.out_avals]
    convention = JaxConvention(exported.in_tree, exported.module_kept_var_idx, exported.out_tree, dtypes, index)
    return exported.mlir_module(), convention
