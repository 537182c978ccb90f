"""The kinds of definition that JAX records, for StableHLO, MHLO and CHLO."""

from recorder.hlo.ops import collective, derived_op, op, program, written
from recorder.hlo.text import body, on_grid, record, region, typed

__all__ = ["body", "collective", "derived_op", "on_grid", "op", "program", "record", "region", "typed", "written"]
