# Deleting documents for good, and evicting them.
aunar_test(erasing aunar::store SQLite::SQLite3)
target_sources(erasing_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/store/simulated_disk.cpp)
if(AUNAR_BUILD_CLI)
  aunar_python_tests(erasing)
endif()
