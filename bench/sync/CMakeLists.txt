aunar_bench(sync aunar::core)
target_include_directories(sync_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
