aunar_test(store_query aunar::store SQLite::SQLite3)
