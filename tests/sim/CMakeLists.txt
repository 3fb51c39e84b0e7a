if(TARGET aunar::sim)
  aunar_test(sim aunar_subjects)
endif()
