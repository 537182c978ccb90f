// Inputs go in argument order, as literals or .npy files.
// RUN: assay run %s --input 'dense<[-7, 7]> : tensor<2xi32>' --input 'dense<2> : tensor<i32>' | FileCheck %s
// CHECK: dense<[-4, 3]> : tensor<2xi32>

// RUN: assay run %s --input 'dense<[-7, 7]> : tensor<2xi32>' --input 'dense<2> : tensor<i32>' --output-dir %t
// RUN: assay run %s --input %t/output_0.npy --input 'dense<-3> : tensor<i32>' | FileCheck %s --check-prefix=AGAIN
// AGAIN: dense<[1, -1]> : tensor<2xi32>

// Without any they are generated, and the output says so.
// RUN: assay run %s --entry same --seed 5 2>&1 | FileCheck %s --check-prefix=SEEDED
// SEEDED: generated from seed 5
// SEEDED-NEXT: input 0: [[VALUE:dense<.*> : tensor<3xf32>]]
// SEEDED-NEXT: [[VALUE]]

func.func @main(%x: tensor<?xi32>, %y: tensor<i32>) -> tensor<?xi32> {
  %0 = "tf.FloorDiv"(%x, %y) : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

func.func @same(%x: tensor<3xf32>) -> tensor<3xf32> {
  return %x : tensor<3xf32>
}
