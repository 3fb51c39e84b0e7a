if(AUNAR_BUILD_PYTHON)
  aunar_python_tests(bindings_stores)
endif()
