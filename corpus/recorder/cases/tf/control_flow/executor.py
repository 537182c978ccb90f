"""The tf_executor dialect: graphs, islands, dead values and loop frames."""

from typing import Any

import tensorflow as tf
from tensorflow.core.framework.attr_value_pb2 import AttrValue

from assay.ir.elements import string
from recorder.cases.tf.control_flow._functions import GRAPHS
from recorder.cases.tf.control_flow._programs import branches_inside, doubles_in_length, hits_zero, nested, triangle
from recorder.tf import graph, written

raw = tf.raw_ops


def after(node: Any, x: Any) -> Any:
    """`x`, with a control edge from `node`."""
    with tf.control_dependencies([node]):
        return tf.identity(x)


def merge(*inputs: Any) -> Any:
    return raw.Merge(inputs=list(inputs))


def diamond(x: Any, y: Any) -> Any:
    shared = x * y
    return (shared + x) - (shared - y), shared


graph("tf_executor.graph", "diamond", diamond, [2, 3], 5, form=GRAPHS)
graph("tf_executor.graph", "unfetched_op_is_not_run", lambda x, y: (x // y, -x)[1], 1, 0)
graph("tf_executor.island", "fails", tf.math.floordiv, 1, 0, form=GRAPHS, error=True)

_ISLANDS = """
func.func @main(%x: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  %0:3 = "tf_executor.graph"() ({
    %idle = "tf_executor.island"() ({
      "tf_executor.yield"() : () -> ()
    }) : () -> !tf_executor.control
    %a, %b, %done = "tf_executor.island"(%idle) ({
      %square = "tf.Mul"(%x, %x) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
      %cube = "tf.Mul"(%square, %x) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
      "tf_executor.yield"(%cube, %x) : (tensor<2xi32>, tensor<2xi32>) -> ()
    }) : (!tf_executor.control) -> (tensor<2xi32>, tensor<2xi32>, !tf_executor.control)
    "tf_executor.fetch"(%b, %a, %a, %done) : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, !tf_executor.control) -> ()
  }) : () -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>)
  return %0#0, %0#1, %0#2 : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
}"""
written("tf_executor.yield", "none_and_several", _ISLANDS, lambda x: (x, x * x * x, x * x * x), [2, -3])

_FETCHES = """
func.func @main(%x: tensor<i32>, %p: tensor<i1>) -> tensor<i32> {
  %0 = tf_executor.graph {
    %checked = tf_executor.island wraps "tf.Assert"(%p, %x) : (tensor<i1>, tensor<i32>) -> ()
    tf_executor.fetch %x, %checked : tensor<i32>, !tf_executor.control
  }
  return %0 : tensor<i32>
}"""


def asserted(x: Any, p: Any) -> Any:
    raw.Assert(condition=p, data=[x])
    return x


written("tf_executor.fetch", "argument_and_control", _FETCHES, asserted, 4, True)
written("tf_executor.fetch", "control_fails", _FETCHES, asserted, 4, False, error=True)
graph("tf_executor.fetch", "dead_value", lambda x, p: raw.Switch(data=x, pred=p)[0], 1, True, error=True)


def either(x: Any, p: Any) -> Any:
    if_false, if_true = raw.Switch(data=x, pred=p)
    return merge(if_false + 100, 60 // if_true)


def dead_by_control(x: Any, p: Any) -> Any:
    if_false, if_true = map(tf.identity, raw.Switch(data=p, pred=p))
    return merge(after(if_false, x), after(if_true, -x))


def dead_assert(x: Any, p: Any) -> Any:
    if_false, if_true = raw.Switch(data=x, pred=p)
    with tf.control_dependencies([tf.identity(if_true)]):
        failing = raw.Assert(condition=False, data=[x])
    return merge(if_false, after(failing, x))


graph("tf_executor.Switch", "true", either, [4, 5], True, form=GRAPHS)
graph("tf_executor.Switch", "false", either, [4, 5], False, form=GRAPHS)
graph("tf_executor.Switch", "dead_side_would_fail", either, 0, False)
graph("tf_executor.Switch", "live_side_fails", either, 0, True, error=True)
graph("tf_executor.Switch", "deadness_follows_control", dead_by_control, 3, True, form=GRAPHS)
graph("tf_executor.Switch", "dead_assert_is_skipped", dead_assert, 3, False, form=GRAPHS)
graph("tf_executor.Switch", "live_assert_fails", dead_assert, 3, True, error=True)
graph("tf_executor.Switch", "inner_is_live", nested, 4)
graph("tf_executor.Switch", "inner_is_dead", nested, -4)
graph("tf_executor.Switch", "predicate_is_a_vector", either, 1, [True, True], shapes=[[], None], error=True)


def one_of_three(x: Any, index: Any) -> Any:
    attributes = {"num_outs": AttrValue(i=3), "T": AttrValue(type=x.dtype.as_datatype_enum)}
    a, b, c = x.graph.create_op("_SwitchN", [x, index], [x.dtype] * 3, name="switch", attrs=attributes).outputs
    return merge(a + 1, b * 10, -c)


for name, index in {"first": 0, "middle": 1, "last": 2, "past_the_end": 3, "negative": -1}.items():
    graph("tf_executor._SwitchN", name, one_of_three, [4, 5], index)


def shapes_differ(x: Any, p: Any) -> Any:
    if_false, if_true = raw.Switch(data=x, pred=p)
    return merge(if_false, tf.stack([if_true, if_true]))


def all_dead(x: Any, p: Any) -> Any:
    if_false, if_true = raw.Switch(data=x, pred=p)
    return merge(merge(if_false, -if_false)[0], if_true)


def dead_control(x: Any, p: Any) -> Any:
    if_false, if_true = raw.Switch(data=x, pred=p)
    with tf.control_dependencies([tf.identity(if_false)]):
        return merge(if_false, if_true)


graph("tf_executor.Merge", "shapes_differ", shapes_differ, string(["a"]), True)
graph("tf_executor.Merge", "all_dead_is_dead", all_dead, 3, True)
graph("tf_executor.Merge", "ignores_dead_control", dead_control, 3, True)


def triggered(x: Any, p: Any) -> Any:
    with tf.control_dependencies([tf.identity(each) for each in raw.Switch(data=x, pred=p)]):
        trigger = raw.ControlTrigger()
    return after(trigger, -x)


def trigger_waits(x: Any) -> Any:
    with tf.control_dependencies([raw.Assert(condition=x > 0, data=[x])]):
        trigger = raw.ControlTrigger()
    return after(trigger, x)


graph("tf_executor.ControlTrigger", "fires_after_dead_input", triggered, 3, True, form=GRAPHS)
graph("tf_executor.ControlTrigger", "no_inputs", lambda x: after(raw.ControlTrigger(), x), 3)
graph("tf_executor.ControlTrigger", "waits_for_a_failure", trigger_waits, 0, error=True)


def power(base: Any, n: Any, parallel: int = 10) -> Any:
    return tf.while_loop(lambda i, p: i < n, lambda i, p: (i + 1, p * base), (0, base), parallel_iterations=parallel)


def double_until(x: Any, limit: Any) -> Any:
    return tf.nest.flatten(tf.while_loop(lambda x: x < limit, lambda x: [x * 2], [x]))[0]


def loop_in_branch(x: Any, p: Any) -> Any:
    return tf.cond(p, lambda: double_until(x, 50), lambda: -x)


def fibonacci(n: Any) -> Any:
    return tf.while_loop(lambda i, a, b: i < n, lambda i, a, b: (i + 1, b, a + b), (0, 0, 1))


graph("tf_executor.Enter", "constant_reaches_every_trip", power, [2, -3], 4, form=GRAPHS)
graph("tf_executor.Enter", "one_trip_at_a_time", lambda base, n: power(base, n, 1), 2, 4)
graph("tf_executor.Enter", "nested_frames", triangle, 5, form=GRAPHS)
graph("tf_executor.Enter", "live_frame", loop_in_branch, 3, True)
graph("tf_executor.Enter", "dead_frame", loop_in_branch, 3, False)
graph("tf_executor.Exit", "zero_trips", double_until, 9, 5, form=GRAPHS)
graph("tf_executor.Exit", "feeds_another_loop", lambda x: double_until(double_until(x, 10) + 1, 100), 3)
graph("tf_executor.LoopCond", "many_trips", lambda n: tf.while_loop(lambda i: i < n, lambda i: [i + 1], [0]), 3000)
graph("tf_executor.LoopCond", "branch_in_loop", branches_inside, 200, form=GRAPHS)
graph("tf_executor.NextIteration", "shifts_its_state", fibonacci, 20, form=GRAPHS)
graph("tf_executor.NextIteration", "changes_shape", doubles_in_length, [1.5])
graph("tf_executor.NextIteration", "third_trip_fails", hits_zero, 2, error=True)

_GENERIC_LOOP = """
func.func @main(%x: tensor<i32>, %limit: tensor<i32>) -> tensor<i32> {
  %0 = "tf_executor.graph"() ({
    %next:3 = "tf_executor.NextIteration.Source"() : () -> (tensor<i32>, !tf_executor.token, !tf_executor.control)
    %first:2 = "tf_executor.Enter"(%x) {frame_name = "loop"} : (tensor<i32>) -> (tensor<i32>, !tf_executor.control)
    %bound:2 = "tf_executor.Enter"(%limit) {frame_name = "loop", is_constant = true}
        : (tensor<i32>) -> (tensor<i32>, !tf_executor.control)
    %now:3 = "tf_executor.Merge"(%first#0, %next#0)
        : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>, !tf_executor.control)
    %less:2 = "tf_executor.island"() ({
      %1 = "tf.Less"(%now#0, %bound#0) : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "tf_executor.yield"(%1) : (tensor<i1>) -> ()
    }) : () -> (tensor<i1>, !tf_executor.control)
    %more:2 = "tf_executor.LoopCond"(%less#0) : (tensor<i1>) -> (tensor<i1>, !tf_executor.control)
    %side:3 = "tf_executor.Switch"(%now#0, %more#0)
        : (tensor<i32>, tensor<i1>) -> (tensor<i32>, tensor<i32>, !tf_executor.control)
    %last:2 = "tf_executor.Exit"(%side#0) : (tensor<i32>) -> (tensor<i32>, !tf_executor.control)
    %twice:2 = "tf_executor.island"() ({
      %1 = "tf.AddV2"(%side#1, %side#1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "tf_executor.yield"(%1) : (tensor<i32>) -> ()
    }) : () -> (tensor<i32>, !tf_executor.control)
    "tf_executor.NextIteration.Sink"(%next#1, %twice#0) : (!tf_executor.token, tensor<i32>) -> ()
    "tf_executor.fetch"(%last#0) : (tensor<i32>) -> ()
  }) : () -> tensor<i32>
  return %0 : tensor<i32>
}"""
written("tf_executor.NextIteration", "generic_form", _GENERIC_LOOP, double_until, 3, 100)
