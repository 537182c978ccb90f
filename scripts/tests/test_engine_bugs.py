"""Replays each case of docs/reference/engine-bugs.md on its real engine, which must still get it wrong."""

import json
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
ASSAY = ROOT / "build/assay"
TF_OPT = shlex.quote(str(ROOT / "scripts/tf-opt"))
STABLEHLO_OPT = shlex.quote(str(ROOT / "scripts/stablehlo-opt"))
CORPUS = ROOT / "corpus"
# A backend is allowed another zero's sign and another rounding, so such a mismatch is inconclusive.
WRONG = {"fail", "crash", "inconclusive"}


def statuses(backend, *paths):
    """By the name of each case's function."""
    with tempfile.NamedTemporaryFile() as report:
        command = [ASSAY, "check", *paths, "--backend", backend, "-j1", "--report", report.name]
        run = subprocess.run(command, capture_output=True, text=True)
        assert run.returncode in (0, 1), run.stderr
        cases = json.loads(Path(report.name).read_text())["cases"]
    return {case["id"].rpartition("@")[2]: case["status"] for case in cases}


def parts(file):
    """The name, the pass and the text of each case."""
    for text in (CORPUS / file).read_text().split("// -----\n"):
        yield re.search(r"func.func @(\w+)", text)[1], re.search(r"// Pass: (?:\| )?(.*)", text)[1], text


def diff(text, command):
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        Path(file.name).write_text(text)
        return subprocess.run([ASSAY, "diff", file.name, "--pass", command], cwd=ROOT, capture_output=True, text=True)


class EngineBugs(unittest.TestCase):
    def assert_all(self, allowed, found):
        self.assertTrue(found)
        self.assertEqual({name: status for name, status in found.items() if status not in allowed}, {})

    def test_the_page_lists_the_cases(self):
        cases = [re.findall(r"func.func @(\w+)", file.read_text()) for file in CORPUS.glob("*/engine_bugs/*.mlir")]
        listed = re.findall(r"(?m)^\| `(\w+)` \|", (ROOT / "docs/reference/engine-bugs.md").read_text())
        self.assertEqual(sorted(listed), sorted(name for names in cases for name in names))

    def test_backends(self):
        for backend, paths in {
            "tensorflow": ["tf/engine_bugs/kernels.mlir"],
            "tflite-reference": ["tf/engine_bugs/tflite.mlir", "tfl/engine_bugs/reference.mlir"],
            "tflite-optimized": ["tfl/engine_bugs/optimized.mlir"],
            "tflite-xnnpack": ["tfl/engine_bugs/xnnpack.mlir"],
            "xla": [file for file in CORPUS.glob("stablehlo/engine_bugs/*") if file.stem != "passes"],
            "mlir": ["upstream/engine_bugs/lowerings.mlir"],
        }.items():
            with self.subTest(backend):
                self.assert_all(WRONG, statuses(backend, *(CORPUS / path for path in paths)))

    def assert_machine_code_is_wrong_after(self, tool, file):
        with tempfile.TemporaryDirectory() as folder:
            for name, flags, text in parts(file):
                command = [*shlex.split(f"{tool} {flags}"), "-o", f"{folder}/{name}.mlir"]
                subprocess.run(command, input=text, cwd=ROOT, text=True, check=True)
            self.assert_all(WRONG, statuses("mlir", folder))

    def test_machine_code_is_right_before_a_pass_of_mlir_and_wrong_after_it(self):
        file = "upstream/engine_bugs/passes.mlir"
        self.assert_all({"pass"}, statuses("mlir", CORPUS / file))
        self.assert_machine_code_is_wrong_after("mlir-opt-22", file)

    def test_machine_code_is_wrong_after_a_pass_of_stablehlo(self):
        self.assert_machine_code_is_wrong_after(STABLEHLO_OPT, "stablehlo/engine_bugs/passes.mlir")

    def test_diff_finds_what_passes_do(self):
        for tool, file in (
            ("mlir-opt-22", "upstream/engine_bugs/passes.mlir"),
            ("mlir-opt-22", "upstream/engine_bugs/undefined.mlir"),
            (TF_OPT, "tf/engine_bugs/passes.mlir"),
            (STABLEHLO_OPT, "stablehlo/engine_bugs/passes.mlir"),
        ):
            for name, flags, text in parts(file):
                with self.subTest(name):
                    run = diff(text, f"{tool} {flags}")
                    # The software floats are calls to a library.
                    self.assertEqual(run.returncode, 3 if "apfloat" in flags else 1, run.stdout + run.stderr)

    def test_passes_of_tensorflow_fail(self):
        for name, flags, text in parts("tf/engine_bugs/pass_failures.mlir"):
            with self.subTest(name):
                self.assertRegex(diff(text, f"{TF_OPT} {flags}").stderr, "tf-opt (crashed|exited with 1\n.*error)")


class Reports(unittest.TestCase):
    def shown(self, cases, name, *flags):
        """What show.sh prints for the first failure among the mutants of this case."""
        engine = "tensorflow" if flags[1] in ("tf", "tfl") else "jax"
        home = subprocess.check_output([ROOT / "scripts/engines", engine], text=True).strip()
        function = re.search(rf"(?ms)^func.func @{name}\(.*?^}}\n(?!default|return)", (CORPUS / cases).read_text())[0]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "case.mlir").write_text(function)
            options = ["--mutate", f"{folder}/case.mlir", "--count", "5", "--max-trials", "5", "--threads", "1"]
            run = subprocess.run(
                [ASSAY, "fuzz", *flags, *options, "--output-dir", folder], capture_output=True, text=True
            )
            self.assertEqual(run.returncode, 1, run.stdout + run.stderr)
            report = min(Path(folder, "reports").iterdir())
            self.assertEqual([file.name for file in report.glob("*.py") if "import assay" in file.read_text()], [])
            command = ["env", "-u", "PYTHONPATH", f"PYTHON={home}/bin/python", "sh", "-e", report / "show.sh"]
            return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def test_a_pass_is_shown_by_machine_code(self):
        command = "mlir-opt-22 --scf-for-loop-peeling=peel-front=true"
        flags = ("--dialect", "scf", "--pass", command, "--witness", "mlir")
        shown = self.shown("upstream/engine_bugs/passes.mlir", "first_trip_of_none", *flags)
        before, after = shown.partition("before:\n")[2].split("after:\n")
        self.assertNotEqual(before, after)

    def test_each_engine_has_a_script(self):
        for cases, name, dialect, backend in (
            ("tf/engine_bugs/kernels.mlir", "round_integers", "tf", "tensorflow"),
            ("tf/engine_bugs/tflite.mlir", "constant_minus_transpose", "tf", "tflite-reference"),
            ("tfl/engine_bugs/xnnpack.mlir", "stride_past_window", "tfl", "tflite-xnnpack"),
            ("stablehlo/engine_bugs/wrong_kernels.mlir", "equal_real_parts", "stablehlo", "xla"),
        ):
            with self.subTest(backend):
                self.assertIn("array(", self.shown(cases, name, "--dialect", dialect, "--backend", backend))
