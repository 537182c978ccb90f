"""Calls of every kind."""

from typing import Any

import tensorflow as tf
from tensorflow.python.framework.function import Defun

from assay.ir.elements import f32, i32, string
from recorder.case import derived
from recorder.cases.tf.control_flow._functions import GRAPHS, add_to, counter, read, traced
from recorder.tf import graph, program, written
from recorder.values import ramp


def call(function: Any, *arguments: Any) -> Any:
    callee = traced(function, *arguments)
    return tf.raw_ops.PartitionedCall(args=list(arguments), Tout=[each.dtype for each in callee.outputs], f=callee)


def nested(x: Any, y: Any) -> Any:
    return call(lambda x, y: (call(tf.subtract, y, x)[0] * x, y), x, y)


def two_shapes(x: Any, y: Any) -> Any:
    callee = traced(lambda x: x + x, x)
    return [tf.raw_ops.PartitionedCall(args=[each], Tout=[x.dtype], f=callee) for each in (x, y)]


program("PartitionedCall", "nested", nested, [1, 2], 10, form=(*GRAPHS, "functional"))
program("PartitionedCall", "one_callee_two_shapes", two_shapes, ramp(i32, 2, 2), 5, form=("raw", "functional"))
program("PartitionedCall", "no_arguments", lambda: call(lambda: tf.constant([4, 2])))
program("PartitionedCall", "swaps_types", lambda x, y: call(lambda x, y: (y, x), x, y), string(["a"]), f32(2))
program("PartitionedCall", "callee_fails", lambda x, y: call(tf.math.floordiv, x, y), 1, 0, error=True)


def accumulates(start: Any, step: Any) -> Any:
    handle = counter(start)
    bump = tf.function(lambda amount: add_to(handle, amount), autograph=False)
    return bump(step), bump(step * 10), read(handle)


def only_writes(start: Any) -> Any:
    handle = counter(start)

    def bump() -> None:
        add_to(handle, 7)

    tf.function(bump, autograph=False)()
    return read(handle)


def asserts(x: Any) -> Any:
    def check(x: Any) -> None:
        tf.raw_ops.Assert(condition=x > 0, data=[x])

    tf.function(check, autograph=False)(x)
    return x


program("StatefulPartitionedCall", "accumulates", accumulates, 1, 2, form=(*GRAPHS, "functional"))
program("StatefulPartitionedCall", "no_results", only_writes, 1, form=("raw", "functional"))
program("StatefulPartitionedCall", "assertion_holds", asserts, 1, form="raw")
program("StatefulPartitionedCall", "assertion_fails", asserts, 0, form=("raw", "functional"), error=True)


def legacy(x: Any, y: Any) -> Any:
    divide = Defun(tf.int32, tf.int32, func_name="divide")(lambda x, y: (x // y, x % y))
    return divide(*divide(x, y))


graph("LegacyCall", "twice", legacy, [47, -47], 5, form=(*GRAPHS, "functional"))
graph("LegacyCall", "callee_fails", legacy, [45], 5, error=True)

_QUOTIENT = """
func.func private @quotient(%x: tensor<?xi32>, %y: tensor<i32>) -> tensor<?xi32> {
  %0 = "tf.FloorDiv"(%x, %y) : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}"""
_DIRECT = """
func.func @main(%x: tensor<?xi32>, %y: tensor<i32>) -> tensor<?xi32> {
  %0 = func.call @quotient(%x, %y) : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
  %1 = "func.call"(%0, %y) <{callee = @quotient}> : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
  return %1 : tensor<?xi32>
}"""
written("func.call", "twice", _DIRECT + _QUOTIENT, lambda x, y: x // y // y, [100, -100], 3)
written("func.call", "callee_fails", _DIRECT + _QUOTIENT, lambda x, y: x // y // y, [1], 0, error=True)

_FACTORIAL = """
func.func @main(%n: tensor<i32>) -> tensor<i32> {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %more = "tf.Greater"(%n, %one) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %0 = "tf.IfRegion"(%more) ({
    %less = "tf.Sub"(%n, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %rest = func.call @main(%less) : (tensor<i32>) -> tensor<i32>
    %product = "tf.Mul"(%rest, %n) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "tf.Yield"(%product) : (tensor<i32>) -> ()
  }, {
    "tf.Yield"(%one) : (tensor<i32>) -> ()
  }) {is_stateless = true} : (tensor<i1>) -> tensor<i32>
  return %0 : tensor<i32>
}"""
derived("func.call", "factorial", _FACTORIAL, 10, how="each call has its own %n, so this is 10!", expect=[3628800])

_INDIRECT = """
func.func @main(%x: tensor<?xi32>, %y: tensor<i32>) -> tensor<?xi32> {
  %f = func.constant @quotient : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
  %0 = func.call_indirect %f(%x, %y) : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}"""
written("func.call_indirect", "divides", _INDIRECT + _QUOTIENT, tf.math.floordiv, [7, -7], 2)
written("func.call_indirect", "callee_fails", _INDIRECT + _QUOTIENT, tf.math.floordiv, [7], 0, error=True)

_HIGHER_ORDER = """
func.func @main(%x: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %square = func.constant @square : (tensor<2xi32>) -> tensor<2xi32>
  %negate = func.constant @negate : (tensor<2xi32>) -> tensor<2xi32>
  %0 = func.call @apply(%square, %x) : ((tensor<2xi32>) -> tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %1 = func.call @apply(%negate, %x) : ((tensor<2xi32>) -> tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0, %1 : tensor<2xi32>, tensor<2xi32>
}
func.func private @apply(%f: (tensor<2xi32>) -> tensor<2xi32>, %x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = func.call_indirect %f(%x) : (tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
func.func private @square(%x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = "tf.Mul"(%x, %x) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
func.func private @negate(%x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = "tf.Neg"(%x) : (tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}"""
written("func.constant", "passed_as_an_argument", _HIGHER_ORDER, lambda x: (x * x, -x), [3, -4])
