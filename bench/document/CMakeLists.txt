aunar_bench(document aunar::core aunar_traces PkgConfig::aunar_zstd)
target_include_directories(document_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
