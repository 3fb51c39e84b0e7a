find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)

aunar_library(net net)
target_link_libraries(aunar_net
  PUBLIC aunar::store
  PRIVATE Boost::headers OpenSSL::SSL PkgConfig::sodium Threads::Threads)
