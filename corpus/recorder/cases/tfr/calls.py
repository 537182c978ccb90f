"""Calls of raw ops, and tf ops that a tfr.func defines. TensorFlow runs the raw ops that each stands for."""

import textwrap

import tensorflow as tf

from assay.ir.elements import f32, i32, i64
from assay.ir.mlir import single_op
from recorder.cases.tfr._text import ATTR, LIST, T, main
from recorder.tf import written
from recorder.values import ramp

F, I32 = "tensor<*xf32>", "tensor<*xi32>"
X, Y = ramp(f32, 2, 2), ramp(f32, 2, 2, start=-3)

ADD = f"tfr.func @tf__add_({T}<T>, {T}<T>) -> {T}<T> attributes {{T}}\n"
MAT_MUL = f"""\
tfr.func @tf__mat_mul_({T}<T>, {T}<T>, i1 {{tfr.name = "transpose_a", tfr.default = false}},
    i1 {{tfr.name = "transpose_b", tfr.default = true}}) -> {T}<T> attributes {{T}}
"""
CAST = f"""\
tfr.func @tf__cast_({T}<SrcT>, {ATTR} {{tfr.name = "DstT"}}, i1 {{tfr.name = "Truncate", tfr.default = false}})
    -> {T}<DstT> attributes {{SrcT, DstT}}
"""
SPLIT = f"""\
tfr.func @tf__split_({T}<i32_>, {T}<T>, i64 {{tfr.name = "num_split"}}) -> {LIST}<num_split, T>
    attributes {{T, i32_, num_split}}
"""


def binary(symbol: str) -> str:
    return f"%r0 = tfr.call @{symbol}(%a, %b) : ({T}, {T}) -> {T}"


written("call", "signature", main([F, F], binary("tf__add"), [F], ADD), tf.add, X, Y)
written("call", "declaration", main([F, F], binary("tf__add"), [F], ADD.replace("add_", "add")), tf.add, X, Y)
written("call", "undeclared", main([F, F], binary("tf__squared_difference"), [F]), tf.math.squared_difference, X, Y)
written("call", "raises", main([I32, I32], binary("tf__floor_div"), [I32]), tf.math.floordiv, 7, 0, error=True)
written("call", "defaults", main([F, F], binary("tf__mat_mul"), [F], MAT_MUL), lambda x, y: x @ tf.transpose(y), X, Y)

TRANSPOSED = f"%yes = arith.constant true\n%r0 = tfr.call @tf__mat_mul(%a, %b, %yes) : ({T}, {T}, i1) -> {T}"
written("call", "attribute", main([F, F], TRANSPOSED, [F], MAT_MUL), lambda x, y: tf.matmul(x, y, True, True), X, Y)

CHOPPED = f"%type = tfr.constant i32 -> {ATTR}\n%r0 = tfr.call @tf__cast(%a, %type) : ({T}, {ATTR}) -> {T}"
written(
    "call",
    "type_attribute",
    main([F], CHOPPED, [F], CAST),
    lambda x: tf.cast(tf.cast(x, tf.int32), tf.float32),
    [1.5, -2.5],
)

LEAKY = f'tfr.func @tf__leaky_relu_({T}<T>, f32 {{tfr.name = "alpha"}}) -> {T}<T> attributes {{T}}\n'
SLOPE = f"%alpha = arith.constant 0.3 : f32\n%r0 = tfr.call @tf__leaky_relu(%a, %alpha) : ({T}, f32) -> {T}"
written("call", "float_attribute", main([F], SLOPE, [F], LEAKY), lambda x: tf.nn.leaky_relu(x, 0.3), Y, exact=True)

CONST = f"""\
tfr.func @tf__const_({ATTR} {{tfr.name = "value", tfr.type = "tensor"}}, {ATTR} {{tfr.name = "dtype"}}) -> {T}<dtype>
    attributes {{dtype}}
"""
THREE = f"""
    %three = arith.constant 3.0 : f32
    %type = tfr.constant f32 -> {ATTR}
    %r0 = tfr.call @tf__const(%three, %type) : (f32, {ATTR}) -> {T}
"""
written("call", "tensor_attribute", main([], THREE, [F], CONST), lambda: tf.constant(3.0), exact=True)

MAX_POOL = f"""\
tfr.func @tf__max_pool_({T}<T>, {ATTR} {{tfr.name = "ksize"}}, {ATTR} {{tfr.name = "strides"}},
    {ATTR} {{tfr.name = "padding", tfr.default = "SAME"}}) -> {T}<T> attributes {{T}}
"""
POOLED = f"""
    %one = arith.constant 1 : i64
    %two = arith.constant 2 : i64
    %window = "tfr.build_list"(%one, %two, %two, %one) : (i64, i64, i64, i64) -> {ATTR}
    %r0 = tfr.call @tf__max_pool(%a, %window, %window) : ({T}, {ATTR}, {ATTR}) -> {T}
"""
written(
    "call",
    "list_attribute",
    main([F], POOLED, [F], MAX_POOL),
    lambda x: tf.nn.max_pool(x, 2, 2, "SAME"),
    ramp(f32, 1, 3, 3, 1),
)

PACK = f'tfr.func @tf__pack_({LIST}<N, T>, i64 {{tfr.name = "axis"}}) -> {T}<T> attributes {{N, T}}\n'
RESTACKED = f"""
    %two = arith.constant 2 : i32
    %halves = tfr.call @tf__split(%a, %b, %two) : ({T}, {T}, i32) -> {LIST}
    %r0 = tfr.call @tf__pack(%halves, %two) : ({LIST}, i32) -> {T}
"""
text = main(["tensor<i64>", F], RESTACKED, [F], SPLIT + PACK)
written(
    "call", "lists", text, lambda axis, x: tf.stack(tf.split(x, 2, tf.cast(axis, tf.int32)), 2), i64(1), ramp(f32, 2, 4)
)

