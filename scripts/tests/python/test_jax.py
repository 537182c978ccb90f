"""The module with JAX."""

import contextlib
import functools
import importlib
import json
import pkgutil
import re
import sys
import unittest
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import mlir
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import func
from numpy.testing import assert_allclose, assert_array_equal

import assay
import planted
from assay.testing import Mismatch, assert_matches

ROOT = Path(__file__).resolve().parents[3]
BUGS = ROOT / "corpus/stablehlo/engine_bugs"


def step(params, batch, key, unused, *, scale):
    key, sub = jax.random.split(key)
    noisy = batch + jax.random.normal(sub, batch.shape)
    return {"y": jnp.tanh(noisy @ params["w"] + params["b"]) * scale, "key": key}, None


def arguments():
    random = np.random.default_rng(0)
    params = {"w": random.standard_normal((3, 2)), "b": jnp.ones(2, jnp.bfloat16)}
    return (params, jnp.arange(6.0).reshape(2, 3), jax.random.key(1), 5), {"scale": 2.0}


class Loading(unittest.TestCase):
    def test_a_lowered_or_exported_function_takes_and_gives_its_own_trees(self):
        args, kwargs = arguments()
        jitted = jax.jit(step)
        want, _ = jitted(*args, **kwargs)
        exported = [jax.export.export(jitted, platforms=each)(*args, **kwargs) for each in (None, ["tpu", "cpu"])]
        for source in (jitted.lower(*args, **kwargs), *exported):
            got, nothing = assay.load(source)(*args, **kwargs)
            assert_allclose(got["y"], want["y"], atol=1e-5)
            self.assertEqual((got["key"], nothing), (want["key"], None))
            self.assertRaisesRegex(assay.InvalidError, "scale", assay.load(source), *args)

    def test_shapes_may_be_symbolic(self):
        shape = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n"), jnp.int32)
        program = assay.load(jax.export.export(jax.jit(lambda x: x + x.size))(shape))
        self.assertEqual(program.input_types[0].shape, (None,))
        assert_array_equal(program.run([1, 2, 3])[0], [4, 5, 6])

    def test_a_step_knows_its_line(self):
        args, kwargs = arguments()
        steps = assay.load(jax.jit(functools.partial(step, **kwargs)).lower(*args)).trace(*args)
        (origin,) = [each.origin for each in steps if each.op == "stablehlo.tanh"]
        self.assertEqual((origin.file, origin.line), (__file__, step.__code__.co_firstlineno + 3))

    def test_a_function_that_is_not_lowered_says_how(self):
        self.assertRaisesRegex(TypeError, "lower", assay.load, jax.jit(step))


def spelled(text):
    """A jitted function that lowers to this text, since `jax.lax` does not emit every op."""
    primitive = Primitive("spelled")
    primitive.multiple_results = True
    results = [
        jax.core.ShapedArray(each.shape, assay.api.values.dtype_of(each.element_type))
        for each in assay.load(text).result_types
    ]
    primitive.def_abstract_eval(lambda *_: results)

    def lower(context, *operands):
        name = mlir.merge_mlir_modules(
            context.module_context.module, "spelled", ir.Module.parse(text), context.module_context.symbol_table
        )
        return func.CallOp(
            [mlir.aval_to_ir_type(context.module_context, each) for each in results], name, operands
        ).results

    mlir.register_lowering(primitive, lower)
    return jax.jit(primitive.bind)


class Matching(unittest.TestCase):
    def test_realistic_programs_pass(self):
        topics = [
            each.name for each in pkgutil.walk_packages(planted.__path__, "planted.") if each.name.count(".") == 2
        ]
        modules = [importlib.import_module(topic) for topic in topics if "tensorflow" not in topic]
        programs = [program for module in modules for program in module.PROGRAMS]
        self.assertGreaterEqual(len(programs), 25)
        for program in programs:
            with self.subTest(program.function.__name__):
                random = np.random.default_rng(0)
                assert_matches(jax.jit(program.function), *(each.draw(random, 1, False) for each in program.inputs))

    def test_trees_keys_and_static_and_donated_arguments(self):
        args, kwargs = arguments()
        assert_matches(step, *args, **kwargs)
        assert_matches(jax.jit(step, static_argnums=3, static_argnames="scale"), *args, **kwargs)
        assert_matches(jax.jit(lambda x: x * 2, donate_argnums=0), jnp.ones(3))

    def test_a_failure_names_the_op_and_its_line_and_writes_a_case(self):
        @jax.jit
        def size_of_square(x, y):
            square = (gap := x - y) * gap
            wrong = jnp.abs(square)
            return wrong + y

        with self.assertRaises(Mismatch) as caught:
            assert_matches(size_of_square, jnp.int8([22, 3]), jnp.int8([1, 1]))
        line = size_of_square.__wrapped__.__code__.co_firstlineno + 3
        self.assertIn(f"stablehlo.abs, at {__file__}:{line}\n", str(caught.exception))
        self.assertTrue(assay.check(caught.exception.case))
        self.assertEqual(assay.check(caught.exception.case, backend="xla").cases[0].status, "fail")

    def test_every_wrong_result_of_xla_in_the_manual_is_caught(self):
        cases = {}

        def note(text, inputs):
            cases[text] = inputs
            raise NotImplementedError

        listed = assay.check(*BUGS.glob("wrong_*.mlir"), backend=note).cases
        self.assertEqual(len(cases), len(listed))
        self.assertGreaterEqual(len(cases), 15)
        for text, inputs in cases.items():
            with self.subTest(text), jax.enable_x64(True), self.assertRaises(Mismatch):
                assert_matches(spelled(text), *inputs)

    def test_what_cannot_be_judged_does_not_pass(self):
        doubled = functools.partial(jax.pure_callback, lambda x: x * 2, jax.ShapeDtypeStruct((), jnp.float32))
        self.assertRaises(assay.UnsupportedError, assert_matches, jax.jit(doubled), 1.0)


class Adapters(unittest.TestCase):
    def test_the_report_names_the_chosen_python_and_platform(self):
        report = assay.check(BUGS / "wrong_in_place.mlir", backend=f"xla --python {sys.executable} --platform cpu")
        head = json.loads(report.json)
        self.assertEqual(
            (head["backend"], head["backend_version"]), ("xla", f"jax {jax.__version__} on cpu, in {sys.executable}")
        )
        self.assertRaisesRegex(assay.InvalidError, "absent", assay.check, BUGS, backend="xla --platform absent")


class Manual(unittest.TestCase):
    def test_the_examples_run(self):
        for page in ("README.md", "docs/guide/python.md"):
            blocks = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / page).read_text())
            self.assertTrue(blocks, page)
            with self.subTest(page), contextlib.chdir(ROOT), contextlib.redirect_stdout(None):
                exec("".join(blocks), {})
