// printMemref and its kin, on tensors and on memrefs.
// The expected lines are what MLIR 22.1.8's compiled code prints. With --tool for both tools, they are held to it again.
// RUN: %if mlir-runner %{ mlir-opt %s --one-shot-bufferize=bufferize-function-boundaries --test-lower-to-llvm \
// RUN:   | mlir-runner -e main --entry-point-result=void --shared-libs=%mlir_runner_utils,%mlir_c_runner_utils %} \
// RUN:   %else %{ assay run %s %} | FileCheck %s --match-full-lines --strict-whitespace

func.func private @printMemrefF32(tensor<*xf32>)
func.func private @printMemrefF16(tensor<*xf16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI8(tensor<*xi8>) attributes {llvm.emit_c_interface}
func.func private @printMemrefInd(tensor<*xindex>)
func.func private @printMemrefC32(tensor<*xcomplex<f32>>)
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefShapeI32(memref<*xi32>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dI32(memref<?xi32, strided<[?], offset: ?>>) attributes {llvm.emit_c_interface}
func.func private @printMemrefVector4x4xf32(memref<1x1xvector<4x4xf32>>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefI32(memref<*xi32>, memref<*xi32>) -> i64 attributes {llvm.emit_c_interface}

memref.global "private" @matrix : memref<2x3xi32> = dense<[[1, -2, 3], [4, 5, 6]]>
memref.global "private" @other : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 7]]>

func.func @main() {
  %cube = arith.constant dense<[[[1.5, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]], [[0.1, 0.0, -0.0], [1.0e9, 2.0, 3.0], [4.0, 5.0, 6.0]]]> : tensor<2x3x3xf32>
  %cube_any = tensor.cast %cube : tensor<2x3x3xf32> to tensor<*xf32>
  call @printMemrefF32(%cube_any) : (tensor<*xf32>) -> ()
  %half = arith.constant dense<0.1> : tensor<f16>
  %half_any = tensor.cast %half : tensor<f16> to tensor<*xf16>
  call @printMemrefF16(%half_any) : (tensor<*xf16>) -> ()
  %letters = arith.constant dense<[65, 98]> : tensor<2xi8>
  %letters_any = tensor.cast %letters : tensor<2xi8> to tensor<*xi8>
  call @printMemrefI8(%letters_any) : (tensor<*xi8>) -> ()
  %index = arith.constant dense<[[-1]]> : tensor<1x1xindex>
  %index_any = tensor.cast %index : tensor<1x1xindex> to tensor<*xindex>
  call @printMemrefInd(%index_any) : (tensor<*xindex>) -> ()
  %complex = arith.constant dense<[(1.5, -2.0), (0.0, 1.0)]> : tensor<2xcomplex<f32>>
  %complex_any = tensor.cast %complex : tensor<2xcomplex<f32>> to tensor<*xcomplex<f32>>
  call @printMemrefC32(%complex_any) : (tensor<*xcomplex<f32>>) -> ()

  %matrix = memref.get_global @matrix : memref<2x3xi32>
  %column = memref.subview %matrix[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
  %unranked = memref.cast %column : memref<2xi32, strided<[3], offset: 1>> to memref<*xi32>
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
  call @printMemrefShapeI32(%unranked) : (memref<*xi32>) -> ()
  %ranked = memref.cast %column : memref<2xi32, strided<[3], offset: 1>> to memref<?xi32, strided<[?], offset: ?>>
  call @printMemref1dI32(%ranked) : (memref<?xi32, strided<[?], offset: ?>>) -> ()

  %zero = arith.constant 0 : index
  %tile = arith.constant dense<2.5> : vector<4x4xf32>
  %tiles = memref.alloc() {alignment = 64} : memref<1x1xvector<4x4xf32>>
  memref.store %tile, %tiles[%zero, %zero] : memref<1x1xvector<4x4xf32>>
  call @printMemrefVector4x4xf32(%tiles) : (memref<1x1xvector<4x4xf32>>) -> ()

  %other = memref.get_global @other : memref<2x3xi32>
  %first = memref.cast %matrix : memref<2x3xi32> to memref<*xi32>
  %second = memref.cast %other : memref<2x3xi32> to memref<*xi32>
  %differing = call @verifyMemRefI32(%first, %second) : (memref<*xi32>, memref<*xi32>) -> i64
  vector.print %differing : i64
  return
}

// CHECK:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 3 offset = 0 sizes = [2, 3, 3] strides = [9, 3, 1] data ={{ }}
// CHECK-NEXT{LITERAL}:[[[1.5,    2,    3], 
// CHECK-NEXT:  [4,    5,    6],{{ }}
// CHECK-NEXT:  [7,    8,    9]],{{ }}
// CHECK-NEXT{LITERAL}: [[0.1,    0,    -0], 
// CHECK-NEXT:  [1e+09,    2,    3],{{ }}
// CHECK-NEXT:  [4,    5,    6]]]
// CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 0 offset = 0 sizes = [] strides = [] data ={{ }}
// CHECK-NEXT:[0.0999756]
// CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [2] strides = [1] data ={{ }}
// CHECK-NEXT:[A,  b]
// CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 2 offset = 0 sizes = [1, 1] strides = [1, 1] data ={{ }}
// CHECK-NEXT{LITERAL}:[[18446744073709551615]]
// CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [2] strides = [1] data ={{ }}
// CHECK-NEXT:[(1.5,-2),  (0,1)]
// CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 1 sizes = [2] strides = [3] data ={{ }}
// CHECK-NEXT:[-2,  5]
// CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 1 sizes = [2] strides = [3]
// CHECK-NEXT:Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 1 sizes = [2] strides = [3] data ={{ }}
// CHECK-NEXT:[-2,  5]
// CHECK-NEXT:Memref base@ = {{0x[0-9a-f]+}} rank = 2 offset = 0 sizes = [1, 1] strides = [1, 1] data ={{ }}
// CHECK-NEXT{LITERAL}:[[((2.5, 2.5, 2.5, 2.5),   (2.5, 2.5, 2.5, 2.5),   (2.5, 2.5, 2.5, 2.5),  (2.5, 2.5, 2.5, 2.5))]]
// CHECK-NEXT:2
