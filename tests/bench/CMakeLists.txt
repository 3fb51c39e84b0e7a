if(AUNAR_BUILD_CLI)
  aunar_python_tests(bench)
endif()
