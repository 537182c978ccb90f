"""The module and the command of the wheel, without a framework."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
from numpy.testing import assert_array_equal

import assay

CORPUS = Path(assay.__file__).with_name("share") / "assay/corpus"

# It prints before it starts on 2^62 trips.
ENDLESS = """func.func @main(%n: index) -> index {
  vector.print %n : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %one to %n step %one iter_args(%x = %one) -> index {
    %y = arith.addi %x, %i : index
    scf.yield %y : index
  }
  return %r : index
}"""


def program(body, type="tensor<2xi32>"):
    return f"!t = {type}\nfunc.func @main(%x: !t, %y: !t) -> !t {{\n{body}\nreturn %r : !t\n}}\n"


def binary(op, type="tensor<2xi32>"):
    return program(f'%r = "{op}"(%x, %y) : (!t, !t) -> !t', type)


def identity(type):
    return assay.load(f"func.func @main(%x: {type}) -> {type} {{ return %x : {type} }}")


LONGER = program(
    """%a = stablehlo.add %x, %y : !t loc("sum")
%b = stablehlo.negate %a : !t loc("model.py":7:3)
%c = stablehlo.maximum %b, %y : !t
%r = stablehlo.subtract %c, %x : !t"""
)


def to_minimum(text):
    return text.replace("maximum", "minimum")


def wrong_backend(text, inputs):
    return assay.load(to_minimum(text)).run(*inputs)


class Scratch(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class Running(Scratch):
    def test_takes_text_bytes_and_paths(self):
        (path := self.folder / "a b.mlir").write_text(binary("tf.FloorDiv"))
        for source in (path, str(path), path.read_text(), path.read_bytes()):
            (result,) = assay.load(source).run(np.int32([-7, 7]), np.int32([2, 2]))
            assert_array_equal(result, np.int32([-4, 3]), strict=True)

    def test_values_keep_their_bits(self):
        arrays = {
            "2xbf16": np.array([1.5, -0.0], ml_dtypes.bfloat16),
            "2xf8E4M3FN": np.array([448, np.nan], ml_dtypes.float8_e4m3fn),
            "2xf4E2M1FN": np.array([-6, 0.5], ml_dtypes.float4_e2m1fn),
            "2xi4": np.array([-8, 7], ml_dtypes.int4),
            "2xui4": np.array([15, 0], ml_dtypes.uint4),
            "2xui64": np.uint64([2**64 - 1, 0]),
            "2xindex": np.int64([-(2**63), 5]),
            "2x!quant.uniform<u8:f32, 0.5:3>": np.uint8([255, 0]),
            "2xi1": np.array([True, False]),
            "complex<f64>": np.array(1 - 2j),
            "0x3xf32": np.empty((0, 3), np.float32),
            "3x2xf64": np.arange(6.0).reshape(2, 3).T,
        }
        for type, array in arrays.items():
            with self.subTest(type):
                (result,) = identity(f"tensor<{type}>").run(array)
                self.assertEqual(
                    (result.dtype, result.shape, result.tobytes()), (array.dtype, array.shape, array.tobytes())
                )
        assert_array_equal(identity("tensor<2xi32>").run(np.array([1, 2], ">i4"))[0], [1, 2])
        self.assertEqual(
            identity("tensor<2x!tf_type.string>").run(["é", b"\xff\0"])[0].tolist(), [b"\xc3\xa9", b"\xff\0"]
        )

    def test_pythons_numbers_take_the_declared_type_if_it_holds_them(self):
        assert_array_equal(identity("tensor<2xf16>").run([1, 0.5])[0], np.float16([1, 0.5]), strict=True)
        for type, value in (
            ("i32", 1.5),
            ("i8", 300),
            ("ui8", -1),
            ("i4", 8),
            ("i1", 2),
            ("f32", 1j),
            ("f32", np.float64(1)),
        ):
            with self.subTest(type=type, value=value), self.assertRaises(assay.InvalidError):
                identity(f"tensor<{type}>").run(value)

    def test_trees_are_flattened_by_sorted_keys(self):
        subtract = assay.load(binary("tf.Sub"))
        assert_array_equal(subtract.run({"b": np.int32([1, 1]), "a": (None, [np.int32([5, 6])])})[0], [4, 5])

    def test_a_trace_has_every_value_and_where_it_comes_from(self):
        steps = assay.load(LONGER).trace([1, 2], [-5, 4])
        self.assertEqual([step.results[0].tolist() for step in steps], [[-4, 6], [4, -6], [4, 4], [3, 2]])
        self.assertEqual((steps[0].name, str(steps[1].origin), steps[2].location.line), ("sum", "model.py:7", 5))
        assert_array_equal(steps[3].operands[1], [1, 2])

    def test_errors_have_a_kind_and_a_place(self):
        for kind, op in (
            (assay.RunError, "tf.Div"),
            (assay.UndefinedBehaviourError, "arith.divsi"),
            (assay.UnsupportedError, "my.op"),
        ):
            with self.subTest(op), self.assertRaises(kind) as caught:
                assay.load(binary(op)).run([1, 1], [0, 0])
            copy = pickle.loads(pickle.dumps(caught.exception))
            self.assertEqual((copy.op, copy.location.line), (op, 3))
        self.assertRaises(assay.LimitError, assay.load(binary("tf.Sub")).run, [1, 1], [1, 1], max_steps=1)
        self.assertRaisesRegex(assay.InvalidError, "absent.mlir", assay.load, "absent.mlir")
        self.assertRaises(TypeError, assay.load, 3)

    def test_an_unspecified_result_warns(self):
        with self.assertWarns(assay.UnspecifiedWarning):
            assay.load(program("%r = tensor.empty() : !t")).run([1, 1], [1, 1])

    def test_no_input_ends_the_host_even_on_a_small_stack(self):
        def load_all():
            nested = "func.func @main() {" + '"a.b"() ({' * 400 + "}) : () -> ()" * 400 + "\nreturn }"
            recursive = "func.func @main() { call @main() : () -> ()\nreturn }"
            for source in (nested, recursive, "{" * 10**6, b"ML\xefR\xff" * 99, b"\0\0\0\0TFL3\xff\xfe", "{\udcff"):
                self.assertRaises(assay.Error, lambda source=source: assay.load(source).run())

        self.addCleanup(threading.stack_size, threading.stack_size(1 << 17))
        with ThreadPoolExecutor(1) as pool:
            pool.submit(load_all).result()

    def test_threads_are_inside_one_program_at_once(self):
        loaded, meeting = assay.load(binary("tf.Mul")), threading.Barrier(4, timeout=60)
        with ThreadPoolExecutor(4) as pool:
            squares = pool.map(lambda n: loaded.run([n, 0], [n, 0], on_op=lambda _: meeting.wait())[0][0], range(40))
            self.assertEqual(list(squares), [n * n for n in range(40)])

    def test_another_thread_goes_on_and_ctrl_c_ends_a_run(self):
        script = f"""
