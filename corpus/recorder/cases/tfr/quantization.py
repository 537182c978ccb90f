"""The helpers for quantized ops."""

import tensorflow as tf

from assay.ir.elements import f32, i8, i32
from assay.ir.mlir import tensor_type, uniform_quantized
from recorder.case import derived
from recorder.cases.tfr._text import ATTR, LIST, T, main
from recorder.tf import written
from recorder.values import uniform

PER_TENSOR = tensor_type([1, 2], uniform_quantized(i8, 0.1, 42))
PER_AXIS = tensor_type([1, 2], uniform_quantized(i8, [0.1, 0.2], [1, -2], axis=1))
STORED = i8([[-128, 127]])

for name, (activation, scale, bounds) in {
    "none": ("NONE", 0.1, [-128, 127]),
    "relu": ("RELU", 0.1, [42, 127]),
    "relu6": ("RELU6", 0.1, [42, 102]),
    "relu_n1_to_1": ("RELU_N1_TO_1", 0.1, [32, 52]),
    "ties_go_outward": ("RELU_N1_TO_1", 2.0, [41, 43]),
    "clamped": ("RELU_N1_TO_1", 0.001, [-128, 127]),
}.items():
    body = f"""
        %activation = tfr.constant "{activation}" -> {ATTR}
        %scale = arith.constant {scale} : f32
        %zero = arith.constant 42 : i64
        %r0, %r1 = tfr.quant_act_range(%activation, %scale, %zero) : ({ATTR}, f32, i64) -> ({T}, {T})
    """
    how = "round(bound / scale) + zero point, within the range of i8"
    derived("quant_act_range", name, main([], body, ["tensor<i32>"] * 2), how=how, expect=bounds)

PARAMETERS = f"%r0, %r1 = tfr.quant_qparam(%a) : ({T}) -> ({T}, {T})"
for name, (type_, expect) in {
    "per_tensor": (PER_TENSOR, [f32(0.1), i32(42)]),
    "per_axis": (PER_AXIS, [f32([0.1, 0.2]), i32([1, -2])]),
}.items():
    text = main([type_], PARAMETERS, ["tensor<*xf32>", "tensor<*xi32>"])
    derived("quant_qparam", name, text, STORED, how="the scales and zero points of the type", expect=expect, exact=True)

ONE = f"""
    %r0 = tfr.quant_raw_data(%a) : ({T}) -> {T}
    %type = tfr.get_element_type %r0 -> {ATTR}
    %i8 = tfr.constant i8 -> {ATTR}
    %r1 = tfr.equal %type, %i8 -> i1
"""
MANY = f"""
    %list = "tfr.build_list"(%a, %b) : ({T}, {T}) -> {LIST}
    %raw = tfr.quant_raw_data(%list) : ({LIST}) -> {LIST}
    %one = arith.constant 1 : index
    %second = tfr.get_element %raw[%one] : ({LIST}, index) -> {T}
    %r0 = tfr.call @tf__square(%second) : ({T}) -> {T}
"""
derived(
    "quant_raw_data",
    "tensor",
    main([PER_TENSOR], ONE, ["tensor<1x2xi8>", "i1"]),
    STORED,
    how="the storage",
    expect=[STORED, True],
)
derived(
    "quant_raw_data",
    "list",
    main([PER_TENSOR, PER_AXIS], MANY, ["tensor<1x2xi8>"]),
    STORED,
    i8([[3, -4]]),
    how="the storage, squared",
    expect=[i8([[9, 16]])],
)

RESCALE = f"%zero = arith.constant 67 : i64\n%r0 = tfr.quant_rescale(%a, %b, %zero) : ({T}, {T}, i64) -> {T}"
for name, (values, scales) in {
    "ties_go_to_even": (i32([-5, -3, -1, 1, 3, 5]), f32(0.5)),
    "per_channel": (uniform(i32, 20, 3, low=-(2**26), high=2**26), f32([0.37, 0.001, 1.5])),
}.items():
    text = main(["tensor<*xi32>", "tensor<*xf32>"], RESCALE, ["tensor<*xi32>"])
    written(
        "quant_rescale",
        name,
        text,
        lambda x, s: tf.cast(tf.round(tf.cast(x, tf.float32) * s) + 67, tf.int32),
        values,
        scales,
    )

FACTOR = f"""
    %output = arith.constant 0.125 : f32
    %scales = "tfr.build_list"(%a, %b) : ({T}, {T}) -> {LIST}
    %r0 = tfr.quant_scale_factor(%output, %scales) : (f32, {LIST}) -> {T}
"""
for name, (scales, factors) in {"per_tensor": (f32(3), f32(6)), "per_channel": (f32([0.5, 4]), f32([1, 8]))}.items():
    text = main(["tensor<f32>", "tensor<*xf32>"], FACTOR, ["tensor<*xf32>"])
    derived("quant_scale_factor", name, text, 0.25, scales, how="input * filter / output", expect=[factors], exact=True)
