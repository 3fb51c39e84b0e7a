if(AUNAR_BUILD_CLI)
  aunar_python_tests(cli_collections)
endif()
