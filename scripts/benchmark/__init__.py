"""Measures assay beside real engines and tools. docs/performance.md gives the method."""
