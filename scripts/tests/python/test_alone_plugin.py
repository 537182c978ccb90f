"""The pytest plug-in."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

NEGATE = """func.func @{name}(%x: tensor<i32> {{assay.input = dense<1> : tensor<i32>}})
    -> (tensor<i32> {{assay.expect = dense<{expected}> : tensor<i32>}}) {{
  %0 = "tf.Neg"(%x) : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}}
"""


class Plugin(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="assay cases ")))
        cases = self.folder / "cases"
        (cases / "folder").mkdir(parents=True)
        (cases / "neg.mlir").write_text(
            NEGATE.format(name="right", expected=-1) + NEGATE.format(name="wrong", expected=1)
        )
        (cases / "needs.mlir").write_text("// REQUIRES: gpu\n// RUN: false\n")
        (cases / "folder/program.mlir").write_text("func.func @main(%x: i32) -> i32 { return %x : i32 }")
        (cases / "folder/case.json").write_text("{}")
        for name in ("input_0", "output_0"):
            np.save(cases / "folder" / name, np.int32(3))
        (cases / "test_own.py").write_text("import os\ndef test_moves(): os.chdir('/')\n")

    def pytest(self, *arguments):
        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True).stdout

    def test_each_case_is_an_item(self):
        for workers in ("0", "2"):
            output = self.pytest("-n", workers)
            self.assertIn("1 failed, 3 passed, 1 skipped", output)
            self.assertIn("FAILED cases/neg.mlir::@wrong", output)
            self.assertIn("got -1, want 1", output)

    def test_cases_are_chosen_by_keyword_and_by_id(self):
        self.assertIn("1 passed, 4 deselected", self.pytest("-k", "right"))
        self.assertIn("2 passed", self.pytest("cases/test_own.py", "cases/neg.mlir::@right"))
        self.assertIn("1 passed", self.pytest("cases/folder"))

    def test_flags_reach_the_command(self):
        self.assertIn("1 failed", self.pytest("cases/needs.mlir", "--assay-flags=--feature gpu"))

    def test_a_file_that_cannot_be_read_and_a_missing_tool_fail(self):
        (self.folder / "broken.mlir").write_text("func.func @f( {assay.expect")
        (self.folder / "tool.mlir").write_text("// RUN: my-opt %s\n")
        self.assertIn("2 failed", self.pytest("broken.mlir", "tool.mlir"))
