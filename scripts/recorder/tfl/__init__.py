"""The kinds of definition that TFLite records."""

from recorder.tfl.ops import op
from recorder.tfl.programs import program
from recorder.tfl.tensors import Operand, const, quantized, sparse, state

__all__ = ["Operand", "const", "op", "program", "quantized", "sparse", "state"]
