# The standard headers take about a second of every file's compiling and again of its linting, so they are precompiled.
# CMake's own precompiled headers hold the checkout's path. These do not, so checkouts still share ccache's results.
add_custom_target(precompiled)
# They must be compiled with just the flags of the files that use them, so a build with others goes without.
if(ASSAY_SANITIZE OR CMAKE_BUILD_TYPE OR CMAKE_CXX_FLAGS)
  return()
endif()

get_directory_property(flags COMPILE_OPTIONS)
foreach(header algorithm array atomic complex deque functional map memory optional set span string unordered_map vector)
  list(APPEND flags -include ${header})
endforeach()
# Any file will do to hold them, and this one is the C library's that the compiler uses.
set(system ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(FILTER system INCLUDE REGEX /usr/include$)
find_file(STDINT_HEADER stdint.h PATHS ${system} NO_DEFAULT_PATH REQUIRED)

# For sources that have the directory's flags and those after `sources`, and no others.
function(assay_precompile name sources)
  set(output ${PROJECT_BINARY_DIR}/${name}.pch)
  add_custom_command(OUTPUT ${output} DEPFILE ${output}.d WORKING_DIRECTORY / VERBATIM
                     COMMAND ${CMAKE_CXX_COMPILER} ${flags} ${ARGN} -std=gnu++20 -fpch-instantiate-templates
                             -Xclang -fno-pch-timestamp -c -x c++-header ${STDINT_HEADER} -MD -MF ${output}.d -o ${output})
  target_sources(precompiled PRIVATE ${output})
  set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS ${output})
  set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -include-pch ${output})
endfunction()

# Other levels of optimisation would each need a header of their own, and have few files.
list(TRANSFORM loops PREPEND ${PROJECT_SOURCE_DIR}/ REGEX "^(interpreter|reports|harness)/")
file(GLOB_RECURSE others CONFIGURE_DEPENDS interpreter/ir/*.cpp interpreter/read/*.cpp interpreter/rewrite/*.cpp
     checkers/*.cpp reports/*.cpp harness/*.cpp)
list(FILTER others EXCLUDE REGEX "/(tests|python/native)/[^/]*$")
list(REMOVE_ITEM definitions ${loops})
list(REMOVE_ITEM others ${loops})
assay_precompile(standard "${others}")
assay_precompile(asserting "${definitions}" -D_GLIBCXX_ASSERTIONS)
add_dependencies(interpreter precompiled)
add_dependencies(reports precompiled)
