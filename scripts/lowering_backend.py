#!/usr/bin/env python3
"""A backend for `tf` programs that lowers them to StableHLO with TensorFlow's passes and hands them to the xla adapter.

Use it as `--backend scripts/lowering_backend.py`.
"""

import json
import subprocess
import sys
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
PIPELINE = (
    "tf-standard-pipeline,tf-functional-control-flow-to-regions,inline,tf-shape-inference,"
    "xla-legalize-tf{device-type=XLA_CPU_JIT legalize-chlo=true},canonicalize,symbol-dce,hlo-legalize-to-stablehlo"
)
LOWER = [str(SCRIPTS / "tf-opt"), f"-pass-pipeline=builtin.module({PIPELINE})", "-mlir-print-op-generic"]

with subprocess.Popen([SCRIPTS / "backend", "xla"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as xla:
    assert xla.stdin and xla.stdout
    print(xla.stdout.readline(), end="", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        program = Path(request["program"])
        lowered = subprocess.run(LOWER, input=program.read_text(), capture_output=True, text=True, check=False)
        if lowered.returncode != 0:
            reply = {"request_id": request["request_id"], "status": "unsupported", "message": lowered.stderr}
            print(json.dumps(reply), flush=True)
            continue
        program.write_text(lowered.stdout)
        print(line, end="", file=xla.stdin, flush=True)
        print(xla.stdout.readline() or sys.exit("the xla adapter has ended"), end="", flush=True)
