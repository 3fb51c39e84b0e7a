if(AUNAR_BUILD_C)
  aunar_bench(bindings aunar::c aunar::sim aunar_traces ${CMAKE_DL_LIBS})
endif()
