find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)

aunar_library(net net)
target_link_libraries(aunar_net
  PUBLIC aunar::store
  PRIVATE Boost::headers OpenSSL::SSL PkgConfig::sodium Threads::Threads)
# The one file that sees Asio and Beast is slow to compile, so it stays apart.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/net/sockets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

aunar_sources(aunar_net ${PROJECT_SOURCE_DIR}/src/net/mailbox)

option(AUNAR_WITH_S3 "Sync through s3:// buckets; needs libcurl and pugixml" ON)
if(AUNAR_WITH_S3)
  find_package(CURL 7.87 REQUIRED)
  find_package(pugixml REQUIRED)
  aunar_sources(aunar_net ${PROJECT_SOURCE_DIR}/src/net/s3)
  target_link_libraries(aunar_net PRIVATE CURL::libcurl pugixml::pugixml)
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/net/mailbox/targets.cpp APPEND PROPERTY COMPILE_DEFINITIONS AUNAR_WITH_S3)
endif()

option(AUNAR_WITH_NATS "Sync through nats:// buckets, and run clusters; needs libnats" ON)
if(AUNAR_WITH_NATS)
  pkg_check_modules(nats REQUIRED IMPORTED_TARGET libnats)
  aunar_sources(aunar_net ${PROJECT_SOURCE_DIR}/src/net/nats)
  target_link_libraries(aunar_net PRIVATE PkgConfig::nats)
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/net/mailbox/targets.cpp APPEND PROPERTY COMPILE_DEFINITIONS AUNAR_WITH_NATS)
endif()
