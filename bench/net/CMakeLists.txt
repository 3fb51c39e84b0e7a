if(AUNAR_BUILD_NET)
  aunar_bench(net aunar::net)
  target_include_directories(net_bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
endif()
