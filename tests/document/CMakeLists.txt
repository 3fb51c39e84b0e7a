aunar_test(document aunar::core)
