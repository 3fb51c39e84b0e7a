if(TARGET aunar::net)
  aunar_test(formats aunar::net SQLite::SQLite3)
  target_compile_definitions(formats_test PRIVATE AUNAR_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
endif()
