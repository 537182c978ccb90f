"""The programs that are timed, as case folders that the engines build once."""

import functools
import hashlib
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmark.measure import ASSAY, ROOT, Command, measure

# The modules that build workloads. Whenever one of them changes, all are built anew.
_BUILDERS = ("networks.py", "peer.py", "jax_peer.py", "tensorflow_peer.py")


class Workload(NamedTuple):
    title: str
    engines: tuple[str, ...]  # Each does its part of the building in turn, and the last is the one that runs it.


WORKLOADS = {
    "matmul": Workload("128x128x128 matrix product, StableHLO", ("jax",)),
    "convolution": Workload("Small convolution, StableHLO", ("jax",)),
    "while-stablehlo": Workload("Scalar loop of 1M iterations, StableHLO", ("jax",)),
    "while-tf": Workload("Scalar loop of 1M iterations, `tf`", ("tensorflow",)),
    "dataset": Workload("Dataset of 1M elements, `tf`", ("tensorflow",)),
    "mobilenet-tfl": Workload("MobileNetV2, float `tfl`", ("tensorflow",)),
    "mobilenet-int8": Workload("MobileNetV2, int8 `tfl`", ("tensorflow",)),
    "mobilenet-tf": Workload("MobileNetV2, `tf`", ("tensorflow",)),
    "mobilenet-stablehlo": Workload("MobileNetV2, StableHLO", ("tensorflow", "jax")),
    "transformer-tf": Workload("Transformer, `tf`", ("tensorflow",)),
    "tanh-tf": Workload("Transformer with `tanh` and `Pow`, `tf`", ("tensorflow",)),
    "transformer-stablehlo": Workload("Transformer, StableHLO", ("tensorflow", "jax")),
    "resnet": Workload("Small ResNet, StableHLO", ("jax",)),
}


@functools.cache
def _cache() -> Path:
    sources = b"".join(Path(__file__).with_name(name).read_bytes() for name in _BUILDERS)
    return ROOT / "build/workloads" / hashlib.sha256(sources).hexdigest()[:8]


@functools.cache
def _python(engine: str) -> Path:
    found = subprocess.run([ROOT / "scripts/engines", engine], stdout=subprocess.PIPE, text=True, check=True)
    return Path(found.stdout.strip(), "bin/python")


def peer_command(engine: str, action: str, folder: Path) -> Command:
    return [_python(engine), "-P", "-m", f"benchmark.{engine}_peer", action, folder]


@functools.cache
def checked_folder(name: str) -> Path:
    """The workload's case folder, once assay has given the engine's results for it."""
    folder = _cache() / name
    if not (folder / "case.json").exists():
        print(f"building {folder}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        for engine in WORKLOADS[name].engines:
            measure(peer_command(engine, "build", folder))
    measure([ASSAY, "check", folder])
    return folder


def run_command(name: str) -> Command:
    folder = checked_folder(name)
    inputs = [folder / f"input_{number}.npy" for number in range(len(list(folder.glob("input_*.npy"))))]
    flags = [f"--input={path}" for path in inputs]
    return [ASSAY, "run", folder / "program.mlir", *flags, "--threads=1"]


def activation_bytes(name: str) -> int:
    return int(json.loads((checked_folder(name) / "activations.json").read_text()))
