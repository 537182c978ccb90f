"""Serves the backend that the command line names. Each is imported only when chosen, as the engines are apart."""

import functools
import importlib
import os
import sys

from assay.adapters.protocol import serve


def main(name: str) -> None:
    # Whatever an engine prints must not end up among the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    if name.startswith("tflite"):
        tflite = importlib.import_module("assay.adapters.tflite")
        kernels = name.partition("-")[2] or "xnnpack"
        serve(tflite.engine.version(kernels), functools.partial(tflite.run, kernels), replies)
    else:
        adapter = importlib.import_module(f"assay.adapters.{name.replace('-', '_')}")
        serve(adapter.VERSION, adapter.run, replies)


main(sys.argv[1])
