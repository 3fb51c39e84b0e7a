aunar_test(store aunar::store SQLite::SQLite3)
