"""Measures how `assay diff` judges right conversions to TFLite, and faults that are planted in them."""

# Those in which faults are planted.
HOSTS = ("perceptron", "convnet", "resnet", "unet", "transformer", "keyword_spotter", "mobilenet")
NETWORKS = (*HOSTS, "rms_transformer")
FORMS = ("float", "float16", "dynamic", "int8", "16x8")
