"""Lists, maps and optionals: the containers that are values."""

from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, i32, i64, string
from recorder.tf import program
from recorder.values import ramp

raw = tf.raw_ops
FLOAT = {"element_dtype": tf.float32}
X, ROWS = f32([1, 2]), ramp(f32, 3, 2)


def empty(shape: Any = -1, limit: int = -1) -> Any:
    return raw.EmptyTensorList(element_shape=shape, max_num_elements=limit, **FLOAT)


def reserved(shape: Any = -1, size: Any = 3) -> Any:
    return raw.TensorListReserve(element_shape=shape, num_elements=size, **FLOAT)


def of_rows(x: Any, shape: Any = -1) -> Any:
    return raw.TensorListFromTensor(tensor=x, element_shape=shape)


def push(items: Any, x: Any) -> Any:
    return raw.TensorListPushBack(input_handle=items, tensor=x)


def pop(items: Any, shape: Any = -1) -> Any:
    rest, last = raw.TensorListPopBack(input_handle=items, element_shape=shape, **FLOAT)
    return length(rest), last


def put(items: Any, index: Any, x: Any, grow: bool = False) -> Any:
    return raw.TensorListSetItem(input_handle=items, index=index, item=x, resize_if_index_out_of_bounds=grow)


def get(items: Any, index: Any, shape: Any = -1) -> Any:
    return raw.TensorListGetItem(input_handle=items, index=index, element_shape=shape, **FLOAT)


def stack(items: Any, shape: Any = -1, size: int = -1, dtype: Any = tf.float32) -> Any:
    return raw.TensorListStack(input_handle=items, element_shape=shape, element_dtype=dtype, num_elements=size)


def gather(items: Any, indices: Any, shape: Any = -1) -> Any:
    return raw.TensorListGather(input_handle=items, indices=indices, element_shape=shape, **FLOAT)


def concat(items: Any, shape: Any = -1, leading: Any = ()) -> Any:
    return raw.TensorListConcatV2(input_handle=items, element_shape=shape, leading_dims=i64(leading), **FLOAT)


def length(items: Any) -> Any:
    return raw.TensorListLength(input_handle=items)


def resize(items: Any, size: Any) -> Any:
    return raw.TensorListResize(input_handle=items, size=size)


def scatter(x: Any, indices: Any, size: Any) -> Any:
    return stack(raw.TensorListScatterV2(tensor=x, indices=indices, element_shape=-1, num_elements=size))


def split(x: Any, lengths: Any) -> Any:
    return concat(raw.TensorListSplit(tensor=x, element_shape=-1, lengths=lengths))


def element_shape(shape: Any) -> Any:
    return raw.TensorListElementShape(input_handle=empty(shape), shape_type=tf.int64)


def forks(x: Any) -> Any:
    base = of_rows(x)
    return [stack(items) for items in (put(base, 0, x[2]), push(base, x[0]), base)]


def scatter_into(x: Any, indices: Any) -> Any:
    return stack(raw.TensorListScatterIntoExistingList(input_handle=of_rows(x), tensor=-x[:2], indices=indices))


def push_batch(x: Any) -> Any:
    lists = raw.TensorListPushBackBatch(input_handles=tf.stack([empty(), of_rows(x), empty()]), tensor=x)
    return [stack(items) for items in tf.unstack(lists, 3)]


def join(x: Any, shape: Any) -> Any:
    return stack(raw.TensorListConcatLists(input_a=of_rows(x), input_b=of_rows(-x, shape), **FLOAT))


def nested(x: Any) -> Any:
    outer = raw.EmptyTensorList(element_shape=-1, max_num_elements=-1, element_dtype=tf.variant)
    return stack(stack(push(outer, of_rows(x)), dtype=tf.variant)[0])


