find_package(GTest REQUIRED)
include(GoogleTest)

# Adds the program `name`_test, made of the current folder's files and linked with the libraries that follow.
function(aunar_test name)
  add_executable(${name}_test)
  aunar_sources(${name}_test ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  # Optimising the tests' own code would take longer than running it.
  target_compile_options(${name}_test PRIVATE -O0)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
