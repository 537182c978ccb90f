"""A reference interpreter and conformance harness for tensor MLIR. See docs/guide/python.md."""

import importlib

# The command and the adapters start through this package too, and need neither `typing`, NumPy nor the native module.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from assay import testing as testing
    from assay.api import *  # noqa: F403
else:

    def __getattr__(name):
        if name == "testing":
            return importlib.import_module("assay.testing")
        # `from assay import errors` asks here before it looks for a module.
        if name[0].isupper() or name in ("__all__", "check", "diff", "load", "reduce", "version"):
            return globals().setdefault(name, getattr(importlib.import_module("assay.api"), name))
        raise AttributeError(f"module 'assay' has no attribute '{name}'")

    def __dir__():
        return [*__getattr__("__all__"), "testing"]
