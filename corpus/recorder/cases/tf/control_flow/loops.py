"""While, in functional and region form."""

from typing import Any

import tensorflow as tf

from assay.ir.elements import i64, string
from recorder.cases.tf.control_flow._functions import add_to, counter, read, traced
from recorder.cases.tf.control_flow._programs import branches_inside, doubles_in_length, hits_zero, triangle
from recorder.tf import program, written


def loop(name: str, function: Any, *inputs: Any, error: bool = False) -> None:
    program("While", name, function, *inputs, error=error)
    program("WhileRegion", name, function, *inputs, form="region", error=error)


def bare_while(condition: Any, body: Any, *state: Any) -> Any:
    """The op itself, without the trip counter and the checks that tf.while_loop adds."""
    return tf.raw_ops.While(input=list(state), cond=traced(condition, *state), body=traced(body, *state))


def euclid(a: Any, b: Any) -> Any:
    return tf.while_loop(lambda a, b: b > 0, lambda a, b: (b, a % b), (a, b))


def sums_a_capture(n: Any, step: Any) -> Any:
    return tf.while_loop(lambda i, total: i < n, lambda i, total: (i + 1, total + step), (0, step))


def capped(x: Any, most: Any) -> Any:
    return tf.while_loop(lambda x: x > 0, lambda x: [x + 2], [x], maximum_iterations=most)


def gains_rank(x: Any) -> Any:
    return tf.while_loop(lambda x: tf.rank(x) < 3, lambda x: [tf.stack([x, x + 1])], [x], [tf.TensorShape(None)])


def condition_writes(n: Any) -> Any:
    handle = counter(0)
    trips = tf.while_loop(lambda i: add_to(handle, 1) <= n, lambda i: [i + 1], [0])
    return trips, read(handle)


def body_writes(n: Any) -> Any:
    handle = counter(0)
    tf.while_loop(lambda i, _: i < n, lambda i, _: (i + 1, add_to(handle, i)), (0, 0))
    return read(handle)


def counts_down(n: Any) -> Any:
    return bare_while(lambda n, total: n, lambda n, total: (n - 1, total + n), n, n)


def drains(x: Any, count: Any) -> Any:
    def body(x: Any, count: Any) -> Any:
        return x[1:], count + 1

    return tf.while_loop(lambda x, _: tf.size(x) > 0, body, (x, count), (tf.TensorShape([None]), count.shape))


def rotates(n: Any, a: Any, b: Any, c: Any) -> Any:
    return bare_while(lambda n, a, b, c: n > 0, lambda n, a, b, c: (n - 1, b, c, a), n, a, b, c)


loop("euclid", euclid, i64(1071), i64(462))
loop("zero_trips", euclid, 5, 0)
loop("sums_a_capture", sums_a_capture, 2000, [1, -2])
loop("nested", triangle, 5)
loop("branches_inside", branches_inside, 200)
loop("maximum_iterations", capped, 1, 4)
loop("doubles_in_length", doubles_in_length, [1.5])
loop("gains_rank", gains_rank, 0)
loop("shrinks_to_nothing", drains, [7, 8, 9], 0)
loop("condition_writes", condition_writes, 3)
loop("body_writes", body_writes, 5)
loop("integer_condition", counts_down, 4)
loop("rotates_its_state", rotates, 4, string("a"), string("b"), string("c"))
loop("third_trip_fails", hits_zero, 2, error=True)
loop("condition_fails", lambda n: bare_while(lambda n: 6 // n > 0, lambda n: n - 1, n), 2, error=True)
program("While", "euclid_in_a_graph", euclid, 1071, 462, form=("raw", "islands"))
program("While", "condition_writes_in_a_graph", condition_writes, 3, form="raw")

_SPELLED = """
func.func @main(%x: tensor<i32>) -> tensor<i32> {
  %0 = "tf.StatelessWhile"(%x) {cond = @is_small, body = @square} : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
func.func private @is_small(%x: tensor<i32>) -> tensor<i1> {
  %limit = "tf.Const"() {value = dense<100> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.Less"(%x, %limit) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %0 : tensor<i1>
}
func.func private @square(%x: tensor<i32>) -> tensor<i32> {
  %0 = "tf.Mul"(%x, %x) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}"""
for name, start in {"squares": 2, "zero_trips": 100}.items():
    written("StatelessWhile", name, _SPELLED, lambda x: tf.while_loop(lambda x: x < 100, lambda x: [x * x], [x]), start)

_FORWARDING = """
func.func @main(%x: tensor<i32>, %limit: tensor<i32>) -> tensor<i32> {
  %0 = "tf.WhileRegion"(%x) ({
  ^bb0(%a: tensor<i32>):
    %more = "tf.Less"(%a, %limit) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tf.Yield"(%more, %a) : (tensor<i1>, tensor<i32>) -> ()
  }, {
  ^bb0(%a: tensor<i32>):
    %sum = "tf.AddV2"(%a, %x) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "tf.Yield"(%sum) : (tensor<i32>) -> ()
  }) {is_stateless = true} : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}"""


def multiples(x: Any, limit: Any) -> Any:
    return tf.while_loop(lambda a: a < limit, lambda a: [a + x], [x])


written("WhileRegion", "condition_forwards_its_arguments", _FORWARDING, multiples, 7, 30)
