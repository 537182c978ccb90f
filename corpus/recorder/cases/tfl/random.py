import numpy as np
import tensorflow as tf

from assay.ir.elements import f32, i32, i64
from recorder.tfl import const, op, program

op("random_uniform", "seeded", [3, 3], result=f32, seed=7, seed2=9, on="optimized", exact=True)
op("random_uniform", "one_seed", const([2]), result=f32, seed2=-1, on="optimized", exact=True)
op("random_standard_normal", "seeded", [2, 5], result=f32, seed=7, seed2=9, on="optimized", atol=1e-6)
for t in (i32, i64):
    logits = f32([[0, 1, -np.inf, 2], [5, 5, 5, 4]])
    op("multinomial", f"{t}", logits, 7, result=t, seed=7, seed2=9, on="optimized")


def twice(shape: tf.Tensor) -> list[tf.Tensor]:
    def step(count: tf.Tensor, _: tf.Tensor) -> list[tf.Tensor]:
        return [count + 1, tf.reshape(tf.raw_ops.RandomUniform(shape=shape, dtype=tf.float32, seed=7, seed2=9), [5])]

    return list(tf.while_loop(lambda count, _: count < 2, step, [0, tf.zeros(5)]))


program("random_uniform", "goes_on_in_a_loop", twice, [5], on="optimized", exact=True)
