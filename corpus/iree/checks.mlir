// Tests in the style of IREE's. Each expected value follows from the op's definition.

func.func @equal() {
  %x = util.unfoldable_constant dense<[1.5, -0.0]> : tensor<2xf32>
  %y = util.optimization_barrier %x : tensor<2xf32>
  check.expect_eq(%x, %y) : tensor<2xf32>
  check.expect_eq_const(%y, dense<[1.5, -0.0]> : tensor<2xf32>) : tensor<2xf32>
  return
}

func.func @near() {
  %x = flow.tensor.constant dense<[1.0, 1000.0]> : tensor<2xf32>
  %y = util.unfoldable_constant dense<[1.05, 1009.0]> : tensor<2xf32>
  check.expect_almost_eq_const(%x, dense<[1.00005, 1000.0]> : tensor<2xf32>) : tensor<2xf32>
  check.expect_almost_eq(%x, %y, atol 0.1, rtol 0.01) : tensor<2xf32>
  check.expect_almost_eq_const(%x, dense<[1.0, 1009.0]> : tensor<2xf32>, rtol 0.01) : tensor<2xf32>
  return
}

func.func @truths() {
  %all = util.unfoldable_constant dense<[1, -2]> : tensor<2xi32>
  %zero = util.unfoldable_constant 0 : i32
  %true = util.unfoldable_constant true
  check.expect_all_true(%all) : tensor<2xi32>
  scf.if %true {
    check.expect_false(%zero) : i32
  } else {
    check.expect_true(%zero) : i32
  }
  check.expect_true(%true) : i1
  return
}

// -----

func.func @dynamic_shapes() {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %x = flow.tensor.dynamic_constant dense<[7, 7]> : tensor<2xi8> -> tensor<?xi8>
  %tied = flow.tensor.tie_shape %x : tensor<?xi8>{%two}
  %copy = flow.tensor.clone %tied : tensor<?xi8>{%two}
  %row = flow.tensor.reshape %copy : tensor<?xi8>{%two} -> tensor<?x2xi8>{%one}
  %seven = arith.constant 7 : i8
  %splat = flow.tensor.splat %seven : tensor<?x2xi8>{%one}
  check.expect_eq(%row, %splat) : tensor<?x2xi8>
  %empty = flow.tensor.empty : tensor<?xi8>{%two}
  %filled = flow.dispatch.region[%two] -> (tensor<?xi8>{%two}) {
    %0 = tensor.insert_slice %x into %empty[0] [%two] [1] : tensor<?xi8> into tensor<?xi8>
    flow.return %0 : tensor<?xi8>
  }
  check.expect_eq(%filled, %x) : tensor<?xi8>
  return
}

func.func @packed_bits() {
  %bytes = util.unfoldable_constant dense<[0x21, 0xF3]> : tensor<2xi8>
  %nibbles = flow.tensor.bitcast %bytes : tensor<2xi8> -> tensor<4xi4>
  check.expect_eq_const(%nibbles, dense<[1, 2, 3, -1]> : tensor<4xi4>) : tensor<4xi4>
  %word = flow.tensor.bitcast %nibbles : tensor<4xi4> -> tensor<1xi16>
  check.expect_eq_const(%word, dense<0xF321> : tensor<1xi16>) : tensor<1xi16>
  return
}

// -----

