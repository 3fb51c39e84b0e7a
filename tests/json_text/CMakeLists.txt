# The calls that take and give JSON text, against those that take and give a tree.
aunar_test(json_text aunar::core)
target_include_directories(json_text_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(json_text_test PRIVATE AUNAR_DEFAULT_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
