"""Turns the files that TensorFlow saves into programs with all their constants. See docs/guide/import.md."""


class ModelError(Exception):
    """A model cannot be imported; the message says why."""
