aunar_bench(store aunar::store SQLite::SQLite3)