util.global private mutable @counter = dense<2> : tensor<i32>
util.global private @pattern {inlining_policy = #util.inline.never} = #util.byte_pattern<1> : tensor<2xi16>
util.global private @late : i32
util.initializer {
  %five = arith.constant 5 : i32
  util.global.store %five, @late : i32
  util.return
}

util.func private @double() {
  %pointer = util.global.address @counter : !util.ptr<tensor<i32>>
  %0 = util.global.load.indirect %pointer : !util.ptr<tensor<i32>> -> tensor<i32>
  %1 = arith.addi %0, %0 : tensor<i32>
  util.global.store.indirect %1, %pointer : tensor<i32> -> !util.ptr<tensor<i32>>
  util.return
}

util.func public @globals() {
  util.call @double() : () -> ()
  %counter = util.global.load @counter : tensor<i32>
  check.expect_eq_const(%counter, dense<4> : tensor<i32>) : tensor<i32>
  %pattern = util.global.load immutable @pattern : tensor<2xi16>
  check.expect_eq_const(%pattern, dense<257> : tensor<2xi16>) : tensor<2xi16>
  %late = util.global.load @late : i32
  %held = tensor.from_elements %late : tensor<i32>
  check.expect_eq_const(%held, dense<5> : tensor<i32>) : tensor<i32>
  util.return
}

// -----

ml_program.global private mutable @state(dense<1> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private @step(dense<[2, 3]> : tensor<2xi32>) : tensor<2xi32>

func.func @program_globals() {
  %0 = ml_program.global_load @state : tensor<2xi32>
  %1 = ml_program.global_load_const @step : tensor<2xi32>
  %2 = arith.addi %0, %1 : tensor<2xi32>
  ml_program.global_store @state = %2 : tensor<2xi32>
  %3 = ml_program.global_load @state : tensor<2xi32>
  check.expect_eq_const(%3, dense<[3, 4]> : tensor<2xi32>) : tensor<2xi32>
  return
}

// -----

func.func @arg_compare() {
  %x = util.unfoldable_constant dense<[[1, 9, 9], [-5, -6, -7]]> : tensor<2x3xi32>
  %least = arith.constant dense<-100> : tensor<2xi32>
  %none = arith.constant dense<0> : tensor<2xi64>
  %base = arith.constant 10 : index
  %best:2 = iree_linalg_ext.arg_compare dimension(1) ins(%x : tensor<2x3xi32>)
      outs(%least, %none : tensor<2xi32>, tensor<2xi64>) index_base(%base : index) {
  ^bb0(%a: i32, %b: i32):
    %0 = arith.cmpi sgt, %a, %b : i32
    iree_linalg_ext.yield %0 : i1
  } -> tensor<2xi32>, tensor<2xi64>
  check.expect_eq_const(%best#0, dense<[9, -5]> : tensor<2xi32>) : tensor<2xi32>
  check.expect_eq_const(%best#1, dense<[11, 10]> : tensor<2xi64>) : tensor<2xi64>
  return
}

func.func @sort() {
  %keys = util.unfoldable_constant dense<[3, 1, 2, 0]> : tensor<4xi32>
  %values = util.unfoldable_constant dense<[0.5, 1.5, 2.5, 3.5]> : tensor<4xf32>
  %sorted:2 = iree_linalg_ext.sort dimension(0) outs(%keys, %values : tensor<4xi32>, tensor<4xf32>) {
  ^bb0(%a: i32, %b: i32, %c: f32, %d: f32):
    %0 = arith.cmpi sle, %a, %b : i32
    iree_linalg_ext.yield %0 : i1
  } -> tensor<4xi32>, tensor<4xf32>
  check.expect_eq_const(%sorted#1, dense<[3.5, 1.5, 2.5, 0.5]> : tensor<4xf32>) : tensor<4xf32>
  return
}

func.func @scatter() {
  %x = util.unfoldable_constant dense<100> : tensor<3x2xi32>
  %updates = util.unfoldable_constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %indices = util.unfoldable_constant dense<[[2], [0], [2]]> : tensor<3x1xi32>
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false)
      ins(%updates, %indices : tensor<3x2xi32>, tensor<3x1xi32>) outs(%x : tensor<3x2xi32>) {
  ^bb0(%update: i32, %old: i32):
    %1 = arith.subi %old, %update : i32
    iree_linalg_ext.yield %1 : i32
  } -> tensor<3x2xi32>
  check.expect_eq_const(%0, dense<[[97, 96], [100, 100], [94, 92]]> : tensor<3x2xi32>) : tensor<3x2xi32>
  return
}

// -----

// The key's low half comes first, and the counter's high half.
func.func @state_in_halves() {
  %halves = util.unfoldable_constant dense<[5, 6, 7, 8]> : tensor<4xi32>
  %words = util.unfoldable_constant dense<[0x600000005, 0x700000008]> : tensor<2xui64>
  %next, %got = stablehlo.rng_bit_generator %halves, algorithm = THREE_FRY
      : (tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>)
  %same, %want = stablehlo.rng_bit_generator %words, algorithm = THREE_FRY
      : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xi32>)
  check.expect_eq(%got, %want) : tensor<4xi32>
  check.expect_eq_const(%next, dense<[5, 6, 10, 7]> : tensor<4xi32>) : tensor<4xi32>
  return
}
