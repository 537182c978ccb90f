"""The cast of MLIR's builtin dialect."""

from recorder.upstream import Program

Program(
    "unrealized_conversion_cast",
    "(%x: tensor<2xi32>, %y: f32) -> (tensor<?xi32>, f32)",
    """
    %0:2 = builtin.unrealized_conversion_cast %x, %y : tensor<2xi32>, f32 to tensor<?xi32>, f32
    return %0#0, %0#1 : tensor<?xi32>, f32
    """,
)("same_values", [[1, 2], 0.5], [[1, 2], 0.5])
