"""Measures how `assay diff` judges right conversions to TFLite, and faults that are planted in them."""

# Those in which faults are planted.
HOSTS = (
    "perceptron",
    "convnet",
    "resnet",
    "unet",
    "transformer",
    "keyword_spotter",
    "mobilenet",
    "squeezenet",
    "densenet",
    "mixer",
    "detector",
)
NETWORKS = (*HOSTS, "rms_transformer", "recurrent")
FORMS = ("float", "float16", "dynamic", "int8", "16x8")
