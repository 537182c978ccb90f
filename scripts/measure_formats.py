"""Writes case folders of StableHLO in each form that jaxlib and XLA have, and checks them in that form.

Run it with JAX's Python, `"$(scripts/engines jax)/bin/python"`. It exits 1 if a form passes under 97% of its cases or
gets one wrong, or if `assay diff` misjudges a dump. docs/results.md gives the figures.
"""

import argparse
import io
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import jax.extend
from jax._src.interpreters.mlir import make_ir_context
from jax._src.lib import lapack
from jaxlib import _jax, xla_client
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

ASSAY = Path(__file__).resolve().parents[1] / "build/assay"
LEAST_SHARE = 0.97
# The entry's root, if it is an array of real numbers or integers.
ROOT = re.compile(r"(?ms)^(ENTRY .*?^ *)ROOT (%\S+) = (((?:b?f|s|u)\d+)\[[\d,]*\]\S*)( .*?\n)")


def dump(text: str, folder: Path, each_pass: bool) -> None:
    options = xla_client.CompileOptions()
    options.env_option_overrides = [
        ("xla_allow_excess_precision", False),  # As cases are recorded. With it XLA leaves out some roundings.
        ("xla_dump_to", str(folder)),
        ("xla_dump_large_constants", True),
        ("xla_dump_hlo_pass_re", ".*" if each_pass else ""),
    ]
    backend = jax.extend.backend.get_backend("cpu")
    backend.compile_and_load(text, backend.devices()[:1], options)


def forms(text: str, dumps: Path, each_pass: bool) -> Iterator[tuple[str, str, bytes]]:
    """The name, suffix and contents of each that the engine can write."""
    context = make_ir_context()
    stream = io.BytesIO()
    ir.Module.parse(text, context).operation.write_bytecode(stream)
    yield "bytecode", "mlirbc", stream.getvalue()
    for name, version in [("artifact", stablehlo.get_current_version()), ("artifact-1.0", "1.0.0")]:
        try:
            yield name, "mlirbc", _jax.mlir.serialize_portable_artifact(ir.Module.parse(text, context), version, True)
        except jax.errors.JaxRuntimeError:
            continue
    try:
        dump(text, dumps, each_pass)
    except jax.errors.JaxRuntimeError:
        return
    for stage in ["before", "after"]:
        (path,) = dumps.glob(f"*{stage}_optimizations.txt")
        yield f"hlo-{stage}", "hlo", path.read_bytes()


def write_forms(cases: list[Path], work: Path, each_pass: bool) -> None:
    for number, case in enumerate(cases):
        name = f"{number}-{case.name}"
        for form, suffix, contents in forms((case / "program.mlir").read_text(), work / "dumps" / name, each_pass):
            copy = work / "forms" / form / name
            copy.mkdir(parents=True)
            for file in [case / "case.json", *case.glob("*.npy")]:
                shutil.copyfile(file, copy / file.name)
            (copy / f"program.{suffix}").write_bytes(contents)


def check(form: Path) -> bool:
    report = form.with_name(f"{form.name}.json")
    subprocess.run([ASSAY, "check", form, "--jobs", "1", "--report", report], capture_output=True)
    cases = json.loads(report.read_text())["cases"]
    counts = Counter(case["status"] for case in cases)
    print(f"{form.name}: {len(cases)} written;", ", ".join(f"{count} {status}" for status, count in counts.items()))
    for case in cases:
        if case["status"] != "pass":
            print(f"  {case['status']}: {Path(case['id']).name}: {case['reason']}")
    return counts["pass"] >= LEAST_SHARE * len(cases) and not counts["fail"] and not counts["crash"]


def planted(text: str) -> str:
    """With one added to the result."""
    one = r"  %one = \4[] constant(1)\n  %ones = \3 broadcast(%one), dimensions={}\n"
    return ROOT.sub(rf"\1\2 = \3\5{one}  ROOT %planted = \3 add(\2, %ones)\n", text, count=1)


def diff(folder: Path) -> tuple[int, str]:
    run = subprocess.run([ASSAY, "diff", folder], capture_output=True, text=True)
    return run.returncode, run.stdout + run.stderr


def judge_dump(folder: Path, counts: Counter[str]) -> None:
    code, output = diff(folder)
    verdict = {0: "equivalent", 1: "false alarm"}.get(code, "no verdict")
    counts[f"clean: {verdict}"] += 1
    if code:
        doubt = next(line for line in output.splitlines() if ": equivalent" not in line)
        print(f"  {verdict}: {folder.name}: {doubt.replace(f'{folder}/', '')}")
    files = sorted(folder.glob("*.[0-9][0-9][0-9][0-9].*.after_*.txt"))
    passes = [file for file in files if "after_pipeline-start" not in file.name and ROOT.search(file.read_text())]
    if code or not passes:
        return
    first = random.Random(folder.name).choice(passes)
    with tempfile.TemporaryDirectory() as faulty:
        for file in folder.glob("*.txt"):
            is_later = file.name.endswith("after_optimizations.txt") or (file in files and file >= first)
            Path(faulty, file.name).write_text(planted(file.read_text()) if is_later else file.read_text())
        code, output = diff(Path(faulty))
    is_named = code == 1 and first.name in output.partition("the first to break the program: ")[2]
    counts[f"planted: {'named' if is_named else 'missed'}"] += 1
    if not is_named:
        print(f"  missed: {folder.name}: {first.name}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="with case folders under it")
    parser.add_argument("--dumps", action="store_true", help="diff each per-pass dump, clean and with a planted fault")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the forms here, unless they are there already")
    arguments = parser.parse_args()
    lapack._lapack.initialize()
    with tempfile.TemporaryDirectory() as temporary:
        work = arguments.keep or Path(temporary)
        if not (work / "forms").exists():
            cases = sorted(path.parent for folder in arguments.folders for path in folder.rglob("program.mlir"))
            write_forms(cases, work, arguments.dumps)
        verdicts = [check(form) for form in sorted((work / "forms").iterdir()) if form.is_dir()]
        counts: Counter[str] = Counter()
        for folder in sorted(work.glob("dumps/*")) if arguments.dumps else []:
            judge_dump(folder, counts)
    for kind, count in sorted(counts.items()):
        print(f"dumps, {kind}: {count}")
    return 0 if all(verdicts) and not counts["clean: false alarm"] and not counts["planted: missed"] else 1


if __name__ == "__main__":
    sys.exit(main())
