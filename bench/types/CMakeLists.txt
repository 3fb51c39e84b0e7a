if(TARGET aunar::sim)
  aunar_bench(types aunar_subjects)
endif()
