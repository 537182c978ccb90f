# The accessors and the verifier of model.fbs, and the schema itself as data. Only the reader's own files see them.
find_program(FLATC flatc REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(accessors ${generated}/tflite/model_generated.h ${generated}/tflite/model_bfbs_generated.h)
add_custom_command(OUTPUT ${accessors} VERBATIM
                   DEPENDS ${CMAKE_CURRENT_LIST_DIR}/model.fbs ${CMAKE_CURRENT_LIST_DIR}/options.fbs
                   COMMAND ${FLATC} --cpp --scoped-enums --gen-all --bfbs-gen-embed -o ${generated}/tflite
                           ${CMAKE_CURRENT_LIST_DIR}/model.fbs)
target_sources(precompiled PRIVATE ${accessors})  # which is built before the interpreter, and before linting
add_dependencies(interpreter precompiled)
file(GLOB readers CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
set_property(SOURCE ${readers} APPEND PROPERTY OBJECT_DEPENDS ${accessors})
set_property(SOURCE ${readers} APPEND PROPERTY COMPILE_OPTIONS -isystem ${generated})
