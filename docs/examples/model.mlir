// XLA in JAX 0.10.2 drops the abs of a square, although an i8 square can wrap to a negative number.
func.func @main(%x: tensor<2x3xi8>, %y: tensor<3x2xi8>) -> tensor<2x3xi8> {
  %0 = stablehlo.transpose %y, dims = [1, 0] : (tensor<3x2xi8>) -> tensor<2x3xi8>
  %1 = stablehlo.subtract %x, %0 : tensor<2x3xi8>
  %2 = stablehlo.multiply %1, %1 : tensor<2x3xi8>
  %3 = stablehlo.abs %2 : tensor<2x3xi8>
  %4 = stablehlo.reverse %3, dims = [1] : tensor<2x3xi8>
  %5 = stablehlo.add %4, %x : tensor<2x3xi8>
  return %5 : tensor<2x3xi8>
}
