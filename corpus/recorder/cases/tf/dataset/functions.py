"""Datasets that call functions, and those that batch and group elements."""

from functools import partial
from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, i64, string
from recorder.cases.tf.dataset._pipelines import (
    Dataset,
    bump,
    contents,
    counter,
    of_integers,
    pipeline,
    raw,
    read,
    stage,
    to_variant,
)
from recorder.tf import program, written
from recorder.values import ramp

FIVE, SEVEN = i64(5), i64(7)
count = Dataset.range
experimental = tf.data.experimental


def applied(op: str, like: Any, n: Any, function: Any = None, **arguments: Any) -> Any:
    """A stage that follows a range. `function` is traced for its elements."""
    if function is not None:
        arguments |= {"predicate" if "Filter" in op else "f": of_integers(function), "other_arguments": []}
    return stage(op, like(count(n)), input_dataset=to_variant(count(n)), **arguments)


def same(dataset: Any) -> Any:
    return dataset


def only(op: str, name: str, build: Any, n: Any) -> None:
    """A case for an op that TensorFlow cannot serialize, as it does to a dataset before it reduces it."""
    program(op, name, lambda n: build(n).get_single_element(), n)


def ends_early(n: Any, keeps_count: bool) -> Any:
    handle = counter()
    function = of_integers(lambda _: raw.ResourceCountUpTo(resource=handle, limit=3, T=tf.int64))
    source = to_variant(count(n))
    arguments = {"f": function, "other_arguments": function.captured_inputs, "preserve_cardinality": keeps_count}
    return stage("MapDataset", count(n), input_dataset=source, **arguments)


pipeline("MapDataset", "captures", lambda n, x: count(n).map(lambda i: (x[i:], i)), i64(3), string(["a", "b"]))
pipeline("MapDataset", "ends_out_of_range", partial(ends_early, keeps_count=False), FIVE)
pipeline("MapDataset", "must_keep_its_count", partial(ends_early, keeps_count=True), FIVE, error=True)
pipeline("ParallelMapDatasetV2", "autotuned", lambda n: count(n).map(lambda i: i * n, tf.data.AUTOTUNE), FIVE)
pipeline("ParallelMapDatasetV2", "no_calls", lambda n: count(3).map(tf.square, n), i64(0), error=True)
name = "ParallelMapDataset"
pipeline(name, "two_calls", partial(applied, name, same, function=tf.square, num_parallel_calls=2), FIVE)
pipeline("MapAndBatchDataset", "remainder", lambda n: count(n).apply(experimental.map_and_batch(tf.square, 2)), FIVE)
pipeline("FilterDataset", "captures", lambda n: count(9).filter(lambda i: i % n < 2), FIVE)
name = "ParallelFilterDataset"
only(name, "two_calls", partial(applied, name, same, function=lambda i: i > 3, num_parallel_calls=2), FIVE)
pipeline("TakeWhileDataset", "stops_at_first", lambda n: count(9).take_while(lambda i: i % n < 2), FIVE)
pipeline("ScanDataset", "captures", lambda n: count(n).scan((n, -n), lambda s, i: ((s[1], s[0] + i * n), s)), FIVE)
pipeline("FlatMapDataset", "some_empty", lambda n: count(n).flat_map(lambda i: count(i % 3)), FIVE)


def uneven(i: Any) -> Any:
    return count(10 * i, 10 * i + i * 3 % 5)


def interleaved(cycle: Any, block: Any, calls: int | None = None) -> Any:
    return count(8).interleave(uneven, cycle, block, calls)


for cycle, block in ((2, 1), (3, 2), (12, 3)):
    pipeline("InterleaveDataset", f"cycle_{cycle}_block_{block}", interleaved, i64(cycle), i64(block))
    pipeline("ParallelInterleaveDatasetV4", f"cycle_{cycle}", partial(interleaved, calls=2), i64(cycle), i64(block))
