if(AUNAR_BUILD_C AND TARGET aunar::sim)
  aunar_bench(bindings aunar::c aunar::sim aunar_traces ${CMAKE_DL_LIBS})
endif()
