"""Whole .tflite files, one for each thing that the format can hold."""

from typing import Any

import numpy as np
import tensorflow as tf

from assay.engines.tfl.converter import converted, in_order
from assay.ir.elements import as_array, f32, i4, i8, i16, i32, i64, ui8
from recorder.case import Case, define
from recorder.tfl import const, quantized, sparse, state
from recorder.tfl.files import Graph, file


def spread(*shape: int, reach: float = 1) -> Any:
    """Numbers in (-reach, reach) without a pattern, the same for one shape."""
    return reach * np.sin(np.arange(1, np.prod(shape) + 1) ** 2 * 1.7).reshape(shape)


def from_converter(name: str, function: Any, *inputs: Any, quantize: Any = None, **keywords: Any) -> None:
    arrays = [as_array(value) for value in inputs]
    file(name, lambda: in_order(converted(function, arrays, None, quantize)), *inputs, **keywords)


def network(x: tf.Tensor) -> tf.Tensor:
    x = tf.nn.relu6(tf.nn.conv2d(x, f32(spread(3, 2, 3, 8)), (1, 2, 1, 1), "SAME") + f32(spread(8)))
    x = tf.nn.depthwise_conv2d(tf.nn.max_pool2d(x, (1, 2), 1, "VALID"), f32(spread(2, 2, 8, 1)), [1] * 4, "VALID")
    return tf.nn.softmax(tf.reshape(x, (1, -1)) @ f32(spread(64, 4, reach=0.05)))


for kind in ("int8", "int16", "fp16"):
    from_converter(f"network_{kind}", network, f32(spread(1, 6, 6, 3)), quantize=kind)


