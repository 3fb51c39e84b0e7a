aunar_library(sim sim)
target_link_libraries(aunar_sim PUBLIC aunar::core)

# The sound and broken subjects that `aunar sim` knows. The command line, the tests and the benchmarks share them.
if(AUNAR_BUILD_CLI OR AUNAR_BUILD_TESTS)
  add_library(aunar_model STATIC)
  aunar_sources(aunar_model ${PROJECT_SOURCE_DIR}/models/document)
  target_include_directories(aunar_model PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(aunar_model PUBLIC aunar::sim)

  add_library(aunar_subjects STATIC)
  aunar_sources(aunar_subjects ${PROJECT_SOURCE_DIR}/models)
  target_link_libraries(aunar_subjects PUBLIC aunar_model)
  # A broken type fails within a few runs, so optimising it would take longer than running it.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/models/broken.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
