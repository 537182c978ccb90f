# The native part of the Python package, if the build is given a Python that has nanobind. `pip wheel .` gives one.
if(NOT DEFINED Python_EXECUTABLE)
  return()
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.4 REQUIRED CONFIG)

nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS harness/python/native/module.cpp)
target_include_directories(_native PRIVATE harness/api)
target_link_libraries(_native PRIVATE api shared_libraries)
# The process may have another LLVM, and an older libstdc++. Threads keep objects of the module, so it is never unloaded.
set(exports ${PROJECT_SOURCE_DIR}/harness/python/native/exports.map)
target_link_options(_native PRIVATE -static-libstdc++ -Wl,--version-script=${exports} -Wl,-z,nodelete)
add_dependencies(_native assay layers)
