"""What `assert_matches` needs of a framework."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from assay.ir.elements import Array


class Subject(ABC):
    """One call of a function."""

    name: str
    engine: str
    traced: Any
    """What `load` takes."""
    args: Sequence[Any]
    kwargs: Mapping[str, Any]
    """The arguments that the traced function takes."""
    matmul_precision: str
    """To which the device rounds the factors of an f32 product by default."""

    @abstractmethod
    def results(self) -> list[Array]:
        """Makes the call."""

    @abstractmethod
    def run(self, text: str, inputs: list[Array]) -> list[Array]:
        """Any other program, on the same device."""
