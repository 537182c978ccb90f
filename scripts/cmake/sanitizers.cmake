# The build that scripts/sanitize and scripts/fuzz-parsers use. It amends the targets, so it is included after them all.
option(ASSAY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer, and the libFuzzer programs" OFF)
if(NOT ASSAY_SANITIZE)
  return()
endif()

file(GLOB fuzz_targets CONFIGURE_DEPENDS harness/tests/*_targets.cpp)
add_executable(fuzz_parsers EXCLUDE_FROM_ALL ${fuzz_targets})
target_link_libraries(fuzz_parsers PRIVATE harness shared_libraries -fsanitize=fuzzer)

# The readers' targets need only the first layers, which take a fraction of the whole build's time.
file(GLOB_RECURSE readers CONFIGURE_DEPENDS interpreter/value/*.cpp interpreter/ir/*.cpp interpreter/read/*.cpp
     interpreter/math/axes.cpp interpreter/math/copy.cpp interpreter/math/movement.cpp)
add_library(readers STATIC EXCLUDE_FROM_ALL ${readers})
target_include_directories(readers PUBLIC ${PROJECT_SOURCE_DIR})
get_target_property(libraries interpreter LINK_LIBRARIES)
target_link_libraries(readers PUBLIC ${libraries})
add_dependencies(readers precompiled)
add_executable(fuzz_readers EXCLUDE_FROM_ALL harness/tests/parser_targets.cpp harness/tests/reader_targets.cpp)
target_compile_definitions(fuzz_readers PRIVATE ASSAY_READERS_ONLY)
target_link_libraries(fuzz_readers PRIVATE readers shared_libraries -fsanitize=fuzzer)

# The sanitizer's own operator new aborts where the library's throws, and running out of memory is a clean error here.
string(APPEND CMAKE_CXX_FLAGS " -fsanitize=address,undefined -fno-sanitize-recover=all -gline-tables-only")
string(APPEND CMAKE_EXE_LINKER_FLAGS " -fno-sanitize-link-c++-runtime")

# Poisoning is off because LLVM's allocators would do it in their headers, and not undo it in their libraries.
set(defaults ${PROJECT_BINARY_DIR}/sanitizer_defaults.cpp)
file(CONFIGURE OUTPUT ${defaults} CONTENT [[
extern "C" const char* __asan_default_options() {
  return "abort_on_error=1:handle_abort=1:allocator_may_return_null=1:allow_user_poisoning=0";
}
extern "C" const char* __ubsan_default_options() { return "abort_on_error=1:print_stacktrace=1"; }
]])

# The sanitizers' own functions come with the executable.
get_directory_property(targets BUILDSYSTEM_TARGETS)
foreach(target ${targets})
  get_target_property(type ${target} TYPE)
  if(type MATCHES "EXECUTABLE|SHARED_LIBRARY")
    get_target_property(options ${target} LINK_OPTIONS)
    list(FILTER options EXCLUDE REGEX "-z,defs")
    set_target_properties(${target} PROPERTIES LINK_OPTIONS "${options}")
  endif()
  if(type STREQUAL EXECUTABLE)
    target_sources(${target} PRIVATE ${defaults})
  endif()
endforeach()

function(assay_add_flag flag)
  file(GLOB_RECURSE sources ${ARGN})
  set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS ${flag})
endfunction()
# Optimising instrumented code takes long, and pays only for the loops.
assay_add_flag(-O0 interpreter/ir/*.cpp interpreter/read/*.cpp interpreter/rewrite/*.cpp
               interpreter/ops/*.cpp checkers/*.cpp reports/*.cpp harness/*.cpp)
assay_add_flag(-O1 interpreter/value/*.cpp interpreter/math/*.cpp interpreter/exec/*.cpp)
# libFuzzer steers by the coverage of the parsers alone.
assay_add_flag(-fsanitize=fuzzer-no-link interpreter/ir/*.cpp interpreter/read/*.cpp
               interpreter/value/np?.cpp interpreter/value/safetensors.cpp harness/suite/lit/script.cpp
               harness/engines/shell.cpp checkers/dead_directives.cpp checkers/diagnostics.cpp checkers/file_check.cpp
               reports/baseline.cpp)
