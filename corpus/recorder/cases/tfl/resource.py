import tensorflow as tf

from assay.ir.elements import f32, i64, string
from recorder.tfl import program


class Accumulator(tf.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        self.total = tf.Variable([1.0, 2.0])
        self.count = tf.Variable(5)

    def __call__(self, x: tf.Tensor) -> list[tf.Tensor]:
        before = self.total.read_value()
        self.total.assign_add(x)
        return [before, self.total.assign(self.total * x), self.count.assign_add(1)]


class Pairs(tf.lookup.KeyValueTensorInitializer):  # type: ignore[misc]
    _shared_name = "table"  # A table's id is a hash of this, which is otherwise random.


class Words(tf.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        pairs = Pairs(["a", "bc", ""], tf.constant([3, -4, 5], tf.int64))
        self.table = tf.lookup.StaticHashTable(pairs, -1)

    def __call__(self, keys: tf.Tensor) -> tf.Tensor:
        return self.table.lookup(keys)


class Numbers(tf.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        pairs = Pairs(tf.constant([3, -4], tf.int64), ["three", "minus four"])
        self.table = tf.lookup.StaticHashTable(pairs, "?")

    def __call__(self, keys: tf.Tensor) -> tf.Tensor:
        return self.table.lookup(keys)


class Counted(Words):
    def __call__(self, offset: tf.Tensor) -> tf.Tensor:
        return self.table.size() + offset


for name in ("var_handle", "assign_variable", "read_variable", "call_once"):
    program(name, "accumulates", Accumulator, f32([3, -1]), on="optimized", exact=True)
for name in ("hashtable", "hashtable_find"):
    program(name, "string_keys", Words, string([["bc", "b"], ["", "a"]]), on="optimized")
program("hashtable_import", "integer_keys", Numbers, i64([-4, 0, 3]), on="optimized")
program("hashtable_size", "three", Counted, i64([10]), on="optimized")
