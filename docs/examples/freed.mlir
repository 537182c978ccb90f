func.func @main(%x: memref<2xi32>) {
  %copy = memref.alloc() : memref<2xi32>
  memref.dealloc %copy : memref<2xi32>
  memref.copy %x, %copy : memref<2xi32> to memref<2xi32>
  return
}
