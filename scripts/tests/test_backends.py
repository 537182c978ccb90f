"""Each adapter against its real engine, through `assay check --backend`."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]

# The update overwrites rows that it has yet to copy.
SHIFTED_UPDATE = """\
func.func @shifts(%x: tensor<4x1xi32> {assay.input = dense<[[1], [2], [3], [4]]> : tensor<4x1xi32>})
    -> (tensor<1x4x1xi32> {assay.expect = dense<[[[1], [1], [4], [9]]]> : tensor<1x4x1xi32>}) {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %squares = stablehlo.multiply %x, %x : tensor<4x1xi32>
  %head = stablehlo.slice %squares [0:3, 0:1] : (tensor<4x1xi32>) -> tensor<3x1xi32>
  %moved = stablehlo.dynamic_update_slice %squares, %head, %one, %zero
      : (tensor<4x1xi32>, tensor<3x1xi32>, tensor<i32>, tensor<i32>) -> tensor<4x1xi32>
  %result = stablehlo.reshape %moved : (tensor<4x1xi32>) -> tensor<1x4x1xi32>
  return %result : tensor<1x4x1xi32>
}
"""
# Each window holds nine ones.
WIDE_STRIDE = """\
func.func @strides(%x: tensor<1x17x18x1xf32> {assay.input = dense<1.0> : tensor<1x17x18x1xf32>})
    -> (tensor<1x2x2x1xf32> {assay.expect = dense<9.0> : tensor<1x2x2x1xf32>}) {
  %filter = "tf.Const"() {value = dense<1.0> : tensor<3x3x1x1xf32>} : () -> tensor<3x3x1x1xf32>
  %result = "tf.Conv2D"(%x, %filter) {padding = "SAME", strides = [1, 10, 10, 1]}
      : (tensor<1x17x18x1xf32>, tensor<3x3x1x1xf32>) -> tensor<1x2x2x1xf32>
  return %result : tensor<1x2x2x1xf32>
}
"""
FAULTS = {"shifts": SHIFTED_UPDATE, "strides": WIDE_STRIDE}


def check(backend, *ops):
    """The results for the corpus files of these ops, and those for the two programs above by name."""
    files = [next((ROOT / "corpus").glob(f"{op.replace('.', '/*/')}.mlir")) for op in ops]
    with tempfile.TemporaryDirectory() as folder:
        own, report = Path(folder, "faults.mlir"), Path(folder, "report.json")
        own.write_text("// -----\n".join(FAULTS.values()))
        command = [ROOT / "build/assay", "check", *files, own, "--backend", backend, "-j1", "--report", report]
        run = subprocess.run(command, capture_output=True, text=True)
        assert run.returncode in (0, 1), run.stderr
        cases = json.loads(report.read_text())["cases"]
    faults = {case["id"].rpartition("@")[2]: case for case in cases if case["file"] == str(own)}
    return [case for case in cases if case["file"] != str(own)], faults


class AdapterTest(unittest.TestCase):
    def assert_conforms(self, cases):
        """Each file has a case that passes, and what does not pass was refused or is within noise."""
        allowed = ("pass", "unsupported", "inconclusive")
        self.assertEqual([(case["id"], case["reason"]) for case in cases if case["status"] not in allowed], [])
        self.assertEqual({case["file"] for case in cases if case["status"] == "pass"}, {case["file"] for case in cases})

    def test_xla(self):
        cases, faults = check("xla", "stablehlo.add", "stablehlo.while")
        self.assert_conforms(cases)
        self.assertEqual(faults["shifts"]["status"], "fail")
        self.assertIn("after the ops before it", faults["shifts"]["detail"])
        self.assertEqual(faults["strides"]["status"], "unsupported")

    def assert_passes(self, backend, *folders):
        command = [ROOT / "build/assay", "check", *folders, "--backend", backend, "-j1"]
        run = subprocess.run(command, cwd=ROOT / "corpus", capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)

    def test_xla_takes_what_jax_writes(self):
        programs = ["sharded", "layouts", "prints", "polymorphic", "network/hlo_after"]
        self.assert_passes("xla", *(f"from_jax/{program}" for program in programs))

    def test_tflite_takes_models(self):
        models = [folder for folder in (ROOT / "corpus/tfl/files").iterdir() if folder.name != "flex"]
        self.assert_passes("tflite-reference", *models)

    def test_stablehlo_reference(self):
        cases, faults = check("stablehlo-reference", "stablehlo.add", "stablehlo.while")
        self.assert_conforms(cases)
        self.assertEqual(faults["shifts"]["status"], "pass")
        self.assertEqual(faults["strides"]["status"], "unsupported")

    def test_tensorflow(self):
        cases, faults = check("tensorflow", "tf.FloorDiv", "tf.While", "tf.AssignAddVariableOp", "tf.StringJoin")
        self.assert_conforms(cases)
        self.assertEqual(faults["shifts"]["status"], "unsupported")
        self.assertEqual(faults["strides"]["status"], "pass")

    def test_tflite_builtin_kernels(self):
        for backend in ("tflite-reference", "tflite-optimized"):
            with self.subTest(backend):
                cases, faults = check(backend, "tfl.add", "tfl.while", "tfl.svdf")
                self.assert_conforms(cases)
                self.assertEqual(faults["shifts"]["status"], "unsupported")
                self.assertEqual(faults["strides"]["status"], "pass")

    def test_tflite_xnnpack(self):
        cases, faults = check("tflite", "tfl.softmax")
        self.assert_conforms(cases)
        self.assertEqual((faults["strides"]["status"], faults["strides"]["op"]), ("fail", "tf.Conv2D"))

    def test_mlir(self):
        cases, faults = check("mlir", "scf.while", "cf.assert", "tensor.pad", "shape.broadcast", "arith.index_cast")
        self.assertEqual([case["id"] for case in cases if case["status"] not in ("pass", "fail")], [])
        # Compiled code does not check that shapes broadcast.
        self.assertEqual([case["id"].rpartition("@")[2] for case in cases if case["status"] == "fail"], ["clash"])
        self.assertEqual(faults["shifts"]["status"], "pass")

    def test_mlir_prints_what_the_corpus_expects(self):
        tests = sorted((ROOT / "corpus/lit/runner").iterdir())
        tools = [word for name in ("mlir-opt", "mlir-runner") for word in ("--tool", f"{name}={name}-22")]
        for arguments in (*(["diff", test, "--backend", "mlir"] for test in tests), ["check", *tests, *tools]):
            run = subprocess.run([ROOT / "build/assay", *arguments], capture_output=True, text=True)
            self.assertEqual(run.returncode, 0, run.stdout + run.stderr)

    def test_example(self):
        cases, faults = check(f"{sys.executable} {ROOT}/scripts/example_backend.py", "stablehlo.multiply")
        self.assert_conforms(cases)
        self.assertEqual(faults["shifts"]["status"], "unsupported")
