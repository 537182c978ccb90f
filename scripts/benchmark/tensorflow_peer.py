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


def _write_large_model(folder: Path) -> None:
    """Of 1 GB. It is written op for op, since the converter would need many times that."""
    from assay.adapters import flatbuffer, generic

    row, weights = "tensor<1x8192xf32>", "tensor<8192x8192xf32>"
    options = 'fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"'
    lines = ['"builtin.module"() ({', f'"func.func"() <{{function_type = ({row}) -> {row}, sym_name = "main"}}> ({{']
    lines += [f"^bb0(%x0: {row}):", '%none = "tfl.no_value"() {value} : () -> none']
    for i in range(4):
        lines.append(f'%w{i} = "tfl.pseudo_const"() {{value = dense<0.000{i + 1}> : {weights}}} : () -> {weights}')
        lines.append(
            f'%x{i + 1} = "tfl.fully_connected"(%x{i}, %w{i}, %none) {{{options}}} : ({row}, {weights}, none) -> {row}'
        )
    lines += [f'"func.return"(%x4) : ({row}) -> ()', "}) : () -> ()", "}) : () -> ()"]
    (folder / "model.tflite").write_bytes(flatbuffer.to_model(generic.read_functions("\n ".join(lines))))
    np.save(folder / "input_0.npy", peer.normal(0, 1, 8192))


def main(action: str, folder: Path) -> None:
    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.threading.set_intra_op_parallelism_threads(1)
    if action == "large":
        _write_large_model(folder)
        return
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
