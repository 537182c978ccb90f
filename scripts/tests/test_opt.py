"""The stand-ins for tf-opt and stablehlo-opt, through their command lines."""

import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from assay.opt.diagnostics import Diagnostic, mismatches

SCRIPTS = Path(__file__).parents[1]

NEGATED_TWICE = """\
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Neg"(%0) : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
"""
ILL_FORMED = """\
func.func @g(%x: tensor<f32>) -> tensor<f32> {
  // EXPECTATION
  %0 = "DIALECT"(%x) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
"""
CONTROL_EDGE = """\
func.func @f() {
  tf_executor.graph {
    // expected-warning@+1 {{(source)}}
    %a = tf_executor.island wraps "tf.A"() {is_stateless = true} : () -> ()
    // expected-warning@+1 {{(target)}}
    %b = tf_executor.island(%a) wraps "tf.B"() {is_stateless = true} : () -> ()
    tf_executor.fetch
  }
  return
}
"""
ADD = {"tf-opt": "tf.AddV2", "stablehlo-opt": "stablehlo.add"}


def run(folder, tool, *arguments, source="", idle=5):
    environment = {**os.environ, "XDG_RUNTIME_DIR": str(folder), "ASSAY_OPT_IDLE_SECONDS": str(idle)}
    command = [SCRIPTS / tool, *arguments]
    return subprocess.run(command, input=source, capture_output=True, text=True, env=environment, cwd=folder)


class StandInTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def output(self, *command, source):
        done = run(self.folder, *command, source=source)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def test_runs_passes_from_flags_and_pipelines(self):
        self.assertIn("tf.Neg", self.output("tf-opt", source=NEGATED_TWICE))
        for flags in (
            ["-tf-einsum", "--canonicalize=max-iterations=2 top-down=true", "-"],
            ["-pass-pipeline=builtin.module(func.func(canonicalize{max-iterations=2}))"],
            ["-tf-layout-optimization", "-tf-xla-broadcast", "-canonicalize"],
        ):
            self.assertNotIn("tf.Neg", self.output("tf-opt", *flags, source=NEGATED_TWICE))

    def test_reads_and_writes_files_in_the_callers_folder(self):
        (self.folder / "in put.mlir").write_text(NEGATED_TWICE)
        flags = ["-mlir-print-op-generic", "-mlir-print-debuginfo", "-mlir-print-local-scope"]
        self.assertEqual(self.output("tf-opt", "in put.mlir", *flags, "-o", "out.mlir", source=""), "")
        self.assertRegex((self.folder / "out.mlir").read_text(), r'"func.return".* loc\("in put.mlir":4:3\)')

    def test_verifies_diagnostics_in_each_part(self):
        for tool, op in ADD.items():
            source = "func.func @f() { return }\n// -----\n" + ILL_FORMED.replace("DIALECT", op)
            flags = ["-split-input-file", "-verify-diagnostics"]
            expected = source.replace("EXPECTATION", "expected-error@+1 {{expected 2 operands}}")
            self.assertRegex(self.output(tool, *flags, source=expected), r"(?s)@f\(\).*// -----")

            done = run(self.folder, tool, *flags, source=source.replace("EXPECTATION", "expected-error@+1 {{other}}"))
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, r"<stdin>:5:8: error: unexpected error: .*\n<stdin>:4:1: error: no error")
            self.assertEqual(run(self.folder, tool, flags[0], source=expected).returncode, 1)

    def test_verifies_warnings(self):
        self.output("tf-opt", "-tf-executor-check-control-dependencies", "-verify-diagnostics", source=CONTROL_EDGE)

    def test_says_what_it_cannot_do(self):
        for tool, argument, source, reason in (
            ("tf-opt", "-no-such-pass", "", "no pass or flag 'no-such-pass'"),
            ("tf-opt", "-cse=fast", "", "no option 'fast'"),
            ("tf-opt", "-mlir-print-ir-after-all", "", "cannot honour"),
            ("tf-opt", "-verify-diagnostics", '"mhlo.return"() : () -> ()', "<stdin>:1 uses a dialect"),
            ("stablehlo-opt", "-no-such-pass", "", "no pass or flag"),
            ("stablehlo-opt", "-", "tfl.yield", "uses a dialect"),
        ):
            done = run(self.folder, tool, argument, source=source)
            self.assertEqual((done.returncode, done.stdout, done.stderr.count("\n")), (77, "", 1))
            self.assertIn(reason, done.stderr)

    def test_stablehlo_reads_quantized_types_and_foreign_ops(self):
        source = 'func.func @f(%x: tensor<!quant.uniform<i8:f32, 0.5>>) { "my.op"() : () -> ()\n return }'
        self.assertIn("my.op", self.output("stablehlo-opt", "-allow-unregistered-dialect", "-inline", source=source))


class ServerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.private = self.folder / f"assay-{os.getuid()}"

    def test_exits_when_idle_and_starts_again(self):
        for _ in range(2):
            self.assertEqual(run(self.folder, "stablehlo-opt", idle=0.1).returncode, 0)
            deadline = time.monotonic() + 30
            while any(path.is_socket() for path in self.private.iterdir()):
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.05)

    def test_refuses_a_folder_that_others_can_reach(self):
        self.private.mkdir()
        self.private.chmod(0o755)
        done = run(self.folder, "stablehlo-opt")
        self.assertEqual(done.returncode, 77)
        self.assertIn("only you can reach", done.stderr)
        self.assertEqual(list(self.private.iterdir()), [])


class ExpectationTest(unittest.TestCase):
    def test_places_and_patterns(self):
        source = "op\n// expected-note@above {{a.b}}\n// expected-error-re@below {{of {{[0-9]+}}.}}\nop\n"
        note, error = Diagnostic("note", "a.b", "-", 1), Diagnostic("error", "rank of 12.", "-", 4)
        self.assertEqual(mismatches(source, [note, error]), [])
        self.assertEqual(len(mismatches(source, [note])), 1)
        for wrong in (("error", "of 1x", "-", 4), ("warning", "of 1.", "-", 4), ("error", "of 1.", "other", 4)):
            self.assertEqual(len(mismatches(source, [note, Diagnostic(*wrong)])), 2)
