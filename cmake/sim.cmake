aunar_library(sim sim)
target_link_libraries(aunar_sim PUBLIC aunar::core)
