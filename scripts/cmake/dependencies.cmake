# The libraries that assay is built on. Where they lie is the business of CMakePresets.json.
find_package(LLVM 22.1 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(ICU REQUIRED COMPONENTS uc data)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED re2)
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3)

# MLIR's own CMake targets pull in the shared libLLVM, which alone takes longer to load than a small program to run.
function(assay_import name)
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
  foreach(archive ${ARGN})
    if(NOT EXISTS ${LLVM_LIBRARY_DIR}/lib${archive}.a)
      message(FATAL_ERROR "${LLVM_LIBRARY_DIR} lacks lib${archive}.a: install MLIR 22 beside LLVM")
    endif()
    target_link_libraries(${name} INTERFACE ${LLVM_LIBRARY_DIR}/lib${archive}.a)
  endforeach()
endfunction()
assay_import(llvm_support LLVMSupport LLVMDemangle)
assay_import(llvm_filecheck LLVMFileCheck)
file(GLOB mlir_interfaces RELATIVE ${LLVM_LIBRARY_DIR} ${LLVM_LIBRARY_DIR}/libMLIR*Interface.a
     ${LLVM_LIBRARY_DIR}/libMLIR*Interfaces.a)
list(TRANSFORM mlir_interfaces REPLACE "^lib(.*)\\.a$" "\\1")
assay_import(mlir MLIRArithDialect MLIRControlFlowDialect MLIRFuncDialect MLIRMathDialect MLIRQuantDialect
             MLIRSCFDialect MLIRShapeDialect MLIRTensorDialect MLIRAffineDialect MLIRComplexDialect MLIRMemRefDialect
             MLIRUBDialect MLIRBufferizationDialect MLIRIndexDialect MLIRLinalgDialect MLIRTosaDialect MLIRVectorDialect
             MLIRShardDialect MLIRSparseTensorDialect MLIRQuantUtils MLIRMemRefUtils
             MLIRArithUtils MLIRDialectUtils MLIRDialect MLIRTransformUtils MLIRAnalysis MLIRPresburger MLIRInferIntRangeCommon
             ${mlir_interfaces} MLIRParser MLIRAsmParser MLIRBytecodeReader MLIRIR MLIRSupport)

# RE2, ICU and zlib are linked by each final target: Debian's archives of them are not position-independent.
add_library(system_headers INTERFACE)
target_include_directories(system_headers SYSTEM INTERFACE ${RE2_INCLUDE_DIRS} ${ICU_INCLUDE_DIRS} ${ZLIB_INCLUDE_DIRS})
add_library(shared_libraries INTERFACE)
target_link_libraries(shared_libraries INTERFACE ${RE2_LINK_LIBRARIES} ICU::uc ZLIB::ZLIB -pthread ${CMAKE_DL_LIBS})

option(ASSAY_STATIC "Link the program statically; the dynamic loader is a tenth of a small run" OFF)
add_library(program_libraries INTERFACE)
if(ASSAY_STATIC)
  target_link_libraries(program_libraries INTERFACE -static re2 icuuc icudata z)
  # A static program registers its frames at start, and the first exception then sorts them all, for 40 ms. Without
  # that the unwinder uses the linker's table. The start-up code calls neither function if its address is null.
  foreach(function __register_frame_info __deregister_frame_info)
    target_link_options(program_libraries INTERFACE -Wl,--wrap=${function},--defsym=__wrap_${function}=0)
  endforeach()
  set(layout ${CMAKE_CURRENT_LIST_DIR}/start-up.ld)
  target_link_options(program_libraries INTERFACE -Wl,-T,${layout})
  set_target_properties(program_libraries PROPERTIES INTERFACE_LINK_DEPENDS ${layout})
else()
  target_link_libraries(program_libraries INTERFACE shared_libraries)
endif()
