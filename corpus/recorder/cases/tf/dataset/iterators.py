"""The ops that draw elements from datasets."""

from functools import partial
from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, i64
from recorder.cases.tf.dataset._pipelines import Dataset, bump, counter, of_integers, raw, read, to_variant
from recorder.tf import program

ELEMENT: dict[str, Any] = {"output_types": [tf.int64], "output_shapes": [[]]}
NAMED = {"shared_name": "it", "container": "", **ELEMENT}
TWO, FIVE = i64(2), i64(5)
count = Dataset.range


def get(handle: Any, op: str = "IteratorGetNext") -> Any:
    return getattr(raw, op)(iterator=handle, **ELEMENT)


def started(handle: Any, n: Any) -> Any:
    raw.MakeIterator(dataset=to_variant(count(n)), iterator=handle)
    return handle


def restarted(n: Any) -> Any:
    handle = started(raw.AnonymousIterator(**ELEMENT), n)
    return get(handle), get(handle, "IteratorGetNextSync"), get(started(handle, n))


def deleted(n: Any) -> Any:
    handle, deleter = raw.AnonymousIteratorV2(**ELEMENT)
    first = get(started(handle, n))
    raw.DeleteIterator(handle=handle, deleter=deleter)
    return first


def shared(op: str, n: Any) -> Any:
    first = get(started(getattr(raw, op)(**NAMED), n))
    with tf.control_dependencies(first):
        return first, get(getattr(raw, op)(**NAMED))


def through_string(op: str, n: Any) -> Any:
    handle = started(raw.IteratorV2(**NAMED), n)
    first = get(handle)
    return first, get(getattr(raw, op)(string_handle=raw.IteratorToStringHandle(resource_handle=handle), **ELEMENT))


def one_shot() -> Any:
    handle = raw.OneShotIterator(dataset_factory=of_integers(lambda: count(3, 9), 0), **ELEMENT)
    return get(handle), get(handle)


def optionals(n: Any) -> Any:
    iterator = iter(count(n))
    drawn = [iterator.get_next_as_optional() for _ in range(4)]
    return [optional.has_value() for optional in drawn], drawn[1].get_value()


def mismatched(x: Any) -> Any:
    handle = raw.AnonymousIteratorV3(**ELEMENT)
    raw.MakeIterator(dataset=to_variant(Dataset.from_tensors(x)), iterator=handle)
    return get(handle)


program("MakeIterator", "starts_again", restarted, FIVE, form=["raw", "functional"])
program("MakeIterator", "wrong_shape", mismatched, i64([1]), error=True)
program("DeleteIterator", "after_use", deleted, FIVE)
program("IteratorGetNext", "past_end", restarted, i64(0), error=True)
program("IteratorGetNext", "not_started", lambda: get(raw.AnonymousIteratorV3(**ELEMENT)), error=True)
program("IteratorGetNextAsOptional", "stays_at_end", optionals, TWO)
program("OneShotIterator", "two", one_shot)
for name in ("Iterator", "IteratorV2"):
    program(name, "shared_name", partial(shared, name), FIVE)
for name in ("IteratorFromStringHandle", "IteratorFromStringHandleV2"):
    program(name, "same_iterator", partial(through_string, name), FIVE)


def dealt(n: Any, anonymous: bool) -> Any:
    devices = ["/cpu:0", "/cpu:0"]
    make = raw.AnonymousMultiDeviceIteratorV3 if anonymous else raw.MultiDeviceIterator
    handle = make(devices=devices, **(ELEMENT if anonymous else NAMED))
    dataset = to_variant(count(n))
    incarnation = raw.MultiDeviceIteratorInit(dataset=dataset, multi_device_iterator=handle, max_buffer_size=2)
    if not anonymous:
        name = raw.MultiDeviceIteratorToStringHandle(multi_device_iterator=handle)
        handle = raw.MultiDeviceIteratorFromStringHandle(string_handle=name, **ELEMENT)
    draw = partial(raw.MultiDeviceIteratorGetNextFromShard, multi_device_iterator=handle, incarnation_id=incarnation)
    return incarnation, [draw(shard_num=shard, **ELEMENT) for shard in (1, 0, 0, 1)]


program("MultiDeviceIterator", "deals_in_turn", partial(dealt, anonymous=False), FIVE)
program("AnonymousMultiDeviceIteratorV3", "deals_in_turn", partial(dealt, anonymous=True), FIVE)


def writes_variable(n: Any) -> Any:
    total = counter()
    last = count(n).reduce(n, lambda _, i: bump(total, i * n))
    return last, read(total)


def cardinalities(n: Any) -> Any:
    endless, unknown = count(n).repeat(), count(n).filter(lambda i: i > 0)
    datasets = [endless, count(2**63 - 1), endless.batch(2), unknown.take(2), unknown.repeat(), unknown.repeat(0)]
    datasets += [endless.take(-1), Dataset.zip(unknown, count(n)), unknown.concatenate(endless), unknown.take(0)]
    return tf.stack([dataset.cardinality() for dataset in datasets])


program("ReduceDataset", "captures_resource", writes_variable, FIVE, form=["raw", "functional"])
program("ReduceDataset", "empty", lambda n, x: count(n).reduce(x, lambda s, _: -s), i64(0), f32([1, 2]))
program("ReduceDataset", "state_changes_rank", lambda n, x: count(n).reduce(x, lambda s, _: tf.stack([s])), TWO, 1.0)
program("DatasetToSingleElement", "batch", lambda n: count(n).batch(9).get_single_element(), FIVE)
program("DatasetToSingleElement", "none", lambda n: count(n).get_single_element(), i64(0), error=True)
program("DatasetToSingleElement", "two", lambda n: count(n).get_single_element(), TWO, error=True)
program("DatasetCardinality", "infinite_and_unknown", cardinalities, FIVE)