program("EmptyTensorList", "stacked", lambda shape: stack(empty(shape)), [2, 3])
program("EmptyTensorList", "scalar_shape", lambda shape: length(empty(shape)), 2, shapes=[None], error=True)
program("EmptyTensorList", "of_lists", nested, ROWS)
program("TensorListReserve", "negative", lambda n: length(reserved(size=n)), -1, error=True)
program("TensorListElementShape", "partial", element_shape, [-1, 3])
program("TensorListElementShape", "unranked", element_shape, -1, shapes=[None])
program("TensorListFromTensor", "strings", lambda x: stack(of_rows(x), dtype=tf.string), ramp(string, 2, 2))
program("TensorListFromTensor", "no_rows", lambda x: stack(of_rows(x)), ramp(f32, 0, 2), error=True)
program("TensorListFromTensor", "wrong_shape", lambda x, shape: length(of_rows(x, shape)), ROWS, [3], error=True)
program("TensorListPushBack", "mixed_shapes", lambda x: pop(push(push(empty(), x), x[0])), X)
program("TensorListPushBack", "full", lambda x: length(push(push(empty(limit=1), x), x)), X, error=True)
program(
    "TensorListPushBack", "wrong_shape", lambda x, shape: length(push(empty(shape), x)), X, [3], form="raw", error=True
)
program("TensorListPushBackBatch", "three", push_batch, ROWS)
program("TensorListPopBack", "unset", lambda shape: pop(reserved(), shape), [2])
program("TensorListPopBack", "unset_of_no_shape", lambda x: pop(put(reserved(), 0, x)), X, error=True)
program("TensorListPopBack", "empty", lambda: pop(empty([2])), error=True)
program("TensorListSetItem", "leaves_the_original", forks, ROWS, form=["raw", "functional"])
program("TensorListSetItem", "grows", lambda x, i: stack(put(reserved(), i, x, grow=True)), X, 4)
program("TensorListSetItem", "past_end", lambda x, i: length(put(reserved(), i, x)), X, 3, error=True)
program("TensorListGetItem", "unset_like_the_others", lambda x: get(put(reserved(), 0, x), 2), X)
program(
    "TensorListGetItem", "unset_as_asked", lambda x, shape: get(put(reserved(), 0, x), 2, shape), X, [3], form="raw"
)
program("TensorListGetItem", "unset_of_no_shape", lambda i: get(reserved(), i), 0, error=True)
program("TensorListGetItem", "past_end", lambda x, i: get(of_rows(x), i), ROWS, 3, error=True)
program("TensorListStack", "merges_shapes", lambda a, b: stack(reserved(a), b), [2, -1], [-1, 1])
program(
    "TensorListStack", "ragged", lambda x, y: stack(push(push(empty(), x), y)), X, [1.0], shapes=[None] * 2, error=True
)
program("TensorListStack", "wrong_count", lambda x: stack(of_rows(x), size=2), ROWS, error=True)
program("TensorListGather", "with_unset", lambda x, i: gather(put(reserved(), 1, x), i), X, [1, 0, 1])
program("TensorListGather", "none", lambda i, shape: gather(reserved(), i, shape), i32([]), [2])
program("TensorListGather", "past_end", lambda x, i: gather(of_rows(x), i), ROWS, [3], error=True)
program("TensorListResize", "down_and_up", lambda x: stack(resize(resize(of_rows(x), 1), 2)), ROWS)
program("TensorListResize", "negative", lambda n: length(resize(empty(), n)), -1, error=True)
program(
    "TensorListScatter",
    "with_gaps",
    lambda x, i: stack(raw.TensorListScatter(tensor=x, indices=i, element_shape=-1)),
    ROWS,
    [3, 0, 3],
)
program("TensorListScatterV2", "longer", scatter, ROWS, [2, 0, 1], 4)
program("TensorListScatterV2", "past_end", scatter, ROWS, [3, 0, 1], 3, error=True)
program("TensorListScatterV2", "negative", scatter, ROWS, [-1, 0, 1], -1, error=True)
program("TensorListScatterIntoExistingList", "grows", scatter_into, ROWS, [3, 1])
program("TensorListSplit", "uneven", split, ROWS, i64([2, 0, 1]))
program("TensorListSplit", "short", split, ROWS, i64([1, 1]), error=True)
program("TensorListConcatV2", "unset_like_the_others", lambda x: concat(put(reserved(), 1, x)), ROWS)
program("TensorListConcatV2", "leading_dims", lambda shape: concat(reserved(), shape, [1, 0, 2]), [-1, 2])
program("TensorListConcatV2", "unset_as_asked", lambda shape: concat(reserved(), shape), [1, 2])
program("TensorListConcatV2", "unset_of_no_length", lambda shape: concat(reserved(), shape), [-1, 2], error=True)
program("TensorListConcatV2", "empty", lambda shape: concat(empty(shape)), [3, 2])
program("TensorListConcatV2", "scalars", lambda x: concat(of_rows(x)), X, shapes=[None], error=True)
program("TensorListConcat", "rows", lambda x: raw.TensorListConcat(input_handle=of_rows(x), **FLOAT), ROWS)
program("TensorListConcatLists", "two", join, ROWS, -1, shapes=[[3, 2], None])
program("TensorListConcatLists", "other_shapes", join, ROWS, [2], error=True)


