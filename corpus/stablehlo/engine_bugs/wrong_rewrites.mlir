// XLA gets these wrong, though each op is right alone; docs/reference/engine-bugs.md says how.
module attributes {assay.derived = "the op's definition, with products that wrap as XLA's do"} {

func.func @slice_of_slice(%x: tensor<3xi32> {assay.input = dense<[10, 20, 30]> : tensor<3xi32>},
                          %far: tensor<i32> {assay.input = dense<9> : tensor<i32>},
                          %near: tensor<i32> {assay.input = dense<0> : tensor<i32>})
    -> (tensor<1xi32> {assay.expect = dense<20> : tensor<1xi32>}) {
  %0 = stablehlo.dynamic_slice %x, %far, sizes = [2] : (tensor<3xi32>, tensor<i32>) -> tensor<2xi32>
  %1 = stablehlo.dynamic_slice %0, %near, sizes = [1] : (tensor<2xi32>, tensor<i32>) -> tensor<1xi32>
  return %1 : tensor<1xi32>
}

func.func @root_of_square(%x: tensor<complex<f32>> {assay.input = dense<(3.0, 4.0)> : tensor<complex<f32>>})
    -> (tensor<complex<f32>> {assay.expect = dense<(6.0, 8.0)> : tensor<complex<f32>>}) {
  %0 = stablehlo.multiply %x, %x : tensor<complex<f32>>
  %1 = stablehlo.rsqrt %0 : tensor<complex<f32>>
  %two = stablehlo.constant dense<(2.0, 0.0)> : tensor<complex<f32>>
  %2 = stablehlo.divide %two, %1 : tensor<complex<f32>>
  return %2 : tensor<complex<f32>>
}

func.func @wrapped_square(%x: tensor<i8> {assay.input = dense<21> : tensor<i8>})
    -> (tensor<i8> {assay.expect = dense<-1> : tensor<i8>}) {
  %two = stablehlo.constant dense<2> : tensor<i8>
  %0 = stablehlo.multiply %x, %x : tensor<i8>
  %1 = stablehlo.remainder %0, %two : tensor<i8>
  return %1 : tensor<i8>
}

}
