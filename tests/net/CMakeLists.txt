if(AUNAR_BUILD_NET)
  aunar_test(net aunar::net)
endif()
