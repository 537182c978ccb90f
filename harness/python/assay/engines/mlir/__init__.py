"""MLIR's own passes, and the machine code that they give."""
