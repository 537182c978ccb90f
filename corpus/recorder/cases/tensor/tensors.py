"""The tensor dialect. MLIR does not lower `bitcast`, `gather` and `scatter`."""

from assay.ir.elements import i32, i64, ui32
from recorder.upstream import Program, op
from recorder.values import ramp

MATRIX = ramp(i32, 3, 4)
CUBE = ramp(i32, 2, 3, 2)


def single(text: str, arguments: str, result: str) -> Program:
    """A function that returns what one op gives."""
    return Program(text.split()[0], f"({arguments}) -> {result}", f"%0 = tensor.{text}\nreturn %0 : {result}")


op("tensor.bitcast", "to_unsigned", [[-1]], [ui32([2**32 - 1])])
single("cast %x : tensor<*xi32> to tensor<?x4xi32>", "%x: tensor<*xi32>", "tensor<?x4xi32>")("refines", [MATRIX])
single("rank %x : tensor<*xi32>", "%x: tensor<*xi32>", "index")("unranked", [CUBE])

case = single("dim %x, %i : tensor<*xi32>", "%x: tensor<*xi32>, %i: index", "index")
case("last", [MATRIX, i64(1)])
case("negative", [MATRIX, i64(-1)], undefined=True)
case("past_the_end", [MATRIX, i64(2)], undefined=True)

case = single("extract %x[%i, %j] : tensor<?x?xi32>", "%x: tensor<?x?xi32>, %i: index, %j: index", "i32")
case("inside", [MATRIX, *i64([2, 1])])
case("past_a_row", [MATRIX, *i64([0, 4])], undefined=True)
case("negative", [MATRIX, *i64([1, -1])], undefined=True)

case = single("insert %e into %x[%i] : tensor<?xi32>", "%e: i32, %x: tensor<?xi32>, %i: index", "tensor<?xi32>")
case("inside", [9, [1, 2], i64(1)])
case("past_the_end", [9, [1, 2], i64(2)], undefined=True)

case = single("from_elements %a, %b, %b, %a : tensor<2x2xi32>", "%a: i32, %b: i32", "tensor<2x2xi32>")
case("matrix", [1, 2])

case = single("splat %e[%n] : tensor<2x?xi32>", "%e: i32, %n: index", "tensor<2x?xi32>")
case("dynamic", [7, i64(1)])
case("negative", [7, i64(-1)], undefined=True)

Program(
    "empty",
    "(%n: index) -> tensor<?xindex>",
    """
    %0 = tensor.empty(%n) : tensor<?x3xf32>
    %1 = shape.shape_of %0 : tensor<?x3xf32> -> tensor<?xindex>
    return %1 : tensor<?xindex>
""",
)("has_its_shape", [i64(2)])

Program(
    "generate",
    "(%n: index) -> tensor<2x?xindex>",
    """
    %0 = tensor.generate %n {
    ^bb0(%i: index, %j: index):
      %1 = arith.subi %i, %j : index
      tensor.yield %1 : index
    } : tensor<2x?xindex>
    return %0 : tensor<2x?xindex>
""",
)("differences", [i64(3)])

Program(
    "pad",
    "(%x: tensor<1x2xindex>, %n: index) -> tensor<?x?xindex>",
    """
    %0 = tensor.pad %x low[%n, 0] high[0, %n] {
    ^bb0(%i: index, %j: index):
      tensor.yield %j : index
    } : tensor<1x2xindex> to tensor<?x?xindex>
    return %0 : tensor<?x?xindex>
""",
)("with_the_column", [i64([[7, 8]]), i64(1)])

case = single(
    "reshape %x(%s) : (tensor<3x4xi32>, tensor<?xi32>) -> tensor<*xi32>",
    "%x: tensor<3x4xi32>, %s: tensor<?xi32>",
    "tensor<*xi32>",
)
case("fits", [MATRIX, [2, 6]], [MATRIX.reshape(2, 6)])  # Compiled code reads the sizes as indices.
case("infers_nothing", [MATRIX, [2, -1]], error=True)

case = single(
    "collapse_shape %x [[0, 1], [2]] : tensor<?x?x2xi32> into tensor<?x2xi32>",
    "%x: tensor<?x?x2xi32>",
    "tensor<?x2xi32>",
)
case("leading_axes", [CUBE])
case = single("collapse_shape %x [] : tensor<1x1xi32> into tensor<i32>", "%x: tensor<1x1xi32>", "tensor<i32>")
case("to_a_scalar", [[[7]]])

case = single(
    "expand_shape %x [[0], [1, 2]] output_shape [3, %n, 2] : tensor<3x?xi32> into tensor<3x?x2xi32>",
    "%x: tensor<3x?xi32>, %n: index",
    "tensor<3x?x2xi32>",
)
case("fits", [MATRIX, i64(2)])
case("wrong_size", [MATRIX, i64(3)], undefined=True)
case = single(
    "expand_shape %x [] output_shape [1] : tensor<i32> into tensor<1xi32>", "%x: tensor<i32>", "tensor<1xi32>"
)
case("from_a_scalar", [7])

op("tensor.concat", "columns", [MATRIX, -MATRIX[:, :1]], ["tensor<3x5xi32>"], {"dim": "1 : i64"})

case = single(
    "extract_slice %x[%i, 1] [1, %n] [1, 2] : tensor<3x4xi32> to tensor<?xi32>",
    "%x: tensor<3x4xi32>, %i: index, %n: index",
    "tensor<?xi32>",
)
case("drops_an_axis", [MATRIX, *i64([2, 2])])
case("dynamic_size_of_one", [MATRIX, *i64([0, 1])])
case("past_the_end", [MATRIX, *i64([0, 3])], undefined=True)
case = single(
    "extract_slice %x[1, 0, 1] [1, 2, 1] [1, 1, 1] : tensor<2x3x2xi32> to tensor<2x1xi32>",
    "%x: tensor<2x3x2xi32>",
    "tensor<2x1xi32>",
)
case("keeps_an_axis", [CUBE])

case = single(
    "insert_slice %u into %x[%i, 0] [1, %n] [1, 2] : tensor<?xi32> into tensor<2x3xi32>",
    "%u: tensor<?xi32>, %x: tensor<2x3xi32>, %i: index, %n: index",
    "tensor<2x3xi32>",
)
case("strided", [[8, 9], ramp(i32, 2, 3), *i64([1, 2])])
case("wrong_size", [[8, 9], ramp(i32, 2, 3), *i64([1, 1])], undefined=True)
case("past_the_end", [[8, 9], ramp(i32, 2, 3), *i64([2, 2])], undefined=True)

INDICES = i64([[1, 0], [0, 1]])
PICKED = CUBE[INDICES[:, 0], :, INDICES[:, 1]]
GATHER = {"gather_dims": "array<i64: 0, 2>"}
op("tensor.gather", "drops_axes", [CUBE, INDICES], [PICKED], GATHER)
op("tensor.gather", "keeps_axes", [CUBE, INDICES], [PICKED.reshape(2, 1, 3, 1)], GATHER)
op("tensor.gather", "out_of_range", [CUBE, INDICES + 1], [PICKED], GATHER, undefined=True)

SCATTER = {"scatter_dims": "array<i64: 0, 2>", "unique": None}
negated = CUBE.copy()
negated[INDICES[:, 0], :, INDICES[:, 1]] *= -1
op("tensor.scatter", "slices", [-PICKED, CUBE, INDICES], [negated], SCATTER)
op("tensor.scatter", "repeated", [-PICKED, CUBE, INDICES * 0], [CUBE], SCATTER, undefined=True)
