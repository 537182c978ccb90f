"""Sources, and the datasets that choose, repeat, join and shuffle elements."""

from functools import partial
from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, i64, string
from recorder.cases.tf.dataset._pipelines import Dataset, bump, counter, pipeline, raw, stage, to_variant
from recorder.values import ramp

FIVE = i64(5)
LARGEST = 2**63 - 1
count = Dataset.range


def fails_at_two(n: Any) -> Any:
    return count(n).map(lambda i: 12 // (i - 2))


pipeline("RangeDataset", "down", count, FIVE, i64(-2), i64(-3))
pipeline("RangeDataset", "empty", count, FIVE, i64(2), i64(1))
pipeline("RangeDataset", "floats", partial(count, output_type=tf.float32), FIVE)
pipeline("RangeDataset", "zero_step", count, i64(0), FIVE, i64(0), error=True)
pipeline("TensorDataset", "pair", lambda *xs: Dataset.from_tensors(xs), ramp(f32, 2, 2), string("s"))
pipeline("TensorSliceDataset", "pair", lambda *xs: Dataset.from_tensor_slices(xs), ramp(f32, 3, 2), ramp(string, 3))
pipeline("TensorSliceDataset", "no_rows", Dataset.from_tensor_slices, ramp(f32, 0, 2))
pipeline(
    "TensorSliceDataset",
    "uneven",
    lambda *xs: Dataset.from_tensor_slices(xs),
    [1],
    [1, 2],
    shapes=[[None]] * 2,
    error=True,
)
pipeline("ListDataset", "pairs", lambda x: tf.data.experimental.from_list([(x, x[0]), (x[1:], x[1])]), [1, 2])

for name, n in (("none", 0), ("some", 2), ("too_many", 9), ("negative", -1)):
    pipeline("TakeDataset", name, lambda n: count(4).take(n), i64(n))
    pipeline("SkipDataset", name, lambda n: count(4).skip(n), i64(n))
pipeline("TakeDataset", "stops_before_error", lambda n: fails_at_two(n).take(2), FIVE)
pipeline("TakeDataset", "of_endless", lambda n: count(LARGEST).take(n), FIVE)
pipeline("SkipDataset", "meets_error", lambda n: fails_at_two(n).skip(3), FIVE, error=True)
pipeline("SkipDataset", "all_of_endless", lambda n: count(2).repeat().skip(n), i64(-1))

pipeline("RepeatDataset", "twice", lambda n: count(3).repeat(n), i64(2))
pipeline("RepeatDataset", "never", lambda n: count(3).repeat(n), i64(0))
pipeline("RepeatDataset", "nothing_for_ever", lambda n: count(n).repeat(), i64(0))
pipeline("RepeatDataset", "filtered_for_ever", lambda n: count(n).filter(lambda i: i > n).repeat(), FIVE)
pipeline("ConcatenateDataset", "two", lambda n: count(2).concatenate(count(n)), FIVE)
pipeline("ConcatenateDataset", "endless", lambda n: count(2).concatenate(count(2).repeat()).take(n), FIVE)
pipeline("ZipDataset", "shortest", lambda n: Dataset.zip(count(n), count(2).repeat(), count(4)), FIVE)
pipeline("ZipDataset", "stays_in_step", lambda n: Dataset.zip(fails_at_two(n), count(n)).ignore_errors(), FIVE)
pipeline("ShardDataset", "middle", lambda n: count(8).shard(n, 1), i64(3))
pipeline("ShardDataset", "past_count", lambda i: count(8).shard(3, i), i64(3), error=True)


def strict_shard(n: Any) -> Any:
    source = count(n)
    return stage(
        "ShardDataset", source, input_dataset=to_variant(source), num_shards=3, index=1, require_non_empty=True
    )


pipeline("ShardDataset", "all_have_some", strict_shard, i64(8))
pipeline("ShardDataset", "last_is_empty", strict_shard, i64(2), error=True)
pipeline("ShardDataset", "own_is_empty", strict_shard, i64(1))

for stops in (False, True):
    pipeline(
        "DirectedInterleaveDataset",
        "stops" if stops else "goes_on",
        partial(
            lambda s, i: Dataset.choose_from_datasets([count(1), count(7, 10)], Dataset.from_tensor_slices(i), s), stops
        ),
        i64([1, 0, 0, 1, 0, 1, 1]),
    )
pipeline("UniqueDataset", "strings", lambda x: Dataset.from_tensor_slices(x).unique(), string(["b", "a", "b", "", "a"]))
pipeline("IgnoreErrorsDataset", "drops_the_element", lambda n: fails_at_two(n).ignore_errors(), FIVE)
pipeline("IgnoreErrorsDataset", "drops_the_batch", lambda n: fails_at_two(n).take(9).batch(4).ignore_errors(), FIVE)
for name, n in (("right", 3), ("too_few", 2), ("too_many", 4)):
    asserted = tf.data.experimental.assert_cardinality(3)
    pipeline("AssertCardinalityDataset", name, lambda n, f=asserted: count(n).apply(f), i64(n), error=name != "right")


def counted_calls(n: Any) -> Any:
    calls = counter()
    return count(n).map(lambda _: bump(calls))


def legacy_cache(n: Any) -> Any:
    source = counted_calls(n)
    return stage("CacheDataset", source, input_dataset=to_variant(source), filename="").repeat(2)


pipeline("CacheDatasetV2", "computes_once", lambda n: counted_calls(n).cache().repeat(2), i64(3))
pipeline("CacheDatasetV2", "forgets_a_partial_pass", lambda n: counted_calls(n).cache().take(2).repeat(2), i64(3))
pipeline("CacheDatasetV2", "keeps_all_taken", lambda n: counted_calls(n).cache().take(3).repeat(2), i64(3))
pipeline("CacheDataset", "computes_once", legacy_cache, i64(3))


def with_options(n: Any) -> Any:
    options = tf.data.Options()
    options.deterministic = True
    return count(n).with_options(options)


def tuned(op: str, settings: dict[str, Any], n: Any) -> Any:
    return stage(op, count(n), input_dataset=to_variant(count(n)), **settings)


NO_NAMES = string([])
TUNINGS: dict[str, dict[str, Any]] = {
    "FinalizeDataset": {},
    "MaxIntraOpParallelismDataset": {"max_intra_op_parallelism": 1},
    "ModelDataset": {},
    "OptimizeDatasetV2": {f"optimizations_{kind}": NO_NAMES for kind in ("enabled", "disabled", "default")},
    "PrivateThreadPoolDataset": {"num_threads": 1},
    "RewriteDataset": {"rewrite_name": "noop_elimination"},
}
for name, settings in TUNINGS.items():
    pipeline(name, "changes_nothing", partial(tuned, name, settings), FIVE)
pipeline("OptionsDataset", "deterministic", with_options, FIVE)
pipeline("PrefetchDataset", "autotuned", lambda n: count(n).prefetch(-1), FIVE)
pipeline("PrefetchDataset", "negative", lambda n: count(n).prefetch(-2), FIVE, error=True)


def shuffled_by(op: str, n: Any, **arguments: Any) -> Any:
    return stage(op, count(n), input_dataset=to_variant(count(n)), buffer_size=4, **arguments).repeat(2)


def shuffled_by_generator(n: Any) -> Any:
    handle, _ = raw.AnonymousSeedGenerator(seed=3, seed2=4, reshuffle=True)
    return shuffled_by("ShuffleDatasetV2", n, seed_generator=handle)


SEEDS, NINE = {"seed": 5, "seed2": 6}, i64(9)
name = "ShuffleDatasetV3"
pipeline(name, "reshuffles", lambda n: count(n).shuffle(4, seed=1).repeat(2), NINE)
pipeline(name, "same_order", lambda n: count(n).shuffle(99, seed=2, reshuffle_each_iteration=False).repeat(2), NINE)
pipeline(name, "whole", lambda n: count(n).shuffle(-2, seed=3), NINE)
pipeline(name, "nested_repeats", lambda n: count(n).shuffle(4, seed=4).repeat(2).repeat(2), FIVE)
pipeline(name, "nested_unfused", lambda n: count(n).shuffle(4, seed=4).take(9).repeat(2).repeat(2), FIVE)
pipeline(name, "zipped_with_itself", lambda n: (lambda d: Dataset.zip(d, d))(count(n).shuffle(4, seed=5)), FIVE)
pipeline(
    name, "joined_with_itself", lambda n: (lambda d: d.concatenate(d).repeat(2))(count(n).shuffle(4, seed=5)), FIVE
)
pipeline(name, "no_buffer", lambda n: count(3).shuffle(n, seed=1), i64(0), error=True)
pipeline("ShuffleDataset", "reshuffles", partial(shuffled_by, "ShuffleDataset", **SEEDS), NINE)
pipeline("ShuffleDatasetV2", "from_generator", shuffled_by_generator, NINE)
name = "ShuffleAndRepeatDataset"
pipeline(name, "twice", partial(shuffled_by, name, count=2, **SEEDS), FIVE)
pipeline(
    f"{name}V2",
    "twice",
    lambda n: shuffled_by("ShuffleAndRepeatDatasetV2", n, count=2, seed_generator=raw.DummySeedGenerator(), **SEEDS),
    FIVE,
)
pipeline("RandomDataset", "seeded", lambda n: stage("RandomDataset", count(n), **SEEDS).take(n).repeat(2), FIVE)
pipeline(
    "RandomDatasetV2", "varies", lambda n: Dataset.random(7, rerandomize_each_iteration=True).take(n).repeat(2), FIVE
)
