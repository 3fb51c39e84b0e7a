aunar_bench(document aunar::core aunar_traces PkgConfig::aunar_zstd)
