# What `cmake --install`, the Debian package and the wheel hold. See docs/guide/install.md.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The program finds this folder from its own (harness/engines/home.cpp), so an installation can be moved as a whole.
set(home share/assay)
install(FILES README.md CHANGELOG.md DESTINATION ${home})
install(DIRECTORY corpus docs DESTINATION ${home} PATTERN corpus/recorder EXCLUDE)
set(launchers backend engines example_backend.py import packages stablehlo-opt tf-opt)
list(TRANSFORM launchers PREPEND scripts/)
install(PROGRAMS ${launchers} DESTINATION ${home}/scripts)
# The launchers find the package where it is in a checkout.
install(DIRECTORY harness/python/assay DESTINATION ${home}/harness/python PATTERN __pycache__ EXCLUDE)
include(${CMAKE_CURRENT_LIST_DIR}/notices.cmake)
if(SKBUILD)
  include(${CMAKE_CURRENT_LIST_DIR}/wheel.cmake)
  return()
endif()

install(TARGETS assay assay-solver DESTINATION bin)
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
