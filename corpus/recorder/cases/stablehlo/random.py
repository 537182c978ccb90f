"""rng and rng_bit_generator."""

from assay.ir.elements import f32, ui64
from recorder.case import derived
from recorder.hlo import op

for algorithm, state in (
    ("THREE_FRY", [2**40 + 7, 2**32 - 1]),
    ("PHILOX", [2**40 + 7, 2**64 - 1, 3]),
    ("DEFAULT", [2**40 + 7, 5]),
):
    for output in ("3x4xui32", "3x5xui32", "ui32", "3xui64", "5xui8", "2xui16", "0xui32"):
        op(
            "rng_bit_generator",
            f"{algorithm.lower()}_{output}",
            ui64(state),
            rng_algorithm=algorithm,
            result=[ui64, f"tensor<{output}>"],
        )


def draws(dialect: str, name: str, distribution: str, element: str, a: str, b: str, mean: float, square: float) -> None:
    """`mean` and `square` are the first two moments of the distribution."""
    scalar, many, reals = f"tensor<{element}>", f"tensor<10000x{element}>", "tensor<10000xf32>"
    summed = f"applies stablehlo.add across dimensions = [0] : ({reals}, tensor<f32>) -> tensor<f32>"
    text = f"""
    func.func @main() -> (tensor<f32>, tensor<f32>) {{
      %a = stablehlo.constant dense<{a}> : {scalar}
      %b = stablehlo.constant dense<{b}> : {scalar}
      %shape = stablehlo.constant dense<10000> : tensor<1xi64>
      %drawn = "{dialect}.rng"(%a, %b, %shape) {{rng_distribution = {distribution}}}
          : ({scalar}, {scalar}, tensor<1xi64>) -> {many}
      %x = stablehlo.convert %drawn : ({many}) -> {reals}
      %squares = stablehlo.multiply %x, %x : {reals}
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %0 = stablehlo.reduce(%x init: %zero) {summed}
      %1 = stablehlo.reduce(%squares init: %zero) {summed}
      return %0, %1 : tensor<f32>, tensor<f32>
    }}"""
    how = "the sums of 10,000 draws and of their squares are near 10,000 times the distribution's moments"
    derived("rng", name, text, how=how, expect=[f32(1e4 * mean), f32(1e4 * square)], rtol=0.05)


draws("stablehlo", "uniform", "#stablehlo<rng_distribution UNIFORM>", "f32", "1.0", "4.0", 2.5, 7)
draws("stablehlo", "normal", "#stablehlo<rng_distribution NORMAL>", "f32", "3.0", "2.0", 3, 13)
draws("mhlo", "mhlo_uniform_integers", "#mhlo.rng_distribution<UNIFORM>", "i32", "1", "4", 2, 14 / 3)