import assay, os, signal, sys, threading
class Output:
    def write(self, text):
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start() if text else None
    def flush(self): ...
sys.stdout = Output()
assay.load({ENDLESS!r}).run(2**62, max_steps=2**61, timeout=1000)
"""
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=100)
        self.assertEqual((done.returncode, done.stderr.split()[-1]), (-signal.SIGINT, "KeyboardInterrupt"))


class Comparing(Scratch):
    def test_diff_proves_or_gives_a_witness(self):
        same = assay.diff(binary("tf.AddV2"), binary("stablehlo.add"))
        self.assertIs(same.equivalent, True)
        self.assertTrue(
            assay.diff(binary("arith.addi", "i32"), program("%r = arith.addi %y, %x : !t", "i32"))
            .functions[0]
            .is_proved
        )
        other = assay.diff(binary("tf.AddV2"), binary("tf.Sub"))
        (verdict,) = other.functions
        self.assertEqual((other.equivalent, bool(other), verdict.status), (False, False, assay.Status.FAIL))
        x, y = verdict.inputs
        assert_array_equal([verdict.before, verdict.after], [x + y, x - y])

    def test_what_is_not_judged_is_not_equivalent(self):
        result = assay.diff(binary("my.op"), binary("my.op"))
        self.assertEqual((result.equivalent, result.functions[0].status), (False, "unsupported"))

    def test_options_reach_the_search(self):
        before, after = binary("tf.AddV2"), binary("tf.Sub")
        self.assertTrue(assay.diff(before, after, inputs=([1, 2], [0, 0])))
        self.assertTrue(assay.diff(before, after, domains={1: (0, 0)}))
        self.assertRaisesRegex(TypeError, "rtoll", assay.diff, before, after, rtoll=1)
        self.assertRaisesRegex(assay.InvalidError, "ieee", assay.diff, before, after, floats="fast")
        self.assertRaises(TypeError, assay.diff, before)

    def test_callables_are_passes(self):
        self.assertTrue(assay.diff(LONGER, passes=lambda text: text))
        verdicts = assay.diff(LONGER, passes=["cat", to_minimum]).functions
        self.assertEqual(
            [(each.is_red, each.id) for each in verdicts],
            [(False, "@main after pass 1 (cat)"), (True, "@main after pass 2 (to_minimum)")],
        )
        self.assertRaisesRegex(assay.InvalidError, "ZeroDivisionError", assay.diff, LONGER, passes=lambda text: 1 / 0)
        self.assertRaises(TypeError, assay.diff, LONGER, passes=lambda text: None)

    def test_a_callable_is_a_backend(self):
        def refusing(text, inputs):
            raise NotImplementedError

        def interrupted(text, inputs):
            raise KeyboardInterrupt

        self.assertTrue(assay.diff(LONGER, backend=lambda text, inputs: assay.load(text).run(*inputs)))
        self.assertEqual(assay.diff(LONGER, backend=wrong_backend).functions[0].op, "stablehlo.maximum")
        self.assertEqual(assay.diff(LONGER, backend=refusing).functions[0].status, "unsupported")
        self.assertIn("ZeroDivisionError", str(assay.diff(LONGER, backend=lambda text, inputs: 1 / 0)))
        self.assertFalse(assay.diff(binary("tf.Sub"), backend=lambda text, xs: np.float32(xs[0] - xs[1])))
        self.assertRaises(KeyboardInterrupt, assay.diff, LONGER, backend=interrupted)

    def test_reduce_gives_a_case_that_replays(self):
        for suspect in ({"backend": wrong_backend}, {"passes": to_minimum}):
            reduction = assay.reduce(LONGER, **suspect)
            self.assertEqual((reduction.ops, reduction.op), (1, "stablehlo.maximum"))
            (case := self.folder / "case.mlir").write_text(reduction.text)
            self.assertTrue(assay.check(case))
            self.assertEqual([each.status for each in assay.check(case, backend=wrong_backend).cases], ["fail"])
        self.assertLessEqual(assay.reduce(LONGER, to_minimum(LONGER)).ops, 2)
        self.assertIsNone(assay.reduce(LONGER, LONGER))


class Checking(Scratch):
    def test_a_callable_backend_gets_the_declared_types(self):
        seen = set()

        def backend(text, inputs):
            seen.update(each.dtype.name for each in inputs)
            return assay.load(text).run(*inputs)

        report = assay.check(CORPUS / "tf", filter="/(AddV2|Add).mlir", backend=backend)
        self.assertTrue(report.is_green, report)
        self.assertLessEqual({"bfloat16", "object", "int8"}, seen)

    def test_a_run_without_cases_is_red_and_a_wrong_flag_raises(self):
        self.assertFalse(assay.check(self.folder))
        self.assertRaisesRegex(assay.InvalidError, "--nothing", assay.check, self.folder, flags=["--nothing"])

    def test_the_command_passes_the_corpus_with_the_wheels_own_libraries(self):
        command = Path(sys.executable).with_name("assay")
        done = subprocess.run([command, "check", CORPUS], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertEqual(subprocess.check_output([command, "--version"], text=True).split()[1], assay.version())
        package = os.path.dirname(assay.__file__)
        for binary in (f"{package}/bin/assay", f"{package}/bin/assay-solver", assay._native.__file__):
            libraries = subprocess.check_output(["ldd", binary], text=True).splitlines()
            outside = [line.split()[0] for line in libraries if package not in line]
            self.assertNotRegex(" ".join(outside), "re2|icu|z3|LLVM|MLIR")

    def test_the_wheel_has_the_version_of_the_library(self):
        from importlib import metadata

        self.assertEqual(metadata.version("assay"), assay.version())
