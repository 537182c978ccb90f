"""Registers the passes that the TensorFlow package contains, but does not offer by name.

Its library exports both their factories and `mlir::registerPass`. The layout of `std::function` here is libstdc++'s,
which the package that scripts/engines installs is built with.
"""

import ctypes
from pathlib import Path

import tensorflow as tf

_FACTORIES = {
    "mlir::TFDevice": "EmbeddingPipelining EmbeddingProgramKey EmbeddingSequencing",
    "mlir::TFTPU": "TPUMergeVariablesWithExecute TPUVariableRuntimeReformatting",
    "mlir::tf_test": "TestResourceAliasAnalysis",
    "tensorflow::tf2xla::internal": """
        ExtractHeadTailOutsideCompilation ExtractOutsideCompilation HoistBroadcastRead InputLoweringMetrics
        MarkOpsForOutsideCompilation TPUShardingIdentification TPUValidateInputs TPUValidateSessionInputs
        VerifyClustering XlaBroadcast XlaClusterFormation
    """,
}
_REGISTER_PASS = "_ZN4mlir12registerPassERKSt8functionIFSt10unique_ptrINS_4PassESt14default_deleteIS2_EEvEE"

# Copies and destroys what a std::function holds, which here is nothing.
_MANAGER = ctypes.CFUNCTYPE(ctypes.c_bool)(lambda: False)


def register() -> None:
    library = ctypes.CDLL(str(Path(tf.__file__).with_name("libtensorflow_cc.so.2")))
    for namespace, passes in _FACTORIES.items():
        for name in passes.split():
            parts = [*namespace.split("::"), f"Create{name}Pass"]
            factory = library["_ZN" + "".join(f"{len(part)}{part}" for part in parts) + "Ev"]
            # Two words of state, the manager and the function to call.
            function = [None, None, *(ctypes.cast(each, ctypes.c_void_p) for each in (_MANAGER, factory))]
            library[_REGISTER_PASS]((ctypes.c_void_p * 4)(*function))
