import re

from assay.ir.elements import f32, i8, i16, i32
from recorder.case import derived
from recorder.cases.tfl._quantized import drawn, near, spanning, weights
from recorder.tfl import const, op, quantized, state
from recorder.values import uniform

for kind in ("float", "hybrid", "hybrid_asymmetric"):
    matrices = [
        const(uniform(f32, *shape, low=-1, high=1)) if kind == "float" else weights(i8, *shape)
        for shape in ((4, 3), (4, 4), (6, 3), (6, 5))
    ]
    asymmetric = kind == "hybrid_asymmetric"
    for time_major, activation in ((True, "TANH"), (False, "RELU")):
        op(
            "unidirectional_sequence_rnn",
            f"{kind}_{activation.lower()}",
            uniform(f32, *((5, 2) if time_major else (2, 5)), 3),
            *matrices[:2],
            const(uniform(f32, 4)),
            state(uniform(f32, 2, 4)),
            time_major=time_major,
            fused_activation_function=activation,
            asymmetric_quantize_inputs=asymmetric,
            atol=1e-5,
        )
    for rank in (1, 2):
        op(
            "svdf",
            f"{kind}_rank_{rank}",
            uniform(f32, 2, 3),
            *matrices[2:],
            const(uniform(f32, 6)) if rank == 1 else None,
            state(uniform(f32, 2, 30)),
            rank=rank,
            fused_activation_function="RELU" if rank == 1 else "NONE",
            asymmetric_quantize_inputs=asymmetric,
            atol=1e-5,
        )

op(
    "svdf",
    "integer",
    drawn(i8, 64, 4),
    weights(i8, 64, 4),
    const(quantized(uniform(i16, 64, 2, low=-512, high=512), near(0.002))),
    const(quantized(uniform(i32, 32, low=-99999, high=99999), 1e-6)),
    state(quantized(uniform(i16, 64, 128), near(0.0005))),
    result=spanning(i8, 8),
    rank=2,
    fused_activation_function="RELU",
)

INT8_STATE = """
func.func @main(%x: X) -> RESULT {
  %feature = "tfl.pseudo_qconst"() {qtype = FEATURE, value = dense<[[3, 1], [20, 0]]> : tensor<2x2xi8>} : () -> FEATURE
  %time = "tfl.pseudo_qconst"() {qtype = TIME, value = dense<[[5, 2], [7, -1]]> : tensor<2x2xi8>} : () -> TIME
  %bias = "tfl.pseudo_const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %state = "tfl.pseudo_qconst"() {qtype = STATE, value = dense<50> : tensor<1x4xi8>} : () -> STATE
  %0 = "tfl.svdf"(%x, %feature, %time, %bias, %state) {fused_activation_function = "RELU", rank = 1 : i32}
      : (X, FEATURE, TIME, tensor<2xi32>, STATE) -> RESULT
  return %0 : RESULT
}"""
TYPES = {"X": "1x2 1.0", "FEATURE": "2x2 1.0", "TIME": "2x2 0.5", "STATE": "1x4 2.0:50", "RESULT": "1x2 1.0:-3"}
derived(
    "svdf",
    "int8_state",
    re.sub("|".join(TYPES), lambda m: "tensor<{}x!quant.uniform<i8:f32, {}>>".format(*TYPES[m[0]].split()), INT8_STATE),
    i8([[10, -4]]),
    how="As TFLite Micro's kernel. The features are 13 and 100, which saturates at 77. So 2 * 13 + 1 - 3, -77 + 2 - 3.",
    expect=[i8([[24, -78]])],
)
