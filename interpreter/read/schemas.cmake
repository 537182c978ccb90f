# For each folder with a FlatBuffers schema, its accessors and its verifier, and the schema itself as data. Only the
# folder's own files see them.
find_program(FLATC flatc REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated)
function(assay_schema folder name)
  file(GLOB schemas CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${folder}/*.fbs)
  set(accessors ${generated}/${folder}/${name}_generated.h ${generated}/${folder}/${name}_bfbs_generated.h)
  add_custom_command(OUTPUT ${accessors} DEPENDS ${schemas} VERBATIM
                     COMMAND ${FLATC} --cpp --scoped-enums --gen-all --bfbs-gen-embed -o ${generated}/${folder}
                             ${CMAKE_CURRENT_LIST_DIR}/${folder}/${name}.fbs)
  target_sources(precompiled PRIVATE ${accessors})  # which is built before the interpreter, and before linting
  file(GLOB readers CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${folder}/*.cpp)
  set_property(SOURCE ${readers} APPEND PROPERTY OBJECT_DEPENDS ${accessors})
  set_property(SOURCE ${readers} APPEND PROPERTY COMPILE_OPTIONS -isystem ${generated})
endfunction()
assay_schema(exported exported)
assay_schema(tflite model)
add_dependencies(interpreter precompiled)