IDENTITY_N = f"tfr.func @tf__identity_n_({LIST}<T>) -> {LIST}<T> attributes {{T}}\n"
SECOND = f"""
    %list = "tfr.build_list"(%a, %b) : ({T}, {T}) -> {LIST}
    %same = tfr.call @tf__identity_n(%list) : ({LIST}) -> {LIST}
    %one = arith.constant 1 : index
    %r0 = tfr.get_element %same[%one] : ({LIST}, index) -> {T}
"""
written(
    "call",
    "list_of_types",
    main([F, I32], SECOND, [I32], IDENTITY_N),
    lambda x, y: tf.identity_n([x, y])[1],
    X,
    i32([2**24 + 1]),
)

APPLY = f"""\
tfr.func @tf__partitioned_call_({LIST}<Tin>, {ATTR} {{tfr.name = "Tout"}}, {ATTR} {{tfr.name = "f"}}) -> {LIST}<Tout>
    attributes {{Tin, Tout}}
func.func private @negated(%x: {F}) -> {F} {{
  %0 = "tf.Neg"(%x) : ({F}) -> {F}
  return %0 : {F}
}}
"""
APPLIED = f"""
    %list = "tfr.build_list"(%a) : ({T}) -> {LIST}
    %types = tfr.constant [f32] -> {ATTR}
    %f = tfr.constant @negated -> {ATTR}
    %results = tfr.call @tf__partitioned_call(%list, %types, %f) : ({LIST}, {ATTR}, {ATTR}) -> {LIST}
    %zero = arith.constant 0 : index
    %r0 = tfr.get_element %results[%zero] : ({LIST}, index) -> {T}
"""
written("call", "function_attribute", main([F], APPLIED, [F], APPLY), tf.negative, X)


def defined(definition: str, op: str, operands: list[str], results: list[str], **attributes: str) -> str:
    return textwrap.dedent(definition) + single_op(op, operands, results, attributes)


TOTAL = f"""\
tfr.func @tf__total(%values: {LIST}, %count: i64 {{tfr.name = "N"}}) -> {T} {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %end = arith.index_cast %count : i64 to index
  %first = tfr.get_element %values[%zero] : ({LIST}, index) -> {T}
  %total = scf.for %i = %one to %end step %one iter_args(%sum = %first) -> {T} {{
    %value = tfr.get_element %values[%i] : ({LIST}, index) -> {T}
    %next = tfr.call @tf__add(%sum, %value) : ({T}, {T}) -> {T}
    scf.yield %next : {T}
  }}
  tfr.return %total : {T}
}}
{ADD}"""
for count in (1, 3):
    text = defined(TOTAL, "tf.Total", [F] * count, [F], N=f"{count} : i32")
    written("func", f"list_of_{count}", text, lambda *values: tf.add_n(values), *[X, Y, X][:count])

ACTIVATED = f"""\
tfr.func @tf__activated_sum(%x: {T}, %y: {T}, %how: {ATTR} {{tfr.name = "how", tfr.default = "none"}}) -> {T} {{
  %sum = tfr.call @tf__add(%x, %y) : ({T}, {T}) -> {T}
  %result = tfr.call @activate(%sum, %how) : ({T}, {ATTR}) -> {T}
  tfr.return %result : {T}
}}
tfr.func @activate(%x: {T}, %how: {ATTR} {{tfr.name = "how"}}) -> {T} {{
  %relu = tfr.constant "relu" -> {ATTR}
  %is_relu = tfr.equal %how, %relu -> i1
  %result = scf.if %is_relu -> {T} {{
    %positive = tfr.call @tf__relu(%x) : ({T}) -> {T}
    scf.yield %positive : {T}
  }} else {{
    scf.yield %x : {T}
  }}
  tfr.return %result : {T}
}}
{ADD}"""
written("func", "default", defined(ACTIVATED, "tf.ActivatedSum", [F, F], [F]), tf.add, X, Y)
text = defined(ACTIVATED, "tf.ActivatedSum", [F, F], [F], how='"relu"', T="f32", device='"cpu"')
written("func", "attribute", text, lambda x, y: tf.nn.relu(x + y), X, Y)

CONVERTED = f"""\
tfr.func @tf__converted(%x: {T}, %type: {ATTR} {{tfr.name = "out_type"}}) -> {T} {{
  %0 = tfr.call @tf__cast(%x, %type) : ({T}, {ATTR}) -> {T}
  tfr.return %0 : {T}
}}
{CAST}"""
written(
    "func",
    "derived_out_type",
    defined(CONVERTED, "tf.Converted", [F], [I32]),
    lambda x: tf.cast(x, tf.int32),
    [1.5, -2.5],
)

HALVES = f"""\
tfr.func @tf__whole_and_halves(%axis: {T}, %x: {T}) -> ({T}, {LIST}) {{
  %two = arith.constant 2 : i64
  %halves = tfr.call @tf__split(%axis, %x, %two) : ({T}, {T}, i64) -> {LIST}
  tfr.return %x, %halves : {T}, {LIST}
}}
{SPLIT}"""
written(
    "return",
    "list",
    defined(HALVES, "tf.WholeAndHalves", [I32, F], [F] * 3),
    lambda axis, x: [x, *tf.split(x, 2, axis)],
    0,
    X,
)
