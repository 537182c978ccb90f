// Programs that check their own results. Each expected value follows from the arithmetic beside it.

func.func @equal() {
  %x = stablehlo.constant dense<[20, -3]> : tensor<2xi32>
  %y = stablehlo.constant dense<[22, 3]> : tensor<2xi32>
  %want = stablehlo.constant dense<[42, 0]> : tensor<2xi32>
  %sum = stablehlo.add %x, %y : tensor<2xi32>
  check.expect_eq %sum, %want : tensor<2xi32>
  return
}

// -----

func.func @zeros_are_equal() {
  %x = stablehlo.constant dense<[-0.0, 1.5]> : tensor<2xbf16>
  %sum = stablehlo.add %x, %x : tensor<2xbf16>
  check.expect_eq_const %sum, dense<[0.0, 3.0]> : tensor<2xbf16>
  return
}

// -----

func.func @almost_equal() {
  %x = stablehlo.constant dense<[0.5, 0x7F800000, 0x7FC00000]> : tensor<3xf32>
  %want = stablehlo.constant dense<[1.25, 0x7F800000, 0xFFC00001]> : tensor<3xf32>
  %sum = stablehlo.add %x, %x : tensor<3xf32>
  check.expect_almost_eq %sum, %want, tolerance = 0.25 : tensor<3xf32>
  return
}

// -----

func.func @almost_equal_parts() {
  %x = stablehlo.constant dense<(1.0, 2.0)> : tensor<complex<f64>>
  %sum = stablehlo.add %x, %x : tensor<complex<f64>>
  check.expect_almost_eq_const %sum, dense<(2.00009, 3.99991)> : tensor<complex<f64>>
  return
}

// -----

// In f16, 2 is 0x4000, and neighbours differ by one in their bits. The last pair is on both sides of zero.
func.func @steps_apart() {
  %x = stablehlo.constant dense<[1.0, 1.0, 0x0001]> : tensor<3xf16>
  %want = stablehlo.constant dense<[0x3FFD, 0x4003, 0x8001]> : tensor<3xf16>
  %sum = stablehlo.add %x, %x : tensor<3xf16>
  check.expect_close %sum, %want, max_ulp_difference = 3, min_ulp_difference = 3 : tensor<3xf16>, tensor<3xf16>
  return
}

// -----

func.func @custom_call() {
  %x = stablehlo.constant dense<[1, 2]> : tensor<2xui8>
  %want = stablehlo.constant dense<[2, 4]> : tensor<2xui8>
  %sum = stablehlo.add %x, %x : tensor<2xui8>
  stablehlo.custom_call @check.expect_eq(%sum, %want) {has_side_effect = true} : (tensor<2xui8>, tensor<2xui8>) -> ()
  return
}

// -----

func.func @probed() {
  %one = stablehlo.constant dense<1> : tensor<i64>
  %two = stablehlo.constant dense<2> : tensor<i64>
  %first = interpreter.probe %one, probe_id = "../count" : tensor<i64>
  %sum = stablehlo.add %first, %first : tensor<i64>
  %second = interpreter.probe %sum, probe_id = "../count" : tensor<i64>
  interpreter.print %second : tensor<i64>
  check.expect_serialized_eq %one, probe_id = "../count" : tensor<i64>
  check.expect_serialized_eq %two, probe_id = "../count", iter = 1 : tensor<i64>
  return
}
