"""Writes the pairs of TensorFlow programs as raw graphs, and runs them without Grappler: FOLDER TOPIC..."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from planted.pairs import Arrays, Runner, write_topics


def _lower(function: Callable[..., Any], example: Arrays) -> tuple[str, Runner]:
    traced = tf.function(function, autograph=False).get_concrete_function(*map(tf.constant, example))
    text = tf.mlir.experimental.convert_function(traced, pass_pipeline="")

    def run(inputs: Arrays) -> Arrays:
        return [np.asarray(x) for x in tf.nest.flatten(traced(*map(tf.constant, inputs)))]

    return text.replace(f"@{traced.name.decode()}(", "@main("), run


tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
write_topics(_lower)
