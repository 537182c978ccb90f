"""The kinds of definition that JAX records, for StableHLO, MHLO and CHLO."""

from recorder.hlo.ops import derived_op, op, program, written
from recorder.hlo.text import body, record, region, typed

__all__ = ["body", "derived_op", "op", "program", "record", "region", "typed", "written"]
