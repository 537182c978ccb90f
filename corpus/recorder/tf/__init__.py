"""The kinds of definition that TensorFlow records."""

from assay.engines.tf.engine import dtype
from recorder.tf.ops import op
from recorder.tf.programs import graph, program, written

__all__ = ["dtype", "graph", "op", "program", "written"]
