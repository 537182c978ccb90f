"""Runs `assay diff` on each planted fault and right rewrite. Other flags go to `assay diff`.

Exits 1 if a fault is called equivalent, or fewer than 98% of them are findings.
"""

import argparse
import ast
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUILD = _PACKAGE.parents[1] / "build"
_VERDICTS = {0: "equivalent", 1: "finding", 3: "unsupported", 4: "limit", 5: "inconclusive"}
_DUE = {"faults": "finding", "rewrites": "equivalent"}


def _renew(topics: list[str], pairs: Path) -> None:
    """Writes the pairs of each topic whose code has changed, in one process for each engine."""
    code = {topic: ast.dump(ast.parse((_PACKAGE / f"{topic}.py").read_text())) for topic in topics}
    stamps = {topic: pairs / topic / "stamp" for topic in topics}
    stale = [topic for topic in topics if not stamps[topic].exists() or stamps[topic].read_text() != code[topic]]
    for engine in ("jax", "tensorflow"):
        own = [topic for topic in stale if ("/tensorflow_" in topic) == (engine == "tensorflow")]
        if not own:
            continue
        for topic in own:
            if (pairs / topic).exists():
                shutil.rmtree(pairs / topic)
        home = subprocess.check_output([_PACKAGE.parent / "engines", engine], text=True).strip()
        settings = {"TF_CPP_MIN_LOG_LEVEL": "2", "TF_ENABLE_ONEDNN_OPTS": "0"}
        command = [f"{home}/bin/python", "-P", "-m", f"planted.lower_{engine}", str(pairs), *own]
        subprocess.run(command, env=os.environ | settings, check=True)
        for topic in own:
            stamps[topic].write_text(code[topic])


def _diff(assay: Path, after: Path, flags: list[str]) -> tuple[str, str]:
    """The verdict, and the first line that gives it."""
    command = [str(assay), "diff", str(after.parents[1] / "before.mlir"), str(after), *flags]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return _VERDICTS.get(run.returncode, f"exit {run.returncode}"), run.stdout.partition("\n")[0]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/measure_diff", description=__doc__, allow_abbrev=False)
    parser.add_argument("name", help="a set, or a topic of one: held_out, tuning, tuning/losses")
    parser.add_argument("--assay", type=Path, default=_BUILD / "assay")
    parser.add_argument("--pairs", type=Path, default=_BUILD / "planted", metavar="DIR", help="keep the pairs here")
    parser.add_argument("--only", choices=_DUE, help="run these pairs alone")
    options, flags = parser.parse_known_args()
    topics = [f"{path.parent.name}/{path.stem}" for path in sorted(_PACKAGE.glob("*/[a-z]*.py"))]
    topics = [topic for topic in topics if Path(topic).is_relative_to(options.name)]
    if not topics:
        parser.error(f"no set or topic is named {options.name}")
    _renew(topics, options.pairs)

    start = sum(os.times()[2:4])
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in _DUE}
    for kind in [options.only] if options.only else _DUE:
        for after in (path for topic in topics for path in sorted(options.pairs.glob(f"{topic}/*/{kind}/*.mlir"))):
            name, witness = after.relative_to(options.pairs), after.with_suffix(".npz")
            if kind == "faults" and not witness.exists():
                print(f"{name}: left out, for want of a witness")
                continue
            verdict, line = _diff(options.assay, after, flags)
            counts[kind][verdict] += 1
            # A miss that its witness does not mend is the judge's, and not the search's.
            if verdict != _DUE[kind] and kind == "faults":
                line += f" (on its witness: {_diff(options.assay, after, [*flags, f'--input={witness}'])[0]})"
            if verdict != _DUE[kind]:
                print(f"{name}: {line}", flush=True)
        print(f"{counts[kind].total()} {kind}: " + ", ".join(f"{n} {x}" for x, n in counts[kind].most_common()))
    print(f"assay took {sum(os.times()[2:4]) - start:.0f} s of CPU")
    faults = counts["faults"]
    return int(faults["equivalent"] > 0 or faults["finding"] < 0.98 * faults.total())


sys.exit(main())
