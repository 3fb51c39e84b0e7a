# These reach below the public API, to build what no honest replica would.
aunar_test(core aunar::core Boost::headers PkgConfig::aunar_xxhash)
target_include_directories(core_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
