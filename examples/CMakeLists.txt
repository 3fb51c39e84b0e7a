# Each file here is a program of its own, and a test that passes if the program exits with 0.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
if(NOT TARGET aunar::net)
  list(FILTER examples EXCLUDE REGEX own_mailbox)
endif()
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  aunar_settings(example_${name})
  target_link_libraries(example_${name} PRIVATE aunar::core $<TARGET_NAME_IF_EXISTS:aunar::sim>
    $<TARGET_NAME_IF_EXISTS:aunar::store> $<TARGET_NAME_IF_EXISTS:aunar::net>)
  # Optimising an example would take longer than running it.
  target_compile_options(example_${name} PRIVATE -O0)
  add_test(NAME example.${name} COMMAND example_${name})
endforeach()
