"""Control flow, composites, tuples and tokens."""

from jax import lax

from assay.ir.elements import f32, i1, i32
from recorder.case import derived
from recorder.hlo import op, program, written
from recorder.values import ramp

IF = """
func.func @main(%p: tensor<i1>, %x: tensor<i32>) -> tensor<i32> {
  %0 = "stablehlo.if"(%p) ({
    stablehlo.return %x : tensor<i32>
  }, {
    %1 = stablehlo.negate %x : tensor<i32>
    stablehlo.return %1 : tensor<i32>
  }) : (tensor<i1>) -> tensor<i32>
  return %0 : tensor<i32>
}"""
CASE = IF.replace("stablehlo.if", "stablehlo.case").replace("tensor<i1>", "tensor<i32>")
TUPLE = """
func.func @main(%x: tensor<2xf32>, %y: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.tuple %x, %y : tuple<tensor<2xf32>, tensor<i32>>
  %1 = stablehlo.tuple %0 : tuple<tuple<tensor<2xf32>, tensor<i32>>>
  %2 = stablehlo.get_tuple_element %1[0]
      : (tuple<tuple<tensor<2xf32>, tensor<i32>>>) -> tuple<tensor<2xf32>, tensor<i32>>
  %3 = stablehlo.get_tuple_element %2[1] : (tuple<tensor<2xf32>, tensor<i32>>) -> tensor<i32>
  return %3 : tensor<i32>
}"""
TOKENS = """
func.func @main(%x: tensor<i32>) -> tensor<i32> {
  %0 = "stablehlo.create_token"() : () -> !stablehlo.token
  %1 = "stablehlo.after_all"(%0, %0) : (!stablehlo.token, !stablehlo.token) -> !stablehlo.token
  %2:2 = "stablehlo.optimization_barrier"(%x, %1) : (tensor<i32>, !stablehlo.token) -> (tensor<i32>, !stablehlo.token)
  return %2#0 : tensor<i32>
}"""

for value in (True, False):
    written("if", f"is_{value}".lower(), IF, i1(value), 3)
for name, index in (("first", 0), ("last", 1), ("beyond", 7), ("negative", -1)):
    written("case", name, CASE, index, 3)
for name, limit in (("doubles", 100), ("zero_trips", 0)):
    program("while", name, lambda x, n: lax.while_loop(lambda v: v.sum() < n, lambda v: v * 2, x), ramp(i32, 2), limit)

program("composite", "decomposes", lax.composite(lambda x: x * 2, "example.double"), f32([1, 2]))
op("optimization_barrier", "two_operands", ramp(f32, 2), ramp(i32, 1), result=["tensor<2xf32>", "tensor<1xi32>"])
written("get_tuple_element", "nested", TUPLE, ramp(f32, 2), 7)
written("after_all", "joins_tokens", TOKENS, 7)

op("mhlo.copy", "mhlo_vector", ramp(f32, 2))
op("mhlo.domain", "mhlo_vector", ramp(f32, 2), kind="#mhlo<kind sharding>", entry_metadata='""', exit_metadata='""')
derived(
    "add_dependency",
    "mhlo_token",
    """
    func.func @main(%x: tensor<i32>) -> tensor<i32> {
      %0 = "mhlo.create_token"() : () -> !mhlo.token
      %1 = "mhlo.add_dependency"(%x, %0) : (tensor<i32>, !mhlo.token) -> tensor<i32>
      return %1 : tensor<i32>
    }""",
    7,
    how="the operand is handed on",
    expect=[7],
)
