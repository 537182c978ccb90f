"""Casts, constants, lists and what can be asked of a tensor."""

import tensorflow as tf

from assay.ir.elements import f32, i1, i8, i32, i64, string
from assay.ir.mlir import tensor_type, uniform_quantized
from recorder.case import derived
from recorder.cases.tfr._text import ATTR, LIST, T, main
from recorder.tf import written
from recorder.values import ramp

F2 = "tensor<2xf32>"
SAME = f'%r0 = "tfr.cast"(%a) : ({T}) -> {T}'

written("cast", "there_and_back", main(["tensor<?xf32>"], SAME, [F2]), lambda x: x, f32([1.5, -2]))
written("cast", "other_type", main([F2], SAME, ["tensor<*xi32>"]), lambda x: tf.cast(x, tf.int32), f32([1.5, -2.5]))
written(
    "cast",
    "strings",
    main(["tensor<2x!tf_type.string>"], SAME, ["tensor<*x!tf_type.string>"]),
    lambda x: x,
    ramp(string, 2),
)
derived(
    "cast",
    "to_quantized",
    main(["tensor<2xi8>"], SAME, [tensor_type([2], uniform_quantized(i8, 0.5, 3))]),
    i8([-128, 7]),
    how="integers become the storage of a quantized type",
    expect=[i8([-128, 7])],
)

SHAPE = f"""
    %shape = tfr.get_shape %a -> !shape.shape
    %extents = shape.to_extent_tensor %shape : !shape.shape -> tensor<?xindex>
    %sizes = arith.index_cast %extents : tensor<?xindex> to tensor<?xi32>
    %r0 = "tfr.cast"(%sizes) : (tensor<?xi32>) -> {T}
"""
for name, shape in {"scalar": (), "matrix": (1, 2), "empty": (3, 0, 2)}.items():
    written("get_shape", name, main(["tensor<*xf32>"], SHAPE, ["tensor<?xi32>"]), tf.shape, ramp(f32, *shape))

for name, (left, right, same) in {
    "types": ("f32", "f32", True),
    "other_types": ("f32", "i32", False),
    "strings": ('"SAME"', '"SAME"', True),
    "string_and_type": ('"f32"', "f32", False),
    "lists": ("[1, [f32]]", "[1 : i64, [f32]]", True),
    "lists_of_other_widths": ("[1]", "[1 : i32]", False),
    "lists_of_floats": ("[0.5, 0.0]", "[0.5, -0.0]", False),
}.items():
    body = f"%x = tfr.constant {left} -> {ATTR}\n%y = tfr.constant {right} -> {ATTR}\n%r0 = tfr.equal %x, %y -> i1"
    derived("equal", name, main([], body, ["i1"]), how="attributes are equal if they are the same", expect=[i1(same)])

IS_F32 = f"""
    %type = tfr.get_element_type %a -> {ATTR}
    %f32 = tfr.constant f32 -> {ATTR}
    %r0 = tfr.equal %type, %f32 -> i1
"""
for t in (f32, i32):
    text = main([tensor_type([2], t)], IS_F32, ["i1"])
    written("get_element_type", f"of_{t}", text, lambda x: tf.constant(x.dtype == tf.float32), ramp(t, 2))

for name, (attribute, value) in {
    "integers": ("[1, -1, 3]", i64([1, -1, 3])),
    "nested": ("[[0.5 : f32], [2.0 : f32]]", f32([[0.5], [2]])),
    "string": ('"text"', string("text")),
}.items():
    body = f'%x = tfr.constant {attribute} -> {ATTR}\n%r0 = "tfr.constant_tensor"(%x) : ({ATTR}) -> {T}'
    text = main([], body, [tensor_type(value.shape, {"i": i64, "f": f32, "O": string}[value.dtype.kind])])
    derived("constant", name, text, how="the attribute's own elements", expect=[value])

for name, (literal, type_, value) in {
    "scalar": ("42", "i32", i32(42)),
    "vector": ("dense<[[1, 2]]>", "vector<1x2xi32>", i32([[1, 2]])),
}.items():
    body = f'%x = arith.constant {literal} : {type_}\n%r0 = "tfr.constant_tensor"(%x) : ({type_}) -> {T}'
    derived(
        "constant_tensor", name, main([], body, ["tensor<*xi32>"]), how="the operand's own elements", expect=[value]
    )

NUMBERS = f"""
    %x = arith.constant 42 : i32
    %y = arith.constant 41 : i32
    %list = "tfr.build_list"(%x, %y) : (i32, i32) -> {ATTR}
    %same = tfr.constant [42 : i32, 41 : i32] -> {ATTR}
    %r0 = tfr.equal %list, %same -> i1
    %r1 = "tfr.constant_tensor"(%list) : ({ATTR}) -> {T}
"""
derived(
    "build_list",
    "attribute",
    main([], NUMBERS, ["i1", "tensor<2xi32>"]),
    how="the operands in order",
    expect=[True, [42, 41]],
)

PAIR = f'%list = "tfr.build_list"(%a, %b) : ({T}, {T}) -> {LIST}\n'
ARGUMENTS = [F2, "tensor<i32>"]
for name, index in {"last": 1, "past_the_end": 2, "negative": -1}.items():
    body = f"{PAIR}%i = arith.constant {index} : index\n%r0 = tfr.get_element %list[%i] : ({LIST}, index) -> {T}"
    text = main(ARGUMENTS, body, ["tensor<i32>"])
    derived(
        "get_element",
        name,
        text,
        [1.0, 2.0],
        7,
        how="a list of 2 has the elements 0 and 1",
        expect=[7],
        error=index != 1,
    )

LENGTH = "%length = tfr.get_length %list -> index\n%r0 = arith.index_cast %length : index to i32"
derived("get_length", "pair", main(ARGUMENTS, PAIR + LENGTH, ["i32"]), [1.0, 2.0], 7, how="two tensors", expect=[2])
derived(
    "get_length",
    "empty",
    main([], f'%list = "tfr.build_list"() : () -> {LIST}\n{LENGTH}', ["i32"]),
    how="no tensor",
    expect=[0],
)
