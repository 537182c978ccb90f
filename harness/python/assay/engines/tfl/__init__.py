"""TFLite's kernels, its converter and its flatbuffers."""
