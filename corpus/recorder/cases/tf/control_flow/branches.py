"""If and Case, in functional and region form, and the ops that feed them."""

import math
from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, f64, i1, i8, i16, i32, i64, string, ui8
from assay.ir.mlir import type_of
from recorder.cases.tf.control_flow._functions import STRUCTURED, add_to, counter, read, traced
from recorder.cases.tf.control_flow._programs import nested
from recorder.tf import op, program, written

_PREDICATES = {
    "true": i1(True),
    "false": i1(False),
    "zero": i32(0),
    "negative": i32(-1),
    "high_bit_only": i64(1 << 40),
    "i8": i8(2),
    "i16": i16(256),
    "ui8": ui8(0),
    "fraction": f32(0.25),
    "negative_zero": f32(-0.0),
    "nan": f32(math.nan),
    "below_f32": f64(1e-300),
    "denormal": f32(1e-40),
    "empty_string": string(""),
    "string": string("false"),
    "vector_of_false": i1([False]),
    "matrix_of_zeros": f32([[0, 0]]),
    "vector_of_empty_string": string([""]),
    "no_elements": i32([[], []]),
}
for name, predicate in _PREDICATES.items():
    op("ToBool", name, predicate)

_SPELLED_IF = """
func.func @main(%p: {predicate}, %x: tensor<i32>) -> tensor<i32> {{
  %0 = "tf.{op}"(%p, %x) {{then_branch = @keep, else_branch = @negate{more}}}
      : ({predicate}, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}}"""
_SPELLED_CASE = """
func.func @main(%index: tensor<i32>, %x: tensor<i32>) -> tensor<i32> {
  %0 = "tf.StatelessCase"(%index, %x) {branches = [@keep, @negate]} : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}"""
_KEEP_AND_NEGATE = """
func.func private @keep(%x: tensor<i32>) -> tensor<i32> {
  return %x : tensor<i32>
}
func.func private @negate(%x: tensor<i32>) -> tensor<i32> {
  %0 = "tf.Neg"(%x) : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}"""


@tf.function(autograph=False)  # type: ignore[untyped-decorator]
def keep_or_negate(predicate: Any, x: Any) -> Any:
    keep, negate = traced(tf.identity, x), traced(tf.negative, x)
    return tf.raw_ops.If(cond=predicate, input=[x], Tout=[x.dtype], then_branch=keep, else_branch=negate)


@tf.function(autograph=False)  # type: ignore[untyped-decorator]
def indexed(index: Any, x: Any) -> Any:
    branches = [traced(tf.identity, x), traced(tf.negative, x)]
    return tf.raw_ops.StatelessCase(branch_index=index, input=[x], Tout=[x.dtype], branches=branches)


for name, predicate in _PREDICATES.items():
    text = _SPELLED_IF.format(op="If", predicate=type_of(predicate), more=", is_stateless = false")
    written("If", f"predicate_{name}", text + _KEEP_AND_NEGATE, keep_or_negate, predicate, 5)
for name in ("true", "false", "vector_of_false"):
    text = _SPELLED_IF.format(op="StatelessIf", predicate=type_of(_PREDICATES[name]), more="")
    written("StatelessIf", name, text + _KEEP_AND_NEGATE, keep_or_negate, _PREDICATES[name], 5)
for name, index in {"first": 0, "last": 1, "negative": -1}.items():
    written("StatelessCase", name, _SPELLED_CASE + _KEEP_AND_NEGATE, indexed, index, 5)


def both_ways(p: Any, x: Any, y: Any) -> Any:
    return [tf.cond(each, lambda: (x + y, y), lambda: (x * y, x)) for each in (p, ~p)]


def ranks_differ(p: Any, x: Any) -> Any:
    return tf.cond(p, lambda: tf.stack([x, x]), lambda: x)


