find_package(SQLite3 3.37 REQUIRED)
find_package(Threads REQUIRED)

aunar_library(store store)
target_link_libraries(aunar_store PUBLIC aunar::core PRIVATE PkgConfig::xxhash SQLite::SQLite3 Threads::Threads)
