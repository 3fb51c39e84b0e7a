aunar_test(memory aunar::store SQLite::SQLite3 ${CMAKE_DL_LIBS})
