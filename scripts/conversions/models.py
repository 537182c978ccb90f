"""Writes small networks as SavedModels, and converts each in five ways.

Weights are random. Each batch normalisation takes the statistics of one batch, so that activations stay alive.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from assay.importer import saved_model
from conversions import FORMS

layers = tf.keras.layers
_CALIBRATION_SAMPLES = 32


def _dense(width: int, activation: str | None = None) -> Any:
    return layers.Dense(width, activation=activation, bias_initializer=tf.keras.initializers.RandomNormal(stddev=0.2))


def _normalised(x: Any, convolution: Any) -> Any:
    return layers.BatchNormalization()(convolution(x))


def _perceptron(x: Any) -> Any:
    for width, activation in ((64, "relu"), (64, "tanh"), (48, "relu"), (32, "sigmoid")):
        x = _dense(width, activation)(x)
    return _dense(10)(x)


def _convnet(x: Any) -> Any:
    x = layers.Rescaling(1 / 255)(x)
    for filters in (8, 16, 16):
        x = layers.MaxPooling2D()(layers.ReLU()(_normalised(x, layers.Conv2D(filters, 3, padding="same"))))
    return _dense(10, "softmax")(_dense(32, "relu")(layers.Flatten()(x)))


def _resnet(x: Any) -> Any:
    x = layers.ReLU()(_normalised(x, layers.Conv2D(8, 3, padding="same")))
    for filters, stride in ((8, 1), (16, 2), (32, 2)):
        y = layers.ReLU()(_normalised(x, layers.Conv2D(filters, 3, stride, padding="same")))
        y = _normalised(y, layers.Conv2D(filters, 3, padding="same"))
        x = layers.ReLU()(y + (x if stride == 1 else layers.Conv2D(filters, 1, stride)(x)))
    return _dense(10, "softmax")(layers.GlobalAveragePooling2D()(x))


def _unet(x: Any) -> Any:
    near = layers.ReLU()(_normalised(x, layers.Conv2D(8, 3, padding="same")))
    pooled = layers.AveragePooling2D(2)(near)
    far = layers.LeakyReLU(0.2)(_normalised(pooled, layers.SeparableConv2D(16, 3, padding="same")))
    back = layers.ReLU()(_normalised(far, layers.Conv2DTranspose(8, 3, 2, padding="same")))
    x = layers.Conv2D(8, 3, padding="same", activation="relu")(layers.Concatenate()([near, back]))
    return layers.Conv2D(2, 1, activation="sigmoid")(x)


def _mobilenet(x: Any) -> Any:
    return tf.keras.applications.MobileNetV2(x.shape[1:], alpha=0.35, weights=None, classes=10)(x)


def _encoder(x: Any, normalise: Callable[[Any], Any], activation: str) -> Any:
    for _ in range(2):
        x = normalise(x + layers.MultiHeadAttention(2, 16)(x, x))
        x = normalise(x + _dense(32)(_dense(64, activation)(x)))
    return _dense(10)(layers.GlobalAveragePooling1D()(x))


def _transformer(x: Any) -> Any:
    return _encoder(x, lambda x: layers.LayerNormalization()(x), "gelu")


def _rms_transformer(x: Any) -> Any:
    """TFLite converts a layer normalisation to 16-bit ops that it cannot run. This one it can."""
    ops = tf.keras.ops
    return _encoder(x, lambda x: x * ops.rsqrt(ops.mean(x * x, -1, keepdims=True) + 1e-3), "relu")


def _keyword_spotter(x: Any) -> Any:
    x = layers.Activation("swish")(_normalised(x, layers.Conv1D(16, 5, 2, padding="same")))
    gate = _dense(16, "sigmoid")(_dense(8, "relu")(layers.GlobalAveragePooling1D(keepdims=True)(x)))
    x = layers.Activation("hard_swish")(_normalised(x * gate, layers.SeparableConv1D(24, 3, padding="same")))
    x = layers.Conv1D(16, 3, dilation_rate=2, activation="relu")(x)
    return _dense(12, "softmax")(layers.GlobalMaxPooling1D()(x))


def _squeezenet(x: Any) -> Any:
    x = layers.MaxPooling2D(3, 2)(layers.Conv2D(16, 3, 2, activation="relu")(layers.Rescaling(1 / 127.5, -1)(x)))
    for _ in range(2):
        x = layers.Conv2D(8, 1, activation="relu")(x)
        x = layers.Concatenate()([layers.Conv2D(16, size, padding="same", activation="relu")(x) for size in (1, 3)])
    return layers.Softmax()(layers.GlobalAveragePooling2D()(layers.Conv2D(10, 1, activation="relu")(x)))


def _densenet(x: Any) -> Any:
    x = layers.Conv2D(8, 3, padding="same")(x)
    for _ in range(3):
        grown = layers.Conv2D(6, 3, padding="same")(layers.ReLU()(layers.BatchNormalization()(x)))
        x = layers.Concatenate()([x, grown])
    return _dense(5)(layers.Flatten()(layers.AveragePooling2D(2)(x)))


def _mixer(x: Any) -> Any:
    x = layers.Reshape((16, 16))(layers.Conv2D(16, 4, 4)(x))
    for _ in range(2):
        x += layers.Permute((2, 1))(_dense(16)(_dense(24, "relu")(layers.Permute((2, 1))(x))))
        x += _dense(16)(_dense(32, "swish")(x))
    return _dense(6)(layers.GlobalAveragePooling1D()(x))


def _detector(x: Any) -> Any:
    heads = []
    for filters in (8, 16):
        x = layers.LeakyReLU(0.1)(_normalised(x, layers.Conv2D(filters, 3, 2, padding="same")))
        heads.append(layers.Reshape((-1, 4))(layers.Conv2D(8, 3, padding="same")(x)))
    return layers.Concatenate(1)(heads)


def _recurrent(x: Any) -> Any:
    return _dense(4, "softmax")(layers.GRU(12, unroll=True)(x))


# Each network's input: its shape, and the range of its values.
_NETWORKS: dict[str, tuple[Callable[[Any], Any], tuple[int, ...], tuple[float, float]]] = {
    "perceptron": (_perceptron, (40,), (-3, 3)),
    "convnet": (_convnet, (16, 16, 3), (0, 255)),
    "resnet": (_resnet, (16, 16, 3), (0, 1)),
    "unet": (_unet, (16, 16, 3), (-1, 1)),
    "transformer": (_transformer, (8, 32), (-2, 2)),
    "rms_transformer": (_rms_transformer, (8, 32), (-2, 2)),
    "keyword_spotter": (_keyword_spotter, (32, 10), (-4, 4)),
    "mobilenet": (_mobilenet, (32, 32, 3), (-1, 1)),
    "squeezenet": (_squeezenet, (32, 32, 3), (0, 255)),
    "densenet": (_densenet, (12, 12, 3), (-1, 1)),
    "mixer": (_mixer, (16, 16, 3), (0, 1)),
    "detector": (_detector, (16, 16, 3), (0, 1)),
    "recurrent": (_recurrent, (5, 6), (-1, 1)),
}


def _converted(folder: Path, form: str, samples: Any) -> bytes:
    def calibration() -> Iterator[list[Any]]:
        return ([sample[None]] for sample in samples)

    converter = tf.lite.TFLiteConverter.from_saved_model(str(folder))
    if form != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if form in ("int8", "16x8"):
        converter.representative_dataset = calibration
    if form == "int8":
        converter.inference_input_type = converter.inference_output_type = tf.int8
    if form == "16x8":
        sets = tf.lite.OpsSet
        wide = sets.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        converter.target_spec.supported_ops = [wide, sets.TFLITE_BUILTINS]
    return bytes(converter.convert())


def write(folder: Path, seed: int) -> None:
    """Writes the network that the folder is named after."""
    build, shape, (low, high) = _NETWORKS[folder.name]
    tf.keras.utils.set_random_seed(seed)
    drawn = np.random.default_rng(seed).uniform(low, high, (2, _CALIBRATION_SAMPLES, *shape))
    samples, held_out = drawn.astype(np.float32)
    x = tf.keras.Input(shape)
    model = tf.keras.Model(x, build(x))
    for layer in model._flatten_layers():
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    model(samples, training=True)

    model.export(str(folder / "saved_model"), verbose=False)
    # As `assay diff` would import it, but once for all comparisons.
    (folder / "saved_model.mlir").write_text(saved_model.to_text(folder / "saved_model", None, None))
    np.save(folder / "calibration.npy", samples)
    np.save(folder / "held_out.npy", held_out)
    for form in FORMS:
        (folder / f"{form}.tflite").write_bytes(_converted(folder / "saved_model", form, samples))
