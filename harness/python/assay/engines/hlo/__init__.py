"""XLA and StableHLO's own interpreter, from jaxlib."""
