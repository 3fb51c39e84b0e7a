# JSON files as people keep them: `merge_file`, and the commands `merge-file` and `track`.
aunar_test(files aunar::core Boost::headers)
target_include_directories(files_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
if(AUNAR_BUILD_CLI)
  aunar_python_tests(files)
endif()
