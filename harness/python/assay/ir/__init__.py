"""MLIR's types and text, with no engine behind them."""
