aunar_bench(shapes aunar::core)
