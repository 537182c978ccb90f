// The passes of mlir-opt that are named make these wrong; docs/reference/engine-bugs.md says how.

// Pass: --canonicalize
func.func @index_through_byte(
    %x: index {assay.input = dense<128> : tensor<i64>})
    -> (index {assay.expect = dense<-128> : tensor<i64>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0 = arith.index_cast %x : index to i8
  %1 = arith.index_cast %0 : i8 to index
  return %1 : index
}

// -----

// Pass: --arith-int-range-narrowing=int-bitwidths-supported=8,16
func.func @narrowed_signed_comparison(
    %x: i16 {assay.input = dense<0> : tensor<i16>})
    -> (i1 {assay.expect = dense<false> : tensor<i1>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %limit = arith.constant 65533 : i64
  %0 = arith.extui %x : i16 to i64
  %1 = arith.cmpi sgt, %0, %limit : i64
  return %1 : i1
}

// -----

// Pass: --arith-int-range-narrowing=int-bitwidths-supported=32
func.func @narrowed_shift(
    %x: i16 {assay.input = dense<1000> : tensor<i16>},
    %by: i64 {assay.input = dense<36> : tensor<i64>})
    -> (i64 {assay.expect = dense<0> : tensor<i64>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %mask = arith.constant 63 : i64
  %0 = arith.extui %x : i16 to i64
  %1 = arith.andi %by, %mask : i64
  %2 = arith.shrui %0, %1 : i64
  return %2 : i64
}

// -----

// Pass: --arith-expand
func.func @maximum_of_zeros(
    %x: f32 {assay.input = dense<0.0> : tensor<f32>},
    %y: f32 {assay.input = dense<-0.0> : tensor<f32>})
    -> (f32 {assay.expect = dense<0.0> : tensor<f32>})
    attributes {assay.recorded_with = "mlir 22.1.8", assay.signed_zeros} {
  %0 = arith.maximumf %x, %y : f32
  return %0 : f32
}

// -----

// Pass: --math-expand-ops
func.func @ceiling_to_zero(
    %x: f32 {assay.input = dense<-0.25> : tensor<f32>})
    -> (f32 {assay.expect = dense<-0.0> : tensor<f32>})
    attributes {assay.recorded_with = "mlir 22.1.8", assay.signed_zeros} {
  %0 = math.ceil %x : f32
  return %0 : f32
}

// -----

// Pass: --math-expand-ops
func.func @power_of_negative(
    %x: f64 {assay.input = dense<-3.0> : tensor<f64>},
    %y: f64 {assay.input = dense<3.0> : tensor<f64>})
    -> (f64 {assay.expect = dense<-27.0> : tensor<f64>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0 = math.powf %x, %y : f64
  return %0 : f64
}

// -----

// Pass: --test-math-algebraic-simplification
func.func @root_of_minus_infinity(
    %x: f32 {assay.input = dense<0xFF800000> : tensor<f32>})
    -> (f32 {assay.expect = dense<0x7F800000> : tensor<f32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %half = arith.constant 0.5 : f32
  %0 = math.powf %x, %half : f32
  return %0 : f32
}

// -----

// Pass: --scf-for-loop-peeling=peel-front=true
func.func @first_trip_of_none(
    %from: index {assay.input = dense<7> : tensor<i64>},
    %to: index {assay.input = dense<7> : tensor<i64>},
    %step: index {assay.input = dense<2> : tensor<i64>})
    -> (index {assay.expect = dense<0> : tensor<i64>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %zero = arith.constant 0 : index
  %0 = scf.for %i = %from to %to step %step iter_args(%last = %zero) -> index {
    %next = arith.addi %last, %i : index
    scf.yield %next : index
  }
  return %0 : index
}

// -----

// Pass: --scf-for-loop-peeling
func.func @last_trip_of_none(
    %from: index {assay.input = dense<5> : tensor<i64>},
    %to: index {assay.input = dense<3> : tensor<i64>},
    %step: index {assay.input = dense<3> : tensor<i64>})
    -> (index {assay.expect = dense<0> : tensor<i64>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %zero = arith.constant 0 : index
  %0 = scf.for %i = %from to %to step %step iter_args(%last = %zero) -> index {
    %next = arith.addi %last, %i : index
    scf.yield %next : index
  }
  return %0 : index
}

// -----

// Pass: --test-loop-unrolling=unroll-factor=2
func.func @unrolled_backward_range(
    %from: index {assay.input = dense<300> : tensor<i64>},
    %to: index {assay.input = dense<0> : tensor<i64>},
    %step: index {assay.input = dense<4> : tensor<i64>})
    -> (index {assay.expect = dense<0> : tensor<i64>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %zero = arith.constant 0 : index
  %0 = scf.for %i = %from to %to step %step iter_args(%last = %zero) -> index {
    %next = arith.addi %last, %i : index
    scf.yield %next : index
  }
  return %0 : index
}

// -----

// Pass: --scf-for-loop-range-folding
func.func @range_times_negative(
    %by: index {assay.input = dense<-3> : tensor<i64>})
    -> (index {assay.expect = dense<-9> : tensor<i64>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %0 = scf.for %i = %zero to %three step %one iter_args(%sum = %zero) -> index {
    %term = arith.muli %i, %by : index
    %next = arith.addi %sum, %term : index
    scf.yield %next : index
  }
  return %0 : index
}

// -----

// Pass: --test-scf-uplift-while-to-for
func.func @counter_after_while(
    %from: index {assay.input = dense<0> : tensor<i64>},
    %to: index {assay.input = dense<3> : tensor<i64>},
    %step: index {assay.input = dense<1> : tensor<i64>})
    -> (index {assay.expect = dense<3> : tensor<i64>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0 = scf.while (%i = %from) : (index) -> index {
    %more = arith.cmpi slt, %i, %to : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %step : index
    scf.yield %next : index
  }
  return %0 : index
}

// -----

// Pass: --int-range-optimizations
func.func @range_of_reduction(
    %n: index {assay.input = dense<1> : tensor<i64>})
    -> (i64 {assay.expect = dense<1> : tensor<i64>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %start = arith.constant 0 : i64
  %term = arith.constant 1 : i64
  %0 = scf.for %i = %zero to %n step %one iter_args(%last = %start) -> i64 {
    %sum = scf.parallel (%j) = (%zero) to (%one) step (%one) init (%start) -> i64 {
      scf.reduce(%term : i64) {
      ^bb0(%a: i64, %b: i64):
        %c = arith.addi %a, %b : i64
        scf.reduce.return %c : i64
      }
    }
    scf.yield %sum : i64
  }
  return %0 : i64
}

// -----

// Pass: --scf-parallel-loop-tiling='parallel-loop-tile-sizes=3,2 no-min-max-bounds=true'
func.func @tile_with_step(
    %m: memref<4xi32> {assay.input = dense<0> : tensor<4xi32>},
    %from: index {assay.input = dense<0> : tensor<i64>},
    %to: index {assay.input = dense<3> : tensor<i64>},
    %step: index {assay.input = dense<2> : tensor<i64>})
    -> (memref<4xi32> {assay.expect = dense<[1, 0, 1, 0]> : tensor<4xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %one = arith.constant 1 : i32
  scf.parallel (%i) = (%from) to (%to) step (%step) {
    memref.store %one, %m[%i] : memref<4xi32>
  }
  return %m : memref<4xi32>
}

// -----

// Pass: --affine-super-vectorize=virtual-vector-size=2
func.func @vector_past_loop(
    %m: memref<4xi32> {assay.input = dense<0> : tensor<4xi32>})
    -> (memref<4xi32> {assay.expect = dense<[1, 0, 0, 0]> : tensor<4xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 1 {
    affine.store %one, %m[%i] : memref<4xi32>
  }
  return %m : memref<4xi32>
}

// -----

// Pass: --affine-super-vectorize=virtual-vector-size=2
func.func @vector_of_reversed(
    %from: memref<4xi32> {assay.input = dense<[1, 2, 3, 4]> : tensor<4xi32>},
    %m: memref<4xi32> {assay.input = dense<0> : tensor<4xi32>})
    -> (memref<4xi32> {assay.expect = dense<[3, 2, 0, 0]> : tensor<4xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  affine.for %i = 0 to 2 {
    %0 = affine.load %from[2 - %i] : memref<4xi32>
    affine.store %0, %m[%i] : memref<4xi32>
  }
  return %m : memref<4xi32>
}

// -----

// Pass: --affine-data-copy-generate='generate-dma=false fast-mem-space=0'
func.func @copied_back_unwritten(
    %m: memref<4xi32> {assay.input = dense<77> : tensor<4xi32>})
    -> (memref<4xi32> {assay.expect = dense<[1, 77, 1, 77]> : tensor<4xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 2 {
    affine.store %one, %m[%i * 2] : memref<4xi32>
  }
  return %m : memref<4xi32>
}

// -----

// Pass: | --pass-pipeline='builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))'
func.func @remainder_of_no_trips(
    %m: memref<4xi32> {assay.input = dense<0> : tensor<4xi32>},
    %to: index {assay.input = dense<1> : tensor<i64>})
    -> (memref<4xi32> {assay.expect = dense<0> : tensor<4xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %one = arith.constant 1 : i32
  affine.for %i = 4 to %to {
    affine.store %one, %m[%i] : memref<4xi32>
  }
  return %m : memref<4xi32>
}

// -----

// Pass: | --pass-pipeline='builtin.module(func.func(affine-loop-unroll{unroll-factor=-1}))'
func.func @shifted_state(
    %x: i32 {assay.input = dense<5> : tensor<i32>},
    %y: i32 {assay.input = dense<6> : tensor<i32>})
    -> (i32 {assay.expect = dense<1> : tensor<i32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0:2 = affine.for %i = 0 to 2 iter_args(%a = %x, %b = %y) -> (i32, i32) {
    %one = arith.constant 1 : i32
    affine.yield %b, %one : i32, i32
  }
  return %0#0 : i32
}

// -----

// Pass: --affine-loop-fusion=maximal=true
func.func @fused_overwrite(
    %m: memref<4x2xindex> {assay.input = dense<9> : tensor<4x2xi64>})
    -> (memref<4x2xindex> {assay.expect = dense<[[0, 0], [1, 1], [0, 2], [0, 3]]> : tensor<4x2xi64>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 2 {
      affine.store %i, %m[%i, %j] : memref<4x2xindex>
    }
  }
  affine.for %i = 0 to 2 {
    %0 = affine.load %m[0, 1] : memref<4x2xindex>
    affine.store %0, %m[%i + 2, 0] : memref<4x2xindex>
  }
  return %m : memref<4x2xindex>
}

// -----

// Pass: --affine-loop-tile=tile-size=2
func.func @tiled_against_dependence(
    %m: memref<3x3xi32> {assay.input = dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : tensor<3x3xi32>},
    %n: index {assay.input = dense<1> : tensor<i64>})
    -> (memref<3x3xi32> {assay.expect = dense<[[1, 2, 3], [2, 3, 1], [3, 1, 2]]> : tensor<3x3xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  affine.for %i = 1 to 3 {
    affine.for %j = 0 to 3 {
      %0 = affine.load %m[%i - 1, (%j + symbol(%n) * symbol(%n)) mod 3] : memref<3x3xi32>
      affine.store %0, %m[%i, %j] : memref<3x3xi32>
    }
  }
  return %m : memref<3x3xi32>
}

// -----

// Pass: --affine-scalrep
func.func @store_read_in_else(
    %m: memref<4xi32> {assay.input = dense<0> : tensor<4xi32>})
    -> (memref<4xi32> {assay.expect = dense<[1, 0, 0, 0]> : tensor<4xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 1 {
    affine.if affine_set<(d0) : (-d0 - 1 >= 0)>(%i) {
    } else {
      affine.store %one, %m[%i] : memref<4xi32>
      %0 = affine.load %m[%i] : memref<4xi32>
      affine.store %0, %m[%i] : memref<4xi32>
    }
  }
  return %m : memref<4xi32>
}

// -----

// Pass: --linalg-specialize-generic-ops
func.func @named_without_transpose(
    %a: tensor<2x2xi32> {assay.input = dense<[[1, 0], [0, 1]]> : tensor<2x2xi32>},
    %b: tensor<2x2xi32> {assay.input = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>},
    %c: tensor<2x2xi32> {assay.input = dense<0> : tensor<2x2xi32>})
    -> (tensor<2x2xi32> {assay.expect = dense<[[1, 3], [2, 4]]> : tensor<2x2xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<2x2xi32>, tensor<2x2xi32>) outs(%c : tensor<2x2xi32>) {
  ^bb0(%x: i32, %y: i32, %sum: i32):
    %product = arith.muli %x, %y : i32
    %next = arith.addi %sum, %product : i32
    linalg.yield %next : i32
  } -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}

// -----

// Pass: --linalg-specialize-generic-ops
func.func @named_as_signed(
    %a: tensor<2x2xi8> {assay.input = dense<-1> : tensor<2x2xi8>},
    %b: tensor<2x2xi8> {assay.input = dense<1> : tensor<2x2xi8>},
    %c: tensor<2x2xi32> {assay.input = dense<0> : tensor<2x2xi32>})
    -> (tensor<2x2xi32> {assay.expect = dense<510> : tensor<2x2xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<2x2xi8>, tensor<2x2xi8>) outs(%c : tensor<2x2xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %u = arith.extui %x : i8 to i32
    %v = arith.extui %y : i8 to i32
    %product = arith.muli %u, %v : i32
    %next = arith.addi %sum, %product : i32
    linalg.yield %next : i32
  } -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}

// -----

// Pass: --linalg-specialize-generic-ops
func.func @named_without_absolute(
    %a: tensor<2x2xf32> {assay.input = dense<-3.0> : tensor<2x2xf32>},
    %b: tensor<2x2xf32> {assay.input = dense<1.0> : tensor<2x2xf32>},
    %c: tensor<2x2xf32> {assay.input = dense<0.0> : tensor<2x2xf32>})
    -> (tensor<2x2xf32> {assay.expect = dense<6.0> : tensor<2x2xf32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%c : tensor<2x2xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %size = math.absf %x : f32
    %product = arith.mulf %size, %y : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// -----

// Pass: --transform-preload-library=transform-library-paths=corpus/upstream/engine_bugs/vectorize.transform --transform-interpreter
func.func @strided_insertion(
    %x: tensor<2xi32> {assay.input = dense<[1, 2]> : tensor<2xi32>},
    %y: tensor<4xi32> {assay.input = dense<0> : tensor<4xi32>})
    -> (tensor<4xi32> {assay.expect = dense<[1, 0, 2, 0]> : tensor<4xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0 = tensor.insert_slice %x into %y[0] [2] [2] : tensor<2xi32> into tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// Pass: --test-vector-unrolling-patterns
func.func @unrolled_accumulator(
    %x: vector<4xi32> {assay.input = dense<1> : tensor<4xi32>},
    %sum: i32 {assay.input = dense<10> : tensor<i32>})
    -> (i32 {assay.expect = dense<14> : tensor<i32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0 = vector.reduction <add>, %x, %sum : vector<4xi32> into i32
  return %0 : i32
}

// -----

// Pass: --test-vector-to-vector-lowering
func.func @unit_axis_out_of_bounds(
    %m: memref<2x2xi32> {assay.input = dense<1> : tensor<2x2xi32>},
    %row: index {assay.input = dense<1> : tensor<i64>})
    -> (vector<1x2xi32> {assay.expect = dense<7> : tensor<1x2xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %zero = arith.constant 0 : index
  %padding = arith.constant 7 : i32
  %first = memref.subview %m[0, 0] [1, 2] [1, 1] : memref<2x2xi32> to memref<1x2xi32, strided<[2, 1]>>
  %0 = vector.transfer_read %first[%row, %zero], %padding : memref<1x2xi32, strided<[2, 1]>>, vector<1x2xi32>
  return %0 : vector<1x2xi32>
}

// -----

// Pass: --convert-arith-to-apfloat
func.func @conversion_in_software(
    %x: f32 {assay.input = dense<1.5> : tensor<f32>})
    -> (i32 {assay.expect = dense<1> : tensor<i32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0 = arith.fptosi %x : f32 to i32
  return %0 : i32
}

// -----

// Pass: --convert-arith-to-apfloat
func.func @remainder_in_software(
    %x: f32 {assay.input = dense<1.5> : tensor<f32>},
    %y: f32 {assay.input = dense<2.0> : tensor<f32>})
    -> (f32 {assay.expect = dense<1.5> : tensor<f32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %0 = arith.remf %x, %y : f32
  return %0 : f32
}

// -----

// Pass: --test-scalar-vector-transfer-lowering
func.func @scalar_out_of_bounds(
    %m: memref<2x2xi32> {assay.input = dense<0> : tensor<2x2xi32>},
    %x: vector<1xi32> {assay.input = dense<1> : tensor<1xi32>},
    %column: index {assay.input = dense<2> : tensor<i64>})
    -> (memref<2x2xi32> {assay.expect = dense<0> : tensor<2x2xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %zero = arith.constant 0 : index
  vector.transfer_write %x, %m[%zero, %column] : vector<1xi32>, memref<2x2xi32>
  return %m : memref<2x2xi32>
}

// -----

// Pass: --canonicalize
func.func @masked_copy(
    %x: tensor<3xi32> {assay.input = dense<1> : tensor<3xi32>},
    %y: tensor<3xi32> {assay.input = dense<2> : tensor<3xi32>},
    %mask: vector<3xi1> {assay.input = dense<[true, false, false]> : tensor<3xi1>})
    -> (tensor<3xi32> {assay.expect = dense<[1, 2, 2]> : tensor<3xi32>})
    attributes {assay.recorded_with = "mlir 22.1.8"} {
  %zero = arith.constant 0 : index
  %padding = arith.constant 7 : i32
  %0 = vector.transfer_read %x[%zero], %padding {in_bounds = [true]} : tensor<3xi32>, vector<3xi32>
  %1 = vector.transfer_write %0, %y[%zero], %mask {in_bounds = [true]} : vector<3xi32>, tensor<3xi32>
  return %1 : tensor<3xi32>
}