def collatz(x: tf.Tensor) -> list[tf.Tensor]:
    def step(count: tf.Tensor, x: tf.Tensor) -> list[tf.Tensor]:
        return [count + 1, tf.cond(x % 2 == 0, lambda: x // 2, lambda: 3 * x + 1)]

    return list(tf.while_loop(lambda _, x: x > 1, step, [0, x]))


from_converter("control_flow", collatz, i32(27))


class Counter(tf.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        self.total = tf.Variable([1.0, 2.0])

    def __call__(self, x: tf.Tensor) -> tf.Tensor:
        self.total.assign_add(x)
        return self.total * x


from_converter("variable", Counter, f32([3, 5]))
from_converter("strings", lambda i: tf.gather([b"", b"one", b"t\0wo"], i), i32([2, 0, 1]))
from_converter("booleans", lambda x: tf.where(spread(200) > 0, x, -x), f32(spread(200)))


def not_builtin(x: tf.Tensor) -> list[tf.Tensor]:
    pooled = tf.nn.max_pool3d(tf.reshape(x, (1, 2, 2, 3, 1)), (1, 2, 2), 1, "VALID")
    return [pooled, tf.math.erf(x), tf.math.cumprod(x, 1, exclusive=True)]


def flex() -> Case:
    """Flex ops run on TensorFlow's kernels, which this build of TFLite lacks, so TensorFlow gives the results."""
    x = f32(spread(4, 3))
    traced = tf.function(not_builtin).get_concrete_function(tf.TensorSpec(x.shape, name="x0"))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module())
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]
    results = [each.numpy() for each in not_builtin(tf.constant(x))]
    return Case("flex", [x], results, f"tensorflow {tf.__version__}", model=in_order(converter.convert()))


define("flex", "flex", flex, {})

ROW = f32(spread(2, 8))


def weighted(weights: Any) -> bytes:
    graph = Graph()
    operands = [graph.input(ROW), graph.tensor(weights)]
    if weights.sparsity:
        operands[1] = graph.op("DENSIFY", operands[1:], weights.array)
    return graph.gives(graph.op("FULLY_CONNECTED", operands, f32(np.zeros((2, 4)))))


file("sparse", lambda: weighted(sparse(f32(spread(4, 8) * np.repeat(spread(4, 2) > 0, 4, 1)), (1, 4))), ROW)
NIBBLES = i4(np.round(spread(3, 2, 2, 1, reach=7)).astype(np.int8))


def four_bits() -> bytes:
    """One of the channels has no scale."""
    graph = Graph()
    x = graph.input(quantized(i8(np.zeros((1, 3, 3, 1))), 0.5, 3))
    weights = graph.tensor(const(quantized(NIBBLES, [0.25, 0, 0.125])))
    bias = graph.tensor(const(quantized(i32([5, 0, -70]), [0.125, 0, 0.0625])))
    like = quantized(i8(np.zeros((1, 2, 2, 3))), 2, -1)
    return graph.gives(graph.op("CONV_2D", [x, weights, bias], like, padding="VALID"))


file("four_bits", four_bits, i8(spread(1, 3, 3, 1, reach=120)))


def shared_buffer(past_the_end: bool) -> bytes:
    """Three constants of other types and shapes read the same bytes."""
    graph = Graph()
    numbers = f32(spread(64))
    tensors = [graph.tensor(const(each)) for each in (numbers, numbers.reshape(8, 8), numbers.view(np.int16))]
    for tensor in tensors:
        graph.graph.tensors[tensor].buffer = 1
    del graph.model.buffers[2:]
    results = [
        graph.op("ADD", [graph.input(f32(0)), tensors[0]], numbers),
        graph.op("NEG", tensors[1:2], numbers.reshape(8, 8)),
        graph.op("CAST", tensors[2:], i32(np.zeros(128))),
    ]
    if not past_the_end:
        return graph.gives(*results)
    buffer = graph.model.buffers[1]
    buffer.data, buffer.offset, buffer.size = None, 2048, numbers.nbytes
    return graph.gives(*results).ljust(buffer.offset, b"\0") + bytes(numbers.tobytes())


file("shared_buffer", lambda: shared_buffer(False), f32(2))
file("buffer_past_the_end", lambda: shared_buffer(True), f32(2))


def old_style() -> bytes:
    """Shapes as options, an op without its options, and ranges from calibration."""
    graph = Graph()
    x = graph.input(quantized(ROW, 0))
    graph.graph.tensors[x].quantization.min, graph.graph.tensors[x].quantization.max = [-1], [1]
    column = graph.op("RESHAPE", [x], ROW.reshape(16, 1), new_shape=[-1, 1])
    doubled = graph.op("ADD", [column, column], ROW.reshape(16, 1))
    graph.graph.operators[-1].builtinOptionsType, graph.graph.operators[-1].builtinOptions = 0, None
    return graph.gives(doubled, graph.op("RESHAPE", [graph.tensor(const(f32([7])))], f32(0), new_shape=[0]))


file("old_style", old_style, ROW)


def recurrent() -> bytes:
    graph = Graph()
    constants = [graph.tensor(const(f32(spread(*shape)))) for shape in ((3, 8), (3, 3), (3,))]
    operands = [graph.input(ROW[None]), *constants, graph.tensor(state(f32(np.zeros((1, 3)))))]
    like = f32(np.zeros((1, 2, 3)))
    return graph.gives(graph.op("UNIDIRECTIONAL_SEQUENCE_RNN", operands, like, fused_activation_function="TANH"))


file("state", recurrent, ROW[None])


def wide_softmax() -> bytes:
    graph = Graph()
    like = quantized(i16(ROW), 2**-16, -32768)
    inputs = [graph.input(quantized(element(ROW * 0), 0.03, 5)) for element in (i8, ui8)]
    return graph.gives(*[graph.op("SOFTMAX", [x], like, beta=1.5) for x in inputs])


file("softmax_to_int16", wide_softmax, i8(ROW * 127), ui8(abs(ROW) * 255))
WIDE = i16(spread(1, 4, 4, 8, reach=32000))


def shifting_sums() -> bytes:
    graph = Graph()
    x, y = graph.input(quantized(WIDE, 2**-12)), graph.input(quantized(WIDE, 2**-13))
    like = quantized(WIDE, 2**-12)
    ops = [(op, operands, shifts) for op in ("ADD", "SUB") for operands in ([x, y], [y, x]) for shifts in (True, False)]
    return graph.gives(*[graph.op(op, operands, like, pot_scale_int16=shifts) for op, operands, shifts in ops])


file("power_of_two_scales", shifting_sums, WIDE, WIDE[..., ::-1])


def biases() -> bytes:
    """Of 32 bits, of 64, and of 64 with values that need them."""
    graph = Graph()
    x = graph.input(quantized(WIDE, 0.001))
    kernel = graph.tensor(const(quantized(i8(spread(8, 1, 1, 8, reach=127)), 0.003)))
    matrix = graph.tensor(const(quantized(i8(spread(8, 8, reach=127)), 0.003)))
    shape, results = graph.tensor(const(i32(WIDE.shape))), []
    for element, reach, scale in ((i32, 1e5, 0.0013), (i64, 1e5, 0.0013), (i64, 1e10, 1.3)):
        bias = graph.tensor(const(quantized(element(spread(8, reach=reach)), 3e-6)))
        like, options = quantized(WIDE, scale), {"quantized_bias_type": element}
        results.append(graph.op("CONV_2D", [x, kernel, bias], like, **options))
        results.append(graph.op("TRANSPOSE_CONV", [shape, kernel, x, bias], like, **options))
        results.append(graph.op("FULLY_CONNECTED", [x, matrix, bias], like, keep_num_dims=True, **options))
    return graph.gives(*results)


file("int16_biases", biases, WIDE)


def stablehlo() -> bytes:
    graph = Graph()
    x, zero, rows = graph.input(ROW), graph.tensor(const(f32(0))), graph.tensor(const(i32([[1], [0]])))
    sums, negation = Graph(graph), Graph(graph)
    sums.graph.outputs = [sums.op("STABLEHLO_ADD", [sums.input(f32(0)), sums.input(f32(0))], f32(0))]
    negation.graph.outputs = [negation.op("NEG", [negation.input(ROW)], ROW)]
    gather = {"offset_dims": [1], "collapsed_slice_dims": [0], "start_index_map": [0], "slice_sizes": [1, 8]}
    scatter = {"update_window_dims": [1], "inserted_window_dims": [0], "scatter_dims_to_operand_dims": [0]}
    pad = {"edge_padding_low": [1, -2], "edge_padding_high": [0, 1], "interior_padding": [1, 0]}
    window = {"window_dimensions": [1, 3], "window_strides": [1, 2], "padding": [0, 0, 1, 0]}
    composite = {"name": "test.negation", "composite_attributes": [0, 0, 1], "version": 1}
    return graph.gives(
        graph.op("STABLEHLO_GATHER", [x, rows], ROW, index_vector_dim=1, **gather),
        graph.op(
            "STABLEHLO_SCATTER",
            [x, rows, x],
            ROW,
            index_vector_dim=1,
            update_computation_subgraph_index=sums.index,
            **scatter,
        ),
        graph.op("STABLEHLO_PAD", [x, zero], f32(np.zeros((4, 7))), **pad),
        graph.op("STABLEHLO_REDUCE_WINDOW", [x, zero], f32(np.zeros((2, 4))), body_subgraph_index=sums.index, **window),
        graph.op("STABLEHLO_COMPOSITE", [x], ROW, decomposition_subgraph_index=negation.index, **composite),
    )


file("stablehlo", stablehlo, ROW, on="optimized")
