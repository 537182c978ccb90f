"""Ops that run for their effect alone."""

from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, i1, i64, string
from recorder.cases.tf.control_flow._functions import GRAPHS
from recorder.tf import graph, op, program
from recorder.values import ramp

op("Assert", "holds", True, ["unused"])
op("Assert", "fails", False, ["too large:", ramp(f32, 2, 3)], error=True)
op("Assert", "fails_and_shows_all", False, [ramp(i64, 5)], summarize=-1, error=True)
op("Assert", "condition_is_a_vector", i1([True, True]), [1], error=True)


def checked(x: Any) -> Any:
    with tf.control_dependencies([tf.raw_ops.Assert(condition=x > 0, data=[x])]):
        return -x


def through_no_op(x: Any) -> Any:
    with tf.control_dependencies([tf.raw_ops.Assert(condition=x > 0, data=[x])]):
        done = tf.no_op()
    with tf.control_dependencies([done]):
        return -x


graph("Assert", "holds_on_a_control_edge", checked, 1, form=(*GRAPHS, "functional"))
graph("Assert", "fails_on_a_control_edge", checked, 0, form=(*GRAPHS, "functional"), error=True)
graph("NoOp", "joins_control_edges", through_no_op, 1, form=(*GRAPHS, "functional"))
graph("NoOp", "waits_for_a_failure", through_no_op, 0, error=True)

op("Print", "passes_on", ramp(f32, 2, 2), [string("note"), ramp(i64, 5)], message="seen: ", summarize=2, first_n=0)
op("Print", "nothing_to_show", string(["a", "b"]), [], first_n=0)
op("Print", "every_time", 7, [7], message="seen: ")


def prints(x: Any, text: Any) -> Any:
    tf.raw_ops.PrintV2(input=text, output_stream="stderr", end="!\n")
    return -x


op("PrintV2", "to_the_log", "a note", output_stream="log(info)")
op("PrintV2", "not_a_scalar", ["a", "b"], error=True)
program("PrintV2", "changes_no_result", prints, 3, "a note", form=("raw", "functional"))
