"""TensorFlow's kernels."""
