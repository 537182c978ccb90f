"""The kinds of definition that TFLite records."""

from assay.engines.tfl.tensors import Operand, const, quantized, sparse, state
from recorder.tfl.ops import op
from recorder.tfl.programs import program

__all__ = ["Operand", "const", "op", "program", "quantized", "sparse", "state"]
