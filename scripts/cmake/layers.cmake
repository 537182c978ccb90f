# A folder includes only itself and the folders before it here. An include that points the other way fails the build.
set(layers interpreter/value interpreter/math interpreter/ir interpreter/read interpreter/rewrite interpreter/exec
           interpreter/ops checkers reports harness/engines harness/inputs harness/diff harness/reduce harness/fuzz
           harness/suite harness/api harness/cli harness/python)

if(NOT CMAKE_SCRIPT_MODE_FILE)
  list(TRANSFORM layers APPEND /*.h OUTPUT_VARIABLE headers)
  list(TRANSFORM layers APPEND /*.cpp OUTPUT_VARIABLE sources)
  file(GLOB_RECURSE layered CONFIGURE_DEPENDS ${headers} ${sources})
  add_custom_command(OUTPUT layers.checked DEPENDS ${layered} ${CMAKE_CURRENT_LIST_FILE} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_LIST_FILE}
                     COMMAND ${CMAKE_COMMAND} -E touch layers.checked)
  add_custom_target(layers DEPENDS layers.checked)
  add_dependencies(assay layers)
  add_dependencies(libassay layers)
  return()
endif()

cmake_minimum_required(VERSION 3.25)
foreach(layer ${layers})
  list(APPEND allowed ${layer})
  list(JOIN allowed "|" pattern)
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${layer}/*.h ${ROOT}/${layer}/*.cpp)
  list(FILTER files EXCLUDE REGEX "/tests/|^harness/api/assay/")
  foreach(file ${files})
    file(STRINGS ${ROOT}/${file} includes REGEX "^ *# *include *(\"|<(interpreter|checkers|reports|harness)/)")
    foreach(include ${includes})
      if(include MATCHES "\\.\\./" OR NOT include MATCHES "[\"<](${pattern}|assay)/")
        message(SEND_ERROR "${file}: ${include}: ${layer} may include only itself and the layers before it")
      endif()
    endforeach()
  endforeach()
endforeach()
