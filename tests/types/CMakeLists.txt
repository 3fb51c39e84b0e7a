aunar_test(types aunar::core)
