aunar_test(sync aunar::core)
