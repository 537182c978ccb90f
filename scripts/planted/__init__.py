"""Measures `assay diff` on faults planted in JAX and TensorFlow programs. docs/results.md gives the method."""
