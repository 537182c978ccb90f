"""The error that the layers of this package share."""


class Refusal(Exception):
    """An engine, or the code that feeds it, cannot take this program. A program that runs and fails is no refusal."""
