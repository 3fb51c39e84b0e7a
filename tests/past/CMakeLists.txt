# Authors, history and the whole of a removed record, in memory.
if(TARGET aunar::sim)
  aunar_test(past aunar_subjects)
endif()
