add_library(bench_frame OBJECT)
aunar_sources(bench_frame ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(bench_frame PUBLIC cxx_std_20)
target_include_directories(bench_frame PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# Adds the program `name`_bench, made of the current folder's workloads and linked with the libraries that follow.
function(aunar_bench name)
  add_executable(${name}_bench)
  aunar_sources(${name}_bench ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name}_bench PRIVATE bench_frame ${ARGN})
endfunction()

file(GLOB groups CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(group IN LISTS groups)
  cmake_path(GET group PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
