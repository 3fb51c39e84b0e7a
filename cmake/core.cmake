find_package(Boost 1.81 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

aunar_library(core codec lattice causal types sequence document sync)
target_link_libraries(aunar_core
  PUBLIC nlohmann_json::nlohmann_json
  PRIVATE Boost::headers PkgConfig::sodium PkgConfig::xxhash PkgConfig::zstd)