def guarded(p: Any, x: Any, y: Any) -> Any:
    return tf.cond(p, lambda: x // y, lambda: x)


def writes(p: Any) -> Any:
    handle = counter(0)
    tf.cond(p, lambda: add_to(handle, 1), lambda: add_to(handle, 10))
    return read(handle)


def conditional(name: str, function: Any, *inputs: Any, error: bool = False) -> None:
    program("If", name, function, *inputs, form=("raw", "functional"), error=error)
    program("IfRegion", name, function, *inputs, form="region", error=error)


conditional("both_ways", both_ways, True, [2, 3], [10, 20])
conditional("nested", nested, 4)
conditional("ranks_differ", ranks_differ, True, [1.5, 2.5])
conditional("untaken_branch_would_fail", guarded, False, 7, 0)
conditional("taken_branch_fails", guarded, True, 7, 0, error=True)
conditional("only_one_branch_writes", writes, False)
program("ToBool", "feeds_a_region", keep_or_negate.python_function, [0.0], 5, form="region")

_YIELDS = """
func.func @main(%p: tensor<i1>, %x: tensor<2xi32>, %y: tensor<2xi32>)
    -> (tensor<2xi32>, tensor<?xi32>, tensor<2xi32>) {
  "tf.IfRegion"(%p) ({
    "tf.Yield"() : () -> ()
  }, {
    "tf.Yield"() : () -> ()
  }) {is_stateless = true} : (tensor<i1>) -> ()
  %0:2 = "tf.IfRegion"(%p) ({
    "tf.Yield"(%x, %x) : (tensor<2xi32>, tensor<2xi32>) -> ()
  }, {
    "tf.Yield"(%y, %x) : (tensor<2xi32>, tensor<2xi32>) -> ()
  }) {is_stateless = true} : (tensor<i1>) -> (tensor<2xi32>, tensor<?xi32>)
  return %0#0, %0#1, %x : tensor<2xi32>, tensor<?xi32>, tensor<2xi32>
}"""
for name, taken in {"one_outer_value_twice": True, "outer_values": False}.items():
    written("Yield", name, _YIELDS, lambda p, x, y: (tf.cond(p, lambda: x, lambda: y), x, x), taken, [1, 2], [3, 4])


def three_ways(index: Any, x: Any) -> Any:
    return tf.switch_case(index, [lambda: x + 1, lambda: 60 // x, lambda: tf.stack([x, -x])])


def one_way(index: Any, x: Any) -> Any:
    return tf.raw_ops.Case(branch_index=index, input=[x], Tout=[x.dtype], branches=[traced(tf.negative, x)])


def case_writes(index: Any) -> Any:
    handle = counter(0)
    tf.switch_case(index, [lambda: add_to(handle, 1), lambda: add_to(handle, 10), lambda: add_to(handle, 100)])
    return read(handle)


for case_op, form in zip(("Case", "CaseRegion"), STRUCTURED[1:], strict=True):
    for name, index in {"first": 0, "middle": 1, "last": 2, "past_the_end": 3, "negative": -1}.items():
        program(case_op, name, three_ways, index, [4, 5], form=form)
    program(case_op, "untaken_branch_would_fail", three_ways, 0, [0], form=form)
    program(case_op, "taken_branch_fails", three_ways, 1, [0], form=form, error=True)
    program(case_op, "one_branch", one_way, 9, 3, form=form)
    program(case_op, "only_one_branch_writes", case_writes, 1, form=form)
program("Case", "in_a_graph", three_ways, 1, [4, 5], form="raw")
program("Case", "index_is_a_vector", one_way, [0, 0], 3, shapes=[None, []], error=True)

op("DeviceIndex", "first", device_names=["CPU", "GPU"])
op("DeviceIndex", "third", device_names=["TPU", "GPU", "CPU"])
op("DeviceIndex", "absent", device_names=["GPU", "TPU"])
op("DeviceIndex", "no_names", device_names=[])


def by_device(x: Any) -> Any:
    index = tf.raw_ops.DeviceIndex(device_names=["GPU", "CPU"])
    return tf.switch_case(index, [lambda: x + 1, lambda: x + 2, lambda: x + 3])


program("DeviceIndex", "picks_a_branch", by_device, 10, form=STRUCTURED)


def pads_a_branch(p: Any, x: Any) -> Any:
    def padded() -> Any:
        return -x, tf.raw_ops.FakeParam(dtype=tf.int32, shape=[2])

    return tf.cond(p, padded, lambda: (x, x * x))[0]


def shape_of_fake(shape: list[int | None]) -> Any:
    return tf.raw_ops.Shape(input=tf.raw_ops.FakeParam(dtype=tf.float32, shape=shape))


program("FakeParam", "pads_a_branch", pads_a_branch, True, [1, 2], form=STRUCTURED)
program("FakeParam", "has_its_shape", lambda: shape_of_fake([2, 3]), form="raw")
program("FakeParam", "unknown_size_is_zero", lambda: shape_of_fake([2, None]), form="raw")
