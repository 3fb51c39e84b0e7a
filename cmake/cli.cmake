find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

add_executable(aunar_cli)
set_target_properties(aunar_cli PROPERTIES OUTPUT_NAME aunar)
aunar_sources(aunar_cli ${PROJECT_SOURCE_DIR}/cli)
target_include_directories(aunar_cli PRIVATE ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(aunar_cli PRIVATE aunar::store CLI11::CLI11 PkgConfig::sodium Threads::Threads)
target_compile_definitions(aunar_cli PRIVATE AUNAR_VERSION="${PROJECT_VERSION}")

# Optimising CLI11 takes a long time, and it runs once.
set_source_files_properties(${PROJECT_SOURCE_DIR}/cli/parser.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(TARGET aunar_subjects)
  target_link_libraries(aunar_cli PRIVATE aunar_subjects)
endif()
foreach(part IN ITEMS sim net)
  if(TARGET aunar::${part})
    string(TOUPPER ${part} name)
    aunar_sources(aunar_cli ${PROJECT_SOURCE_DIR}/cli/${part})
    target_link_libraries(aunar_cli PRIVATE aunar::${part})
    target_compile_definitions(aunar_cli PRIVATE AUNAR_WITH_${name})
  endif()
endforeach()
