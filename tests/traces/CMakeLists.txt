# Recordings of real typing, for the tests and the benchmarks.
find_package(ZLIB REQUIRED)
add_library(aunar_traces STATIC)
aunar_sources(aunar_traces ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(aunar_traces PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(aunar_traces PRIVATE AUNAR_DEFAULT_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
target_link_libraries(aunar_traces PUBLIC aunar::core PRIVATE ZLIB::ZLIB)
