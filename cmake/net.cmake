find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)

aunar_library(net net)
target_link_libraries(aunar_net
  PUBLIC aunar::store
  PRIVATE Boost::headers OpenSSL::SSL PkgConfig::sodium Threads::Threads)
# The one file that sees Asio and Beast is slow to compile, so it stays apart.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/net/sockets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
