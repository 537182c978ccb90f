from collections.abc import Callable
from typing import Any

from assay.ir.elements import f32, i8, i16, i32, ui8
from recorder.cases.tfl._quantized import anything, drawn, near, spanning, weights
from recorder.tfl import Operand, const, op, quantized, state
from recorder.values import uniform

VARIANTS = {
    "plain": "",
    "coupled": "coupled",
    "peephole": "peephole",
    "projection": "projection clipped",
    "normalized": "normalized",
    "everything": "coupled peephole projection normalized clipped",
}
BATCH, DEPTH = 2, 3


def floats(*shape: int) -> Operand:
    return const(uniform(f32, *shape, low=-1, high=1))


def int8(*shape: int) -> Operand:
    return weights(i8, *shape, reach=1)


def int16(*shape: int) -> Operand:
    return const(quantized(anything(i16, *shape), near(2**-15)))


def int32(*shape: int) -> Operand:
    return const(quantized(uniform(i32, *shape, low=-3000, high=3000), 1e-4))


def cell_weights(
    variant: str,
    cells: int,
    matrix: Callable[..., Operand],
    vector: Callable[..., Operand],
    bias: Callable[..., Operand],
) -> list[Operand | None]:
    """The 17 operands that all LSTM ops have for one direction. A projection drops one output."""
    gates = ["coupled" not in variant, True, True, True]
    projects = "projection" in variant
    return [
        *(matrix(cells, DEPTH) if gate else None for gate in gates),
        *(matrix(cells, cells - projects) if gate else None for gate in gates),
        *(vector(cells) if gate and "peephole" in variant else None for gate in gates[:3]),
        *(bias(cells) if gate else None for gate in gates),
        *((matrix(cells - 1, cells), bias(cells - 1)) if projects else (None, None)),
    ]


def norms(variant: str, cells: int, vector: Callable[..., Operand]) -> list[Operand | None]:
    return [vector(cells) if gate and "normalized" in variant else None for gate in ("coupled" not in variant, 1, 1, 1)]


def states(variant: str) -> list[Operand]:
    return [state(uniform(f32, BATCH, 4 - ("projection" in variant))), state(uniform(f32, BATCH, 4))]


for name, variant in VARIANTS.items():
    time_major = "coupled" in variant
    clips: dict[str, Any] = {"cell_clip": 0.6, "proj_clip": 0.7} if "clipped" in variant else {}
    for kind, matrix in (("float", floats), ("hybrid", int8)):
        operands = [*cell_weights(variant, 4, matrix, matrix, floats), *states(variant), *norms(variant, 4, floats)]
        options = {"fused_activation_function": "TANH", "asymmetric_quantize_inputs": time_major, "atol": 1e-5, **clips}
        x = uniform(f32, *((4, BATCH) if time_major else (BATCH, 4)), DEPTH)
        op("unidirectional_sequence_lstm", f"{kind}_{name}", x, *operands, time_major=time_major, **options)
        if name in ("plain", "everything"):
            op("lstm", f"{kind}_{name}", uniform(f32, BATCH, DEPTH), *operands, **options)

    cells = 18 if name == "peephole" else 8
    hidden = spanning(i8, 2)
    output = spanning(i8, 4) if "projection" in variant else hidden
    operands = [
        *cell_weights(variant, cells, int8, int16, int32),
        state(quantized(anything(i8, BATCH, cells - ("projection" in variant)), output.scale, output.zero_point)),
        state(quantized(anything(i16, BATCH, cells), 2**-13 if time_major else 2**-11)),
        *norms(variant, cells, int16),
    ]
    options = {"fused_activation_function": "TANH", "result": output, **clips}
    options["intermediates"] = [*(spanning(i16, 30) for _ in range(4)), hidden]
    x = drawn(i8, *((100, BATCH) if time_major else (BATCH, 100)), DEPTH)
    op("unidirectional_sequence_lstm", f"integer_{name}", x, *operands, time_major=time_major, **options)
    if name in ("plain", "everything"):
        op("lstm", f"integer_{name}", drawn(i8, BATCH, DEPTH), *operands, **options)

operands = [*cell_weights("", 4, floats, floats, floats), *states(""), *[None] * 4]
op(
    "unidirectional_sequence_lstm",
    "relu",
    uniform(f32, BATCH, 3, DEPTH),
    *operands,
    fused_activation_function="RELU",
    atol=1e-5,
)
operands[4:8] = [floats(4) for _ in range(4)]
op(
    "unidirectional_sequence_lstm",
    "diagonal",
    uniform(f32, BATCH, 3, DEPTH),
    *operands,
    fused_activation_function="TANH",
    diagonal_recurrent_tensors=True,
    atol=1e-5,
)


def bidirectional(
    name: str, variant: str, matrix: Callable[..., Operand], auxiliary: list[Operand | None], **options: Any
) -> None:
    time_major = "coupled" not in variant
    leading = (3, BATCH) if time_major else (BATCH, 3)
    directions = [operand for _ in range(2) for operand in cell_weights(variant, 4, matrix, matrix, floats)]
    operands = [Operand(uniform(f32, *leading, DEPTH)), *directions, *states(variant), *states(variant), *auxiliary]
    op(
        "bidirectional_sequence_lstm",
        name,
        *operands,
        result=[f32] if options.get("merge_outputs") else [f32, f32],
        time_major=time_major,
        fused_activation_function="TANH",
        atol=1e-5,
        **options,
    )


SECOND_INPUT = Operand(uniform(f32, 3, BATCH, DEPTH))
bidirectional("plain", "", floats, [None] * 9)
bidirectional("projected", "coupled peephole projection", floats, [None] * 9)
bidirectional("hybrid", "", int8, [None] * 9)
bidirectional("weighted_auxiliary", "", floats, [SECOND_INPUT, *(floats(4, DEPTH) for _ in range(8))])
bidirectional("auxiliary_runs_backward", "", floats, [SECOND_INPUT, *[None] * 8])
bidirectional("merged_and_clipped", "projection", floats, [None] * 9, merge_outputs=True, cell_clip=0.3, proj_clip=0.2)

BASIC: dict[str, Any] = {"builtin": "lstm", "kernel_type": "BASIC", "fused_activation_function": "TANH"}
op(
    "basic_lstm",
    "float",
    uniform(f32, 2, 3),
    uniform(f32, 2, 4),
    floats(16, 7),
    floats(16),
    uniform(f32, 2, 4),
    result=[f32] * 4,
    atol=1e-5,
    **BASIC,
)
UNIT = quantized(ui8, 1 / 128, 128)
for batch in (1, 48):
    op(
        "basic_lstm",
        f"quantized_batch_of_{batch}",
        quantized(anything(ui8, batch, 3), 1 / 128, 128),
        quantized(anything(ui8, batch, 8), 1 / 128, 128),
        const(quantized(anything(ui8, 32, 11), 0.013, 119)),
        const(quantized(uniform(i32, 32, low=-3000, high=3000), 0.013 / 128)),
        quantized(uniform(i16, batch, 8, low=-20000, high=20000), 2**-11),
        result=[UNIT, quantized(i16, 2**-11), UNIT, quantized(i16, 2**-12)],
        **BASIC,
    )