def map_of(*pairs: Any) -> Any:
    result = raw.EmptyTensorMap()
    for key, value in pairs:
        result = raw.TensorMapInsert(input_handle=result, key=key, value=value)
    return result


def lookup(entries: Any, key: Any) -> Any:
    return raw.TensorMapLookup(input_handle=entries, key=key, value_dtype=tf.float32)


def overwritten(key: Any, x: Any) -> Any:
    first = map_of((key, x))
    second = raw.TensorMapInsert(input_handle=first, key=key, value=x[0])
    return lookup(first, key), lookup(second, key), raw.TensorMapSize(input_handle=second)


def erased(key: Any) -> Any:
    entries = raw.TensorMapErase(input_handle=map_of((1, 1.0), (2, 2.0)), key=key, value_dtype=tf.float32)
    keys = raw.TensorMapStackKeys(input_handle=entries, key_dtype=tf.int32)
    return keys, raw.TensorMapHasKey(input_handle=entries, key=key)


program("TensorMapInsert", "leaves_the_original", overwritten, string("k"), X)
program("TensorMapSize", "shape_is_part_of_key", lambda k: raw.TensorMapSize(input_handle=map_of((k, k), ([k], k))), 1)
program("TensorMapLookup", "vector_key", lambda k, x: lookup(map_of((k, x), (k[::-1], -x)), k), [1, 2], X)
program("TensorMapLookup", "absent", lambda k: lookup(map_of((1, 1.0)), k), 2, error=True)
program("TensorMapErase", "present", erased, 1)
program("TensorMapErase", "absent", erased, 3, error=True)
program(
    "TensorMapStackKeys", "empty", lambda: raw.TensorMapStackKeys(input_handle=map_of(), key_dtype=tf.int32), error=True
)


def some(*components: Any) -> Any:
    return raw.OptionalFromValue(components=list(components))


def value(optional: Any, *types: Any) -> Any:
    return raw.OptionalGetValue(optional=optional, output_types=types, output_shapes=[None] * len(types))


program("OptionalFromValue", "pair", lambda x, y: value(some(x, y), tf.float32, tf.string), X, string("s"))
program(
    "OptionalHasValue", "both", lambda x: [raw.OptionalHasValue(optional=o) for o in (some(x), raw.OptionalNone())], X
)
program("OptionalGetValue", "none", lambda: value(raw.OptionalNone(), tf.float32), error=True)


def summed(*containers: Any) -> Any:
    return raw.AddN(inputs=list(containers))


def gradient_of_loop(x: Any) -> Any:
    with tf.GradientTape() as tape:
        tape.watch(x)
        items = tf.while_loop(
            lambda i, _: i < 2, lambda i, a: (i + 1, put(a, i, get(a, i + 1) * x[i])), (0, of_rows(x))
        )[1]
        y = get(items, 0) * stack(items)
    return tape.gradient(y, x)


program("AddN", "lists", lambda x: stack(summed(put(reserved(), 0, x[1]), of_rows(x), reserved())), ROWS)
program("AddN", "lists_of_other_lengths", lambda x: length(summed(reserved(size=2), of_rows(x))), ROWS, error=True)
program("AddN", "optionals", lambda x: value(summed(some(x), some(x)), tf.float32), X)
program("AddN", "optional_and_none", lambda x: value(summed(some(x), raw.OptionalNone()), tf.float32), X, error=True)
program("AddN", "maps", lambda x: lookup(summed(map_of((1, x)), map_of((1, x), (2, x))), 1), X)
program("AddN", "gradient_of_list", gradient_of_loop, ROWS)
program("ZerosLike", "list", lambda x: stack(raw.ZerosLike(x=put(reserved(), 1, x))), X)
program("ZerosLike", "optional", lambda x: value(raw.ZerosLike(x=some(x)), tf.float32), X)
program("ZerosLike", "map", lambda x: raw.TensorMapSize(input_handle=raw.ZerosLike(x=map_of((1, x)))), X)
