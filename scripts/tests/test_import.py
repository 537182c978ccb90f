"""Models that TensorFlow saves go through scripts/import and `assay run`, and give what their engine gives."""

import contextlib
import io
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import tensorflow as tf

from assay.importer.__main__ import main

ROOT = Path(__file__).parents[2]
RANDOM = np.random.RandomState(0)
v1 = tf.compat.v1


def floats(*shape):
    return RANDOM.uniform(-1, 1, shape).astype(np.float32)


class Stateful(tf.Module):
    def __init__(self, vocabulary):
        self.weights = tf.Variable(floats(4, 5))
        self.calls = tf.Variable(1.0)
        lines = tf.lookup.TextFileInitializer(vocabulary, tf.string, -2, tf.int64, -1)
        self.words = tf.lookup.StaticHashTable(lines, -1)
        self.counts = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, 0.0)
        self.counts.insert("b", 7.0)

    @tf.function(input_signature=[tf.TensorSpec([None, 4], name="x"), tf.TensorSpec([None], tf.string, name="keys")])
    def __call__(self, x, keys):
        self.calls.assign_add(1.0)
        return {"y": x @ self.weights * self.calls, "ids": self.words.lookup(keys), "n": self.counts.lookup(keys)}


class ImportTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.program = self.folder / "program.mlir"

    def imported(self, *arguments):
        """The exit code and the errors. In this process, which has TensorFlow loaded."""
        argv = ["import", "-o", str(self.program), *map(str, arguments)]
        with mock.patch("sys.argv", argv), contextlib.redirect_stderr(io.StringIO()) as errors:
            return main(), errors.getvalue()

    def assert_gives(self, expected, *inputs, rtol=1e-5):
        command = [ROOT / "build/assay", "run", self.program, "--output-dir", self.folder / "results"]
        for index, array in enumerate(inputs):
            np.save(self.folder / f"{index}.npy", array)
            command += ["--input", self.folder / f"{index}.npy"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        results = [np.load(path) for path in sorted((self.folder / "results").iterdir())]
        for result, wanted in zip(results, expected, strict=True):
            np.testing.assert_allclose(result, wanted, rtol=rtol, atol=rtol, strict=True)

    def assert_refused(self, reason, *arguments):
        code, errors = self.imported(*arguments)
        self.assertEqual(code, 2)
        self.assertIn(reason, errors)
        self.assertFalse(self.program.exists())

    def written(self, name, data):
        (self.folder / name).write_bytes(data)
        return self.folder / name

    def test_int8_tflite_model_with_constants_of_one_shape(self):
        filters = [floats(3, 3, 4, 4) for _ in range(5)]

        def network(x):
            for each in filters:
                x = tf.nn.relu6(tf.nn.conv2d(x, each, 1, "SAME") + each[0, 0, 0])
            return x

        x = tf.constant(floats(1, 6, 6, 4))
        converter = tf.lite.TFLiteConverter.from_concrete_functions([tf.function(network).get_concrete_function(x)])
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [[x]]
        model = converter.convert()
        kernels = tf.lite.experimental.OpResolverType.BUILTIN_REF
        interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=kernels)
        interpreter.allocate_tensors()
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
        interpreter.invoke()

        command = [ROOT / "scripts/import", self.written("short.tflite", model[: len(model) // 2]), "-o", self.program]
        refusal = subprocess.run(command, check=False, capture_output=True, text=True)
        self.assertEqual((refusal.returncode, self.program.exists()), (2, False))
        self.assertIn("cut short", refusal.stderr)
        subprocess.run([ROOT / "scripts/import", self.written("model.tflite", model), "-o", self.program], check=True)
        self.assert_gives([interpreter.get_tensor(interpreter.get_output_details()[0]["index"])], x, rtol=0)

    def test_saved_model_with_variables_and_tables(self):
        model = Stateful(str(self.written("words.txt", b"a\nb\nc\n")))
        tf.saved_model.save(model, self.folder / "saved", signatures=model.__call__)
        self.assert_refused("--signature takes serving_default", self.folder / "saved", "--signature", "other")
        self.assert_refused("--inputs does not apply", self.folder / "saved", "--inputs", "x")

        self.assertEqual(self.imported(self.folder / "saved"), (0, ""))
        x, keys = floats(3, 4), np.array([b"c", b"z", b"b"])
        expected = model(x, keys)
        self.assert_gives([expected[name].numpy() for name in sorted(expected)], keys, x)

        # Without the separate step, and by the signature's names.
        np.savez(self.folder / "inputs.npz", x=x, keys=keys)
        command = [ROOT / "build/assay", "run", self.folder / "saved", "--input", self.folder / "inputs.npz"]
        subprocess.run([*command, "--output-dir", self.folder / "direct"], check=True)
        np.testing.assert_allclose(np.load(self.folder / "direct/output_2.npy"), expected["y"], atol=1e-5)

        # As a case folder.
        np.savez(self.folder / "saved/inputs.npz", x=x, keys=keys)
        np.savez(self.folder / "saved/outputs.npz", **{name: each.numpy() for name, each in expected.items()})
        self.written("saved/case.json", b'{"rtol": 1e-5, "atol": 1e-5}')
        checked = subprocess.run([ROOT / "build/assay", "check", self.folder / "saved"], capture_output=True, text=True)
        self.assertEqual(checked.returncode, 0, checked.stdout)

    def test_saved_model_with_reference_variables(self):
        with v1.Session(graph=tf.Graph()) as session:
            x = v1.placeholder(tf.float32, [None, 4])
            y = x @ v1.Variable(floats(4, 5), use_resource=False)
            session.run(v1.global_variables_initializer())
            v1.saved_model.simple_save(session, str(self.folder / "saved"), {"x": x}, {"y": y})
            value = floats(2, 4)
            expected = session.run(y, {x: value})
            unfrozen = self.written("graph.pb", session.graph_def.SerializeToString())
        self.assert_refused("not frozen", unfrozen, "--outputs", y.name)
        self.assertEqual(self.imported(self.folder / "saved/saved_model.pb"), (0, ""))
        self.assert_gives([expected], value)

    def test_frozen_graph_is_not_simplified(self):
        with v1.Session(graph=tf.Graph()) as session:
            x, limit = v1.placeholder(tf.float32, [None, 4], "x"), v1.placeholder(tf.float32, [], "limit")
            product = tf.matmul(x, floats(4, 5), name="product")
            # TensorFlow's pipeline would make this `>=`, which differs at NaN.
            y = tf.where(~(product < limit), tf.tanh(product), 0.0)
            value = floats(2, 4)
            middle = session.run(product, {x: value})
        for name, data in {
            "a.pb": session.graph_def.SerializeToString(),
            "a.pbtxt": str(session.graph_def).encode(),
        }.items():
            self.assertEqual(self.imported(self.written(name, data)), (0, ""))
            self.assert_gives([np.tanh(middle)], value, np.float32("nan"))

        self.assertEqual(self.imported(self.folder / "a.pb", "--inputs", "limit,product", "--outputs", y.name), (0, ""))
        self.assert_gives([np.where(middle < 0, np.float32(0), np.tanh(middle))], np.float32(0), middle)
        self.program.unlink()
        self.assert_refused("no tensor 'z'", self.folder / "a.pb", "--outputs", "z")
        self.assert_refused("placeholder 'limit'", self.folder / "a.pb", "--inputs", "x")

    def test_other_files(self):
        self.assert_refused("No such file", self.folder / "missing.pb")
        self.assert_refused("no saved_model.pb", self.folder)
        self.assert_refused("no nodes", self.written("empty.pb", b""))
        self.assert_refused("no TFLite model or GraphDef", self.written("notes.txt", b"some notes\n"))
        self.assert_refused("Keras", self.written("model.keras", b"PK"))
