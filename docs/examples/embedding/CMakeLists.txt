# A project of your own, which tests its kernel against assay. See docs/guide/embedding.md.
cmake_minimum_required(VERSION 3.20)
project(softmax LANGUAGES CXX)

find_package(assay 0.1 REQUIRED)
find_package(GTest REQUIRED)

add_executable(softmax_test softmax_test.cpp)
target_link_libraries(softmax_test PRIVATE assay::assay GTest::gtest_main)

enable_testing()
add_test(NAME softmax COMMAND softmax_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
