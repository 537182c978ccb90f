cmake_minimum_required(VERSION 3.25)

find_program(CCACHE ccache)
if(CCACHE)
  # With paths relative to the checkout, every checkout shares the cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR} CCACHE_DEPEND=1
                                  CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

if(NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER clang++-22 CACHE STRING "The C++ compiler")
  set(CMAKE_C_COMPILER clang-22 CACHE STRING "The C compiler")
endif()

project(assay VERSION 0.1.0 LANGUAGES C CXX)  # LLVM's package needs C

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Results must not depend on the CPU, so nothing is fused. Tensor arithmetic wraps, so signed overflow is defined.
add_compile_options(-O1 -ffp-contract=off -fno-math-errno -fwrapv
                    -fPIC -fvisibility=hidden -fvisibility-inlines-hidden -ffunction-sections -fdata-sections
                    -Wall -Wextra -Wno-missing-field-initializers -Wno-missing-designated-field-initializers
                    -Wno-deprecated-declarations)  # which libstdc++ 12 trips in its own stable_sort
add_link_options(-fuse-ld=lld -Wl,--gc-sections)

include(scripts/cmake/dependencies.cmake)
option(BUILD_TESTING "Offer the tests, which need GoogleTest" ON)
enable_testing()

function(assay_tests name folder)
  if(NOT BUILD_TESTING)
    return()
  endif()
  find_package(GTest REQUIRED)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/tests/*.cpp)
  add_executable(${name}_tests EXCLUDE_FROM_ALL ${tests})
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gtest_main)
  add_dependencies(tests ${name}_tests)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

function(assay_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/${name}/(tests/[^/]*|api/.*|python/.*|.*/main\\.cpp)$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
  assay_tests(${name} ${name} ${name} shared_libraries)
endfunction()

add_custom_target(tests)
assay_library(interpreter mlir llvm_support Eigen3::Eigen nlohmann_json::nlohmann_json system_headers)
assay_library(checkers interpreter llvm_filecheck)
assay_library(reports checkers nlohmann_json::nlohmann_json)
assay_library(harness reports CLI11::CLI11)

# The loops are optimised in full. Op definitions index by what programs say, so there an index out of range stops.
file(GLOB loops CONFIGURE_DEPENDS interpreter/value/*.cpp interpreter/math/*.cpp interpreter/exec/*.cpp)
# These definitions hold the loops of their elementwise ops, which vectorise only at -O2.
foreach(family elementwise hlo/arithmetic hlo/comparison hlo/reducer hlo/transcendental memref/access
               tf/data/dataset tf/data/kernel tf/elementwise/activations tf/elementwise/arithmetic tf/elementwise/comparison tf/elementwise/elementwise
               tf/elementwise/special tf/elementwise/transcendental tf/nn/fusion tfl/activation tfl/arithmetic tfl/clamp)
  list(APPEND loops interpreter/ops/${family}.cpp)
endforeach()
foreach(file diff/jitter diff/layers/arithmetic diff/layers/estimate diff/layers/figures diff/layers/judge diff/layers/ledger diff/layers/reference diff/layers/room
             inputs/sides)
  list(APPEND loops harness/${file}.cpp)
endforeach()
list(APPEND loops reports/json.cpp)  # each case of a corpus goes through it three times
set_source_files_properties(${loops} PROPERTIES COMPILE_OPTIONS -O2)
file(GLOB_RECURSE definitions CONFIGURE_DEPENDS interpreter/ops/*.cpp)
set_source_files_properties(${definitions} PROPERTIES COMPILE_DEFINITIONS _GLIBCXX_ASSERTIONS)

# The library for hosts, and its tests, which see only what a host does.
file(GLOB api CONFIGURE_DEPENDS harness/api/*.cpp)
set(exports ${PROJECT_SOURCE_DIR}/harness/api/exports.map)
add_library(api OBJECT ${api})
target_link_libraries(api PUBLIC harness)
add_library(libassay SHARED)
set_target_properties(libassay PROPERTIES OUTPUT_NAME assay EXPORT_NAME assay SOVERSION 1 LINK_DEPENDS ${exports})
target_compile_features(libassay INTERFACE cxx_std_17)
target_include_directories(libassay INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/harness/api>)
target_link_libraries(libassay PRIVATE api shared_libraries)
# Threads keep objects of the library, so it is never unloaded.
target_link_options(libassay PRIVATE -Wl,--version-script=${exports} -Wl,-z,defs -Wl,-z,nodelete)
assay_tests(api harness/api libassay)
# The example is a project of its own. This target gives its flags to clang-tidy and editors.
add_library(example OBJECT EXCLUDE_FROM_ALL docs/examples/embedding/softmax_test.cpp)
target_link_libraries(example PRIVATE libassay)

target_compile_definitions(harness PUBLIC ASSAY_VERSION="${PROJECT_VERSION}")
add_executable(assay harness/cli/main.cpp)
target_link_libraries(assay PRIVATE harness program_libraries)
add_executable(assay-solver harness/diff/proof/solver/main.cpp)
target_link_libraries(assay-solver PRIVATE PkgConfig::Z3)
add_dependencies(assay-solver precompiled)
add_dependencies(assay assay-solver)
add_dependencies(tests assay)
add_test(NAME op_table COMMAND ${PROJECT_SOURCE_DIR}/scripts/op-table --check $<TARGET_FILE:assay>)
add_test(NAME corpus_origins COMMAND ${PROJECT_SOURCE_DIR}/scripts/corpus_origins.py --check)
add_test(NAME links COMMAND ${PROJECT_SOURCE_DIR}/scripts/check_links.py)

include(scripts/cmake/layers.cmake)
include(scripts/cmake/python.cmake)
include(scripts/cmake/install.cmake)
include(scripts/cmake/sanitizers.cmake)
include(scripts/cmake/precompile.cmake)
include(interpreter/read/schemas.cmake)
