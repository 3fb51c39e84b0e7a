# Never built: wasm.cmake builds these sources. It puts them in compile_commands.json, for clang-tidy.
add_library(aunar_js OBJECT EXCLUDE_FROM_ALL)
aunar_sources(aunar_js ${CMAKE_CURRENT_SOURCE_DIR}/core)
target_include_directories(aunar_js PRIVATE ..)
target_link_libraries(aunar_js PRIVATE aunar::core)