pipeline("InterleaveDataset", "no_block", interleaved, i64(2), i64(0), error=True)
pipeline("ParallelInterleaveDatasetV4", "too_many_calls", partial(interleaved, calls=3), i64(2), i64(1), error=True)
for name in ("ParallelInterleaveDatasetV2", "ParallelInterleaveDatasetV3"):
    lengths = {"cycle_length": 2, "block_length": 2, "num_parallel_calls": 2}
    pipeline(name, "uneven", partial(applied, name, same, function=uneven, **lengths), FIVE)

pipeline("BatchDatasetV2", "remainder", lambda x: Dataset.from_tensor_slices((x, x[:, 0])).batch(2), ramp(string, 3, 2))
pipeline("BatchDatasetV2", "dropped", lambda n: count(n).batch(2, drop_remainder=True), FIVE)
pipeline("BatchDatasetV2", "ragged", lambda n: count(n).map(tf.range).batch(2), FIVE, error=True)
pipeline("BatchDatasetV2", "zero", lambda n: count(3).batch(n), i64(0), error=True)
only("BatchDataset", "remainder", partial(applied, "BatchDataset", lambda d: d.batch(9), batch_size=9), FIVE)
pipeline("ParallelBatchDataset", "remainder", lambda n: count(n).batch(2, num_parallel_calls=2), FIVE)


def grids(n: Any) -> Any:
    return count(n).map(lambda i: (tf.fill([i % 3, 3 - i % 2], i), tf.fill([i], "s")))


def legacy_padded(n: Any) -> Any:
    source = count(n).map(tf.range)
    padding = {"padded_shapes": [i64([-1])], "padding_values": [i64(9)]}
    return stage("PaddedBatchDataset", source.batch(9), input_dataset=to_variant(source), batch_size=9, **padding)


name = "PaddedBatchDatasetV2"
pipeline(name, "to_longest", lambda n: grids(n).padded_batch(2), FIVE)
pipeline(name, "to_given", lambda n: grids(n).padded_batch(2, ([None, 4], [5]), (-n, "?"), drop_remainder=True), FIVE)
pipeline(name, "too_long", lambda n: grids(n).padded_batch(2, ([None, 2], [5])), FIVE, error=True)
only("PaddedBatchDataset", "to_longest", legacy_padded, FIVE)
pipeline("UnbatchDataset", "uneven", lambda n: count(n).map(lambda i: tf.range(i % 3)).unbatch(), FIVE)
pipeline("UnbatchDataset", "known_size", lambda x: Dataset.from_tensor_slices(x).unbatch(), ramp(f32, 2, 3))
pipeline(
    "UnbatchDataset",
    "mismatch",
    lambda n: count(n).map(lambda i: (tf.range(i), tf.range(n))).unbatch(),
    FIVE,
    error=True,
)
pipeline("RebatchDatasetV2", "larger", lambda n: count(n).batch(2).rebatch(3), SEVEN)
pipeline("RebatchDatasetV2", "dropped", lambda n: count(n).batch(2).rebatch(3, drop_remainder=True), SEVEN)
pipeline("RebatchDatasetV2", "in_turn", lambda n: count(n).batch(4).rebatch([2, 0, 1]), SEVEN)


def windows(size: Any, shift: Any, stride: Any, drop: bool = False) -> Any:
    dataset = Dataset.zip(count(9), count(0, -9, -1)).window(size, shift, stride, drop)
    return contents(dataset.flat_map(lambda a, b: Dataset.zip(a, b).batch(9))), dataset.cardinality()


program("WindowDataset", "sliding", windows, i64(3), i64(2), i64(1))
program("WindowDataset", "with_gaps", windows, i64(2), i64(4), i64(2))
program("WindowDataset", "dropped", partial(windows, drop=True), i64(3), i64(2), i64(2))
program("WindowDataset", "no_shift", windows, i64(3), i64(0), i64(1), error=True)


def grouped(n: Any) -> Any:
    return count(11).group_by_window(lambda i: -(i % 3), lambda k, d: d.batch(9), window_size_func=lambda k: n - k)


