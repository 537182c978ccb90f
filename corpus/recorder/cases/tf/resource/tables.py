"""Lookup tables, behind resource handles and behind references."""

from functools import partial
from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, i32, i64, string
from recorder.cases.tf.resource._variables import after, raw
from recorder.tf import graph, program
from recorder.values import ramp

WORDS, NUMBERS, QUERY = string(["a", "", "c"]), i64([1, 2, 3]), string([["c", "x"], ["", "a"]])


def table_for(op: str, keys: Any, values: Any, **attributes: Any) -> Any:
    if "Dense" in op:
        attributes |= {"empty_key": tf.fill(keys.shape[1:], i64(0)), "deleted_key": tf.fill(keys.shape[1:], i64(-1))}
    else:
        attributes["key_dtype"] = keys.dtype
    if values.shape.rank > 1:
        attributes["value_shape"] = values.shape[1:]
    if not op.startswith("Anonymous"):
        attributes["shared_name"] = "t"
    return getattr(raw, op)(value_dtype=values.dtype, **attributes)


def searched(make: str, fill: str, keys: Any, values: Any, query: Any, default: Any) -> Any:
    """Makes a table with one op, fills it with another and searches it."""
    table = table_for(make, keys, values)
    suffix = "V2" if table.dtype == tf.resource else ""
    find, size = getattr(raw, f"LookupTableFind{suffix}"), getattr(raw, f"LookupTableSize{suffix}")
    return after(
        getattr(raw, fill)(table_handle=table, keys=keys, values=values),
        lambda: (find(table_handle=table, keys=query, default_value=default), size(table_handle=table)),
    )


for make, fill in (
    ("HashTableV2", "InitializeTableV2"),
    ("AnonymousHashTable", "LookupTableImportV2"),
    ("MutableHashTableV2", "LookupTableInsertV2"),
    ("AnonymousMutableHashTable", "LookupTableImportV2"),
):
    program(make, "words", partial(searched, make, fill), WORDS, NUMBERS, QUERY, i64(-1))
for make, fill in (
    ("HashTable", "InitializeTable"),
    ("HashTable", "LookupTableImport"),
    ("MutableHashTable", "LookupTableInsert"),
):
    graph(fill, "words", partial(searched, make, fill), WORDS, NUMBERS, QUERY, i64(-1))

vectors = (NUMBERS, ramp(f32, 3, 2), i64([3, 4, 5]), f32([-1, -2]))
for make in (
    "MutableHashTableOfTensorsV2",
    "AnonymousMutableHashTableOfTensors",
    "MutableDenseHashTableV2",
    "AnonymousMutableDenseHashTable",
):
    program(make, "vectors", partial(searched, make, "LookupTableInsertV2"), *vectors)
name = "MutableHashTableOfTensors"
graph(name, "vectors", partial(searched, name, "LookupTableInsert"), *vectors)

fixed = partial(searched, "HashTableV2", "LookupTableImportV2")
mutable = partial(searched, "MutableHashTableV2", "LookupTableInsertV2")
dense = partial(searched, "MutableDenseHashTableV2", "LookupTableInsertV2")
initialized = partial(searched, "HashTableV2", "InitializeTableV2")
program("LookupTableImportV2", "repeated_pair", fixed, i64([1, 1]), string(["a", "a"]), i64(1), string("?"))
program("LookupTableImportV2", "conflicting_pair", fixed, [1, 1], [1.0, 2.0], 1, 0.0, error=True)
program("LookupTableImportV2", "no_keys", fixed, i32([]), f32([]), 1, 0.0, error=True)
program("InitializeTableV2", "no_keys", initialized, i32([]), f32([]), 1, 0.0, error=True)
program("LookupTableInsertV2", "last_wins", mutable, [1, 1], [1.0, 2.0], [1, 2], 0.0)
program("LookupTableInsertV2", "too_few_values", mutable, [1, 2], [1.0], 1, 0.0, error=True)
name = "LookupTableInsertV2"
program(name, "into_fixed", partial(searched, "HashTableV2", name), [1], [1], 1, 0, error=True)
program("LookupTableFindV2", "default_for_each", mutable, [1], [1.0], [0, 1, 2], [7.0, 8.0, 9.0])
program("LookupTableFindV2", "no_keys", fixed, [1], [1.0], i32([]), 7.0)
program(
    "MutableDenseHashTableV2", "vector_keys", dense, i64([[1, 0], [0, 1]]), NUMBERS[:2], i64([[0, 1], [1, 1]]), i64(9)
)
program("MutableDenseHashTableV2", "reserved_key", dense, i64([0]), i64([1]), i64([1]), i64(9), error=True)


def imported_twice(make: str, first: Any, second: Any) -> Any:
    table = table_for(make, first, first)
    for keys in (first, second):
        raw.LookupTableImportV2(table_handle=table, keys=keys, values=-keys)
    return raw.LookupTableFindV2(table_handle=table, keys=[1, 2, 3], default_value=0)


def uninitialized(keys: Any, search: bool) -> Any:
    table = table_for("HashTableV2", keys, keys)
    if search:
        return raw.LookupTableFindV2(table_handle=table, keys=keys, default_value=0)
    return raw.LookupTableSizeV2(table_handle=table)


def exported(keys: Any, removed: Any) -> Any:
    table = table_for("MutableHashTableV2", keys, keys)
    raw.LookupTableInsertV2(table_handle=table, keys=keys, values=-keys)
    raw.LookupTableRemoveV2(table_handle=table, keys=removed)
    return raw.LookupTableExportV2(table_handle=table, Tkeys=keys.dtype, Tvalues=keys.dtype)


def exported_by_reference(keys: Any) -> Any:
    table = table_for("MutableHashTable", keys, keys)
    inserted = raw.LookupTableInsert(table_handle=table, keys=keys, values=-keys)
    return after(inserted, lambda: raw.LookupTableExport(table_handle=table, Tkeys=keys.dtype, Tvalues=keys.dtype))


def from_dataset(keys: Any, values: Any, query: Any) -> Any:
    table = table_for("HashTableV2", keys, values)
    pairs = tf.data.experimental.to_variant(tf.data.Dataset.from_tensor_slices((keys, values)))
    raw.InitializeTableFromDataset(table_handle=table, dataset=pairs)
    return raw.LookupTableFindV2(table_handle=table, keys=query, default_value=i64(0))


program("LookupTableImportV2", "replaces_mutable", partial(imported_twice, "MutableHashTableV2"), [1, 2], [3])
program("LookupTableImportV2", "again_same_size", partial(imported_twice, "HashTableV2"), [1, 2], [2, 3])
program("LookupTableImportV2", "again_other_size", partial(imported_twice, "HashTableV2"), [1, 2], [3], error=True)
program("LookupTableFindV2", "uninitialized", partial(uninitialized, search=True), [1], error=True)
program("LookupTableSizeV2", "uninitialized", partial(uninitialized, search=False), [1])
program("LookupTableRemoveV2", "absent_keys_too", exported, [1, 2, 3], [3, 4, 1])
program("LookupTableExportV2", "empty", exported, [1], [1])
graph("LookupTableExport", "one_entry", exported_by_reference, [4])
program("InitializeTableFromDataset", "words", from_dataset, WORDS, NUMBERS, QUERY)
