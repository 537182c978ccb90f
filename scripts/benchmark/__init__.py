"""Measures assay beside real engines and tools. docs/results.md gives the method."""
