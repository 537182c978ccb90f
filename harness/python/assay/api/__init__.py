"""The names that `import assay` gives."""

from assay._native import version
from assay.api.comparison import diff, reduce
from assay.api.program import Program, Step, Type, load
from assay.api.results import Diff, Reduction, Report, Status, Verdict
from assay.api.suite import check
from assay.errors import (
    CheckError,
    ContradictionError,
    Error,
    InconclusiveError,
    InternalError,
    InvalidError,
    LimitError,
    Location,
    RunError,
    UndefinedBehaviourError,
    UnspecifiedWarning,
    UnsupportedError,
)

__all__ = [
    "CheckError",
    "ContradictionError",
    "Diff",
    "Error",
    "InconclusiveError",
    "InternalError",
    "InvalidError",
    "LimitError",
    "Location",
    "Program",
    "Reduction",
    "Report",
    "RunError",
    "Status",
    "Step",
    "Type",
    "UndefinedBehaviourError",
    "UnspecifiedWarning",
    "UnsupportedError",
    "Verdict",
    "check",
    "diff",
    "load",
    "reduce",
    "version",
]
