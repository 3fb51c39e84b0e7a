if(TARGET aunar::net AND TARGET aunar::sim)
  aunar_test(mailbox aunar::net aunar::sim)
  # The simulation of the protocol is not public.
  target_include_directories(mailbox_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
endif()
