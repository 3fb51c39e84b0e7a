cmake_minimum_required(VERSION 3.25)
project(aunar VERSION 0.1.0 DESCRIPTION "Data that many devices edit offline and merge" LANGUAGES CXX)

option(AUNAR_BUILD_NET "Build aunar::net, and the commands that use it" ON)
option(AUNAR_BUILD_CLI "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(AUNAR_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(AUNAR_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include(cmake/targets.cmake)
find_package(PkgConfig REQUIRED)

include(cmake/core.cmake)
include(cmake/store.cmake)
if(AUNAR_BUILD_NET)
  include(cmake/net.cmake)
endif()

if(AUNAR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
