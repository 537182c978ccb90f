"""Stand-ins for tf-opt and stablehlo-opt. See docs/guide/stand-ins.md."""


class UnableError(Exception):
    """The real tool could do this, and the stand-in cannot."""