def reduced(n: Any) -> Any:
    reducer = experimental.Reducer(lambda key: key * n, tf.add, lambda total: (total, -total))
    return count(n).apply(experimental.group_by_reducer(lambda i: -(i % 3), reducer))


def reduced_by_raw_op(n: Any) -> Any:
    functions = {
        "key_func": of_integers(lambda i: i % 2),
        "init_func": of_integers(lambda key: key * n),
        "reduce_func": of_integers(tf.add, 2),
        "finalize_func": of_integers(tf.negative),
    }
    captured = {f"{name}_other_arguments": function.captured_inputs for name, function in functions.items()}
    return stage("GroupByReducerDataset", count(n), input_dataset=to_variant(count(n)), **functions, **captured)


pipeline("GroupByWindowDataset", "size_by_key", grouped, i64(2))
pipeline("GroupByWindowDataset", "no_size", grouped, i64(0), error=True)
pipeline("ExperimentalGroupByReducerDataset", "in_key_order", reduced, SEVEN)
pipeline("GroupByReducerDataset", "sums", reduced_by_raw_op, SEVEN)


def generated(start: Any, taken: int) -> Any:
    position, ends = counter("position"), counter("ends")
    functions = {
        "init_func": of_integers(lambda: start + 10, 0),
        "next_func": of_integers(lambda base: base + raw.ResourceCountUpTo(resource=position, limit=3, T=tf.int64)),
        "finalize_func": of_integers(lambda base: bump(ends, base)),
    }
    captured = {f"{name}_other_args": function.captured_inputs for name, function in functions.items()}
    elements = contents(stage("GeneratorDataset", count(1), **functions, **captured).take(taken))
    with tf.control_dependencies(tf.nest.flatten(elements)):
        return elements, read(ends)


program("GeneratorDataset", "to_its_end", partial(generated, taken=9), FIVE)
program("GeneratorDataset", "finalized_when_dropped", partial(generated, taken=2), FIVE)
written(
    "GeneratorDatasetRegion",
    "uses_outer_values",
    """func.func @main(%x: tensor<i64>, %y: tensor<i64>) -> tensor<i64> {
  %0 = func.call @endless(%x, %y) : (tensor<i64>, tensor<i64>) -> tensor<!tf_type.variant>
  %1 = "tf.Const"() {value = dense<1> : tensor<i64>} : () -> tensor<i64>
  %2 = "tf.TakeDataset"(%0, %1) {output_shapes = [#tf_type.shape<>], output_types = [i64]}
      : (tensor<!tf_type.variant>, tensor<i64>) -> tensor<!tf_type.variant>
  %3 = "tf.DatasetToSingleElement"(%2) : (tensor<!tf_type.variant>) -> tensor<i64>
  return %3 : tensor<i64>
}
func.func private @endless(%x: tensor<i64>, %y: tensor<i64>) -> tensor<!tf_type.variant> {
  %0 = "tf.GeneratorDatasetRegion"(%x) ({
  ^bb0(%seed: tensor<i64>):
    %1 = "tf.Neg"(%seed) : (tensor<i64>) -> tensor<i64>
    "tf.Yield"(%1) : (tensor<i64>) -> ()
  }, {
  ^bb0(%state: tensor<i64>):
    %1 = "tf.Mul"(%state, %y) : (tensor<i64>, tensor<i64>) -> tensor<i64>
    "tf.Yield"(%1) : (tensor<i64>) -> ()
  }, {
  ^bb0(%state: tensor<i64>):
    "tf.Yield"(%state) : (tensor<i64>) -> ()
  }) {operandSegmentSizes = array<i32: 1, 0, 0>, output_shapes = [#tf_type.shape<>], output_types = [i64]}
      : (tensor<i64>) -> tensor<!tf_type.variant>
  return %0 : tensor<!tf_type.variant>
}""",
    lambda x, y: -x * y,
    FIVE,
    SEVEN,
)
