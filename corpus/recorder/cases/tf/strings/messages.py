"""Serialized tensors, examples in JSON, and sequence examples."""

from typing import Any

import tensorflow as tf

from assay.ir.elements import bf16, c64, f16, f32, f64, i1, i8, i32, i64, string, ui64
from recorder.tf import op
from recorder.values import ramp

for t in (i1, i8, ui64, f16, bf16, f32, f64, c64, string):
    op("SerializeTensor", f"{t}", ramp(t, 2, 2))
    op("ParseTensor", f"whole_{t}", tf.io.serialize_tensor(ramp(t, 2, 2)).numpy(), out_type=t)
    listed = tf.make_tensor_proto(ramp(t, 1), shape=[3])
    op("ParseTensor", f"repeated_{t}", listed.SerializeToString(), out_type=t)
op("SerializeTensor", "empty", ramp(f32, 0, 2))
op("SerializeTensor", "scalar", i32(7))
op("ParseTensor", "other_type", tf.io.serialize_tensor(1).numpy(), out_type=f32, error=True)
op("ParseTensor", "garbage", b"bogus", out_type=f32, error=True)

for name, feature in (
    ("integers", '"b": {"int64List": {"value": ["-1", 0, 5]}}, "a": {}'),
    ("floats", '"f": {"float_list": {"value": [0.1, 0, 2, "Infinity"]}}'),
    ("bytes", '"s": {"bytesList": {"value": ["YQ==", "", "-_8"]}}, "e": {"bytesList": {}}'),
    ("no_features", ""),
):
    op("DecodeJSONExample", name, ['{"features": {"feature": {' + feature + "}}}", "{}"])
op("DecodeJSONExample", "unknown_field", '{"feature": {}}', error=True)
op("DecodeJSONExample", "cut_short", '{"features": {', error=True)


def sequence(context: list[int], **lists: list[list[Any]]) -> Any:
    """The context has the same integers under three keys. The first letter of a list's name gives its kind."""
    message = tf.train.SequenceExample()
    for key in ("i", "i2", "i3"):
        message.context.feature[key].int64_list.value.extend(context)
    for key, steps in lists.items():
        for values in steps:
            feature = message.feature_lists.feature_list[key].feature.add()
            getattr(feature, {"s": "bytes_list", "f": "float_list"}[key[0]]).value.extend(values)
    return message.SerializeToString(deterministic=True)


WORDS = [[b"a"], [], [b"b", b"c"]]
SEQUENCES = [sequence([1, 2], f=[[1, 2], [3, 4]], s=WORDS, s2=WORDS), sequence([3, 4], f=[[5, 6]])]


def parse(name: str, examples: Any, dense: str = "f", size: int = 2, optional: bool = False, **checks: Any) -> None:
    ragged = isinstance(examples, list)  # For one example the engine does not write the outer splits.
    keys = [["i"], ["i2"], ["i3"] * ragged, ["s"], [dense], ["s2"] * ragged]
    op(
        "ParseSequenceExampleV2",
        name,
        examples,
        string([]),
        *map(string, keys),
        [optional],
        [i64([0, 0])],
        Ncontext_sparse=1,
        context_sparse_types=[i64],
        context_dense_shapes=[[2]],
        context_ragged_value_types=[i64] * ragged,
        context_ragged_split_types=[i32] * ragged,
        Nfeature_list_sparse=1,
        Nfeature_list_dense=1,
        feature_list_sparse_types=[string],
        feature_list_dense_types=[f32],
        feature_list_dense_shapes=[[size]],
        feature_list_ragged_value_types=[string] * ragged,
        feature_list_ragged_split_types=[i64] * ragged,
        **checks,
    )


parse("batch", SEQUENCES)
parse("single", SEQUENCES[0])
parse("optional_list", SEQUENCES, dense="fx", optional=True)
parse("required_list", SEQUENCES, dense="fx", error=True)
parse("wrong_count", SEQUENCES, size=3, error=True)
op(
    "ParseSequenceExample",
    "batch",
    SEQUENCES,
    string([]),
    [i64([0, 0])],
    Ncontext_sparse=0,
    context_sparse_types=[],
    Ncontext_dense=1,
    context_dense_keys=["i"],
    context_dense_shapes=[[2]],
    context_sparse_keys=[],
    Nfeature_list_dense=1,
    feature_list_dense_keys=["f"],
    feature_list_dense_types=[f32],
    feature_list_dense_shapes=[[2]],
    feature_list_dense_missing_assumed_empty=[],
    Nfeature_list_sparse=1,
    feature_list_sparse_keys=["s"],
    feature_list_sparse_types=[string],
)
