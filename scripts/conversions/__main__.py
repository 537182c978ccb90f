"""Prints the tables of docs/results.md. Exits 1 on a false alarm, or if too many faults are missed."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from conversions import FORMS, NETWORKS

_ASSAY = os.environ.get("ASSAY", Path(__file__).resolve().parents[2] / "build/assay")
_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "assay/conversions"
_LEAST_LOCATED, _MOST_STEPS_MISSED = 0.95, 4
# TFLite cannot run the first either. In the second, the converter leaves the first state without a scale.
_UNSUPPORTED = (("transformer", "16x8"), ("recurrent", "16x8"))
_OUTCOMES = ("found at its layer", "doubted at its layer", "blamed elsewhere", "equivalent")


def _diff(before: Path, after: Path, samples: Path | None) -> Any:
    with tempfile.NamedTemporaryFile() as report:
        given = ["--samples", str(samples)] if samples else []
        command = [str(_ASSAY), "diff", str(before), str(after), "--threads", "1", "--report", report.name, *given]
        subprocess.run(command, check=False, stdout=subprocess.DEVNULL)
        return json.loads(Path(report.name).read_text())["cases"][0]


def _models(cache: Path, seed: int) -> Path:
    folder = cache / f"models-{seed}"
    for network in NETWORKS:
        if not (folder / network / f"{FORMS[-1]}.tflite").exists():
            from conversions import models

            models.write(folder / network, seed)
    return folder


def _right(models: Path, networks: list[str], data: str | None) -> bool:
    print(f"\n| Right conversions, on {data or 'no samples'} | {' | '.join(FORMS)} |\n|---|{'---|' * len(FORMS)}")
    misses = []
    for network in networks:
        folder = models / network
        samples = folder / data if data else None
        cases = [_diff(folder / "saved_model.mlir", folder / f"{form}.tflite", samples) for form in FORMS]
        print(f"| {network} | {' | '.join(case['status'] for case in cases)} |", flush=True)
        misses += [
            f"{network}, {form}: {case['reason']}"
            for form, case in zip(FORMS, cases, strict=True)
            if case["status"] != ("unsupported" if (network, form) in _UNSUPPORTED else "pass")
        ]
    print(*misses, sep="\n", file=sys.stderr)
    return not misses


def _outcome(case: Any, fault: Any) -> str:
    if case["status"] == "pass":
        return "equivalent"
    conversion = case.get("conversion", {})
    layer = conversion.get("fault", {}).get("layer")
    # A kernel that refuses its parameters, as a concatenation does unequal scales, is named by its error.
    if case["status"] == "fail" and layer is None and any(f"({name}):" in case["reason"] for name in fault["layers"]):
        return "found at its layer"
    if layer is None or conversion["layers"][layer].get("name") not in fault["layers"]:
        return "blamed elsewhere"
    return "found at its layer" if case["status"] == "fail" else "doubted at its layer"


def _faults(models: Path, folder: Path, data: str | None) -> bool:
    faults = json.loads((folder / "faults.json").read_text())
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    causes: dict[str, Counter[str]] = defaultdict(Counter)
    missed = 0
    for number, fault in enumerate(faults):
        network = models / fault["network"]
        case = _diff(network / fault["before"], folder / f"{number}.tflite", network / data if data else None)
        outcome = _outcome(case, fault)
        for row in (fault["kind"], fault["depth"], "all"):
            outcomes[row][outcome] += 1
        if outcome.endswith("its layer"):
            causes[fault["kind"]][case.get("conversion", {}).get("fault", {}).get("cause", "error")] += 1
        missed += outcome == "equivalent" and fault["steps"] > _MOST_STEPS_MISSED
        if outcome != _OUTCOMES[0]:
            print(f"fault {number}, {outcome}: {fault}\n  {case['reason']}", file=sys.stderr, flush=True)
    print(
        f"\n| Faults, on {data or 'no samples'} | {' | '.join(_OUTCOMES)} | causes named |\n|---|---|---|---|---|---|"
    )
    for row in (*dict.fromkeys(fault["kind"] for fault in faults), "early", "middle", "late", "all"):
        named = ", ".join(f"{cause} {count}" for cause, count in causes[row].most_common())
        print(f"| {row} | {' | '.join(str(outcomes[row][outcome]) for outcome in _OUTCOMES)} | {named} |")
    print(f"\nEquivalent, though they move a layer by over {_MOST_STEPS_MISSED} steps: {missed}")
    return missed == 0 and outcomes["all"][_OUTCOMES[0]] >= _LEAST_LOCATED * len(faults)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/measure-conversions", description=__doc__)
    parser.add_argument("what", choices=("right", "faults"))
    parser.add_argument("--seed", type=int, default=9, help="of the weights and the faults; 1 to 8 tuned the rules")
    parser.add_argument("--count", type=int, default=220, help="of faults")
    parser.add_argument("--samples", choices=("calibration.npy", "held_out.npy"), help="to give to assay diff")
    parser.add_argument(
        "--networks", nargs="+", choices=NETWORKS, default=NETWORKS, help="whose right conversions count"
    )
    parser.add_argument("--cache", type=Path, default=_CACHE, help="the folder that keeps the models")
    arguments = parser.parse_args()
    models = _models(arguments.cache, arguments.seed)
    if arguments.what == "right":
        return int(not _right(models, arguments.networks, arguments.samples))
    folder = arguments.cache / f"faults-{arguments.seed}-{arguments.count}"
    if not (folder / "faults.json").exists():
        from conversions import faults

        faults.write(models, folder, arguments.count, arguments.seed)
    return int(not _faults(models, folder, arguments.samples))


sys.exit(main())
