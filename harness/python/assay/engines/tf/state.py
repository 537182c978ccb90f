"""Takes TensorFlow over for the whole process, once this is imported. So no user's process may import it."""

import gc

import tensorflow as tf
from tensorflow.python.eager import context

tf.get_logger().setLevel("ERROR")


def restart() -> None:
    """Forgets every variable, table and random stream, as each case starts from fresh state."""
    context._reset_context()
    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})


gc.freeze()  # Each restart collects garbage, which is slow if it must walk TensorFlow's own objects.
restart()
