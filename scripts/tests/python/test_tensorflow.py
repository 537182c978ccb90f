"""The module with TensorFlow."""

import tempfile
import unittest

import numpy as np
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

import assay
from assay.testing import Mismatch, assert_matches


class Loading(unittest.TestCase):
    def test_a_concrete_function_keeps_its_structures_variables_and_captures(self):
        count, offset = tf.Variable(5), tf.constant(np.arange(300, dtype=np.int32))

        @tf.function
        def bump(tree, by=1):
            return {"sum": tree["x"] + count.assign_add(by) + offset[299], "rest": (None, tf.strings.length(tree["s"]))}

        tree = {"x": np.int32([1, 2]), "s": tf.constant("abc")}
        program = assay.load(bump.get_concrete_function(tree))
        for _ in range(2):
            result = program(tree)
            assert_array_equal(result["sum"], [306, 307])
            self.assertEqual(result["rest"], (None, 3))
        self.assertEqual(count.numpy(), 5)

    def test_a_saved_model_is_a_program(self):
        module = tf.Module()
        module.weight = tf.Variable(3.0)
        module.scale = tf.function(lambda x: x * module.weight, input_signature=[tf.TensorSpec([2])])
        folder = self.enterContext(tempfile.TemporaryDirectory())
        tf.saved_model.save(module, folder)
        assert_allclose(assay.load(folder).run([1, 2])[0], [3, 6])


class Matching(unittest.TestCase):
    def test_a_keras_model_and_its_gradients_pass(self):
        tf.keras.utils.set_random_seed(0)
        layers = tf.keras.layers
        model = tf.keras.Sequential(
            [layers.Conv2D(4, 3), layers.BatchNormalization(), layers.ReLU(), layers.Flatten(), layers.Dense(3)]
        )
        x = np.random.default_rng(0).standard_normal((2, 6, 6, 2), np.float32)
        model(x)

        def gradients(x):
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(tf.nn.log_softmax(model(x, training=True)))
            return loss, tape.gradient(loss, model.trainable_variables)

        for jit_compile in (False, True):
            with self.subTest(jit_compile=jit_compile):
                assert_matches(tf.function(gradients, jit_compile=jit_compile), x)

    def test_a_failure_names_the_op_and_its_line_and_writes_a_case(self):
        shift = tf.Variable(1, dtype=tf.int8)

        def size_of_square(x):
            gap = x - shift
            wrong = tf.abs(gap * gap)
            return wrong + shift

        with self.assertRaises(Mismatch) as caught:
            assert_matches(tf.function(size_of_square, jit_compile=True), np.int8([13, 3]))
        self.assertIn(f"tf.Abs, at {__file__}:{size_of_square.__code__.co_firstlineno + 2}\n", str(caught.exception))
        self.assertTrue(assay.check(caught.exception.case))

    def test_an_unseeded_draw_is_not_judged(self):
        tf.random.set_seed(None)
        self.assertRaises(assay.InconclusiveError, assert_matches, tf.function(lambda: tf.random.uniform([3])))
