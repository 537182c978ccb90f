# The wheel's package folder is an installation, with the module at its top and the shared libraries that a system may lack.
set(glibc "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s)\\.so")

# A library finds its own dependencies through the older kind of path, which the one that loads it hands down.
function(assay_bundle target destination libraries)
  cmake_path(RELATIVE_PATH libraries BASE_DIRECTORY ${destination} OUTPUT_VARIABLE path)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/${path}")
  target_link_options(${target} PRIVATE -Wl,--disable-new-dtags)
  install(TARGETS ${target} RUNTIME_DEPENDENCY_SET of${target} DESTINATION ${destination})
  install(RUNTIME_DEPENDENCY_SET of${target} DESTINATION ${libraries} PRE_EXCLUDE_REGEXES ${glibc} ${ARGN})
  # conda-forge's compiler adds the path of its own environment, which installing would keep.
  install(CODE "file(RPATH_SET FILE \"\${CMAKE_INSTALL_PREFIX}/${destination}/$<TARGET_FILE_NAME:${target}>\"
                     NEW_RPATH [[$ORIGIN/${path}]])")
endfunction()

target_link_options(assay PRIVATE -static-libstdc++)
assay_bundle(_native . ./lib "^libstdc")
assay_bundle(assay ./bin ./lib "^libstdc")
# Z3 may need a newer libstdc++ than the system has, and is in a process of its own.
assay_bundle(assay-solver ./bin ./lib/solver)

# A wheel holds no links, so each library takes the name that it is loaded by.
install(CODE [[
  file(GLOB_RECURSE libraries "${CMAKE_INSTALL_PREFIX}/lib/*.so*")
  foreach(library ${libraries})
    if(IS_SYMLINK ${library})
      file(REAL_PATH ${library} real)
      file(RENAME ${real} ${library})
    endif()
  endforeach()
]])
