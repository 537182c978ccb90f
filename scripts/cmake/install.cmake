# What `cmake --install` and the Debian package hold. See docs/guide/install.md.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The program finds this folder from its own (harness/engines/home.cpp), so an installation can be moved as a whole.
set(home share/assay)
install(TARGETS assay assay-solver DESTINATION bin)
install(FILES README.md CHANGELOG.md DESTINATION ${home})
install(DIRECTORY corpus docs DESTINATION ${home} PATTERN corpus/recorder EXCLUDE)
set(launchers backend engines example_backend.py import stablehlo-opt tf-opt)
list(TRANSFORM launchers PREPEND scripts/)
install(PROGRAMS ${launchers} DESTINATION ${home}/scripts)
# The launchers find the package where it is in a checkout.
install(DIRECTORY harness/python/assay DESTINATION ${home}/harness/python PATTERN __pycache__ EXCLUDE)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
foreach(script import stablehlo-opt tf-opt)
  file(CREATE_LINK ../${home}/scripts/${script} ${PROJECT_BINARY_DIR}/links/assay-${script} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/assay-${script} DESTINATION bin)
endforeach()

install(TARGETS libassay EXPORT assay INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY harness/api/assay TYPE INCLUDE)
install(EXPORT assay FILE assayConfig.cmake NAMESPACE assay:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/assay)
write_basic_package_version_file(assayConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/assayConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/assay)

# The notices of all that is linked in statically or compiled in from headers, and the licences that they refer to.
set(notices share/doc/assay/third-party)
foreach(package libc6-dev libcli11-dev libeigen3-dev libflatbuffers-dev libicu-dev libmlir-22-dev
                libre2-dev libstdc++-12-dev libz3-dev llvm-22-dev nlohmann-json3-dev zlib1g-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  if(NOT EXISTS ${notice})
    install(CODE "message(WARNING \"${notice} is missing: add that notice before you pass this installation on\")")
  endif()
  install(FILES ${notice} DESTINATION ${notices} RENAME ${package}.copyright OPTIONAL)
endforeach()
foreach(licence Apache-2.0 GPL-3 LGPL-2.1 MPL-2.0)
  install(FILES /usr/share/common-licenses/${licence} DESTINATION ${notices} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The assay project" CACHE STRING "The Maintainer field of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "reference interpreter and conformance harness for tensor MLIR")
set(CPACK_PACKAGE_DESCRIPTION "Runs TensorFlow, TFLite and StableHLO programs, and judges test corpora, passes and
backends. With the C++ library, the corpus, the adapters and the manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# Only the library and the solver need these: the program is static.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libgcc-s1, libicu72, libre2-9, libstdc++6 (>= 12), libz3-4, zlib1g")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
include(CPack)
