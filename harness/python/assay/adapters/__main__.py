"""Serves the backend that the command line names. Each is imported only when chosen, as the engines are apart."""

import argparse
import functools
import importlib
import os
import sys

from assay.adapters.protocol import serve


def main() -> None:
    parser = argparse.ArgumentParser("scripts/backend", allow_abbrev=False)
    parser.add_argument("name")
    parser.add_argument("--python", help="that has the engine")
    parser.add_argument("--platform", default="cpu", help="of xla or tensorflow")
    arguments = parser.parse_args()
    name = arguments.name
    if arguments.platform != "cpu" and name not in ("xla", "tensorflow"):
        parser.error(f"{name} runs only on the platform cpu")
    os.environ["JAX_PLATFORMS"] = os.environ["ASSAY_PLATFORM"] = arguments.platform
    # Whatever an engine prints must not end up among the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    if name.startswith("tflite"):
        tflite = importlib.import_module("assay.adapters.tflite")
        kernels = name.partition("-")[2] or "xnnpack"
        version = tflite.engine.version(kernels)
        run, script = functools.partial(tflite.run, kernels), functools.partial(tflite.script, kernels)
    else:
        adapter = importlib.import_module(f"assay.adapters.{name.replace('-', '_')}")
        version, run, script = adapter.VERSION, adapter.run, adapter.script
    serve(f"{version}, in {sys.executable}" if arguments.python else version, run, sys.stdin, replies, script)


main()
