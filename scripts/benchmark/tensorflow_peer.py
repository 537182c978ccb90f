"""Builds a workload with TensorFlow, runs it once, or times it, in TensorFlow or TFLite: ACTION FOLDER."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

from assay.ir.elements import Array
from benchmark import peer

Runner = Callable[[Sequence[Array]], Array]


def _tflite_runner(model: Path) -> Runner:
    kernels = tf.lite.experimental.OpResolverType.BUILTIN_REF
    interpreter = tf.lite.Interpreter(str(model), num_threads=1, experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    source, result = interpreter.get_input_details()[0]["index"], interpreter.get_output_details()[0]["index"]

    def run(inputs: Sequence[Array]) -> Array:
        interpreter.set_tensor(source, inputs[0])
        interpreter.invoke()
        return np.asarray(interpreter.get_tensor(result))

    return run


def _graph_runner(model: Path) -> Runner:
    """As a function, with all of TensorFlow's default optimisations."""
    graph_def = tf.compat.v1.GraphDef.FromString(model.read_bytes())
    imported = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
    function = imported.prune("x:0", "Identity:0")
    return lambda inputs: np.asarray(function(tf.constant(inputs[0])))


def main(action: str, folder: Path) -> None:
    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.threading.set_intra_op_parallelism_threads(1)
    if action == "build":
        from benchmark import networks  # which the time to a first result must not include

        networks.write(folder)
    if (folder / "model.tflite").exists():
        run, engine = _tflite_runner(folder / "model.tflite"), "tflite"
    elif (folder / "graph.pb").exists():
        run, engine = _graph_runner(folder / "graph.pb"), "tensorflow"
    else:
        return  # XLA records the StableHLO that TensorFlow lowers to.
    inputs = peer.read_inputs(folder)
    if action == "build":
        peer.record(folder, run, f"{engine} {tf.__version__}")
    elif action == "time":
        peer.print_seconds(lambda: run(inputs))
    else:
        print(run(inputs))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
