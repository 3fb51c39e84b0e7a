# The compiled half of the Python package. pip installs it beside aunar/. Any other build makes the whole package in
# its own python/ folder, for PYTHONPATH.

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED)
if(NOT AUNAR_BUILD_NET)
  message(FATAL_ERROR "Aunar's Python module needs: AUNAR_BUILD_NET")
endif()

pybind11_add_module(aunar_python NO_EXTRAS)
aunar_sources(aunar_python ${CMAKE_CURRENT_SOURCE_DIR}/core)
target_include_directories(aunar_python PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(aunar_python PRIVATE AUNAR_VERSION="${PROJECT_VERSION}")
target_link_libraries(aunar_python PRIVATE aunar::net)
target_link_options(aunar_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${PROJECT_BINARY_DIR}/python/aunar)
set_target_properties(aunar_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
# The plain types are many templates, and a call to one costs more in Python than in them.
set_source_files_properties(core/types.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)

if(SKBUILD)
  install(TARGETS aunar_python DESTINATION aunar)
else()
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/aunar aunar/*.py* aunar/py.typed)
  file(MAKE_DIRECTORY ${package})
  foreach(file IN LISTS files)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/aunar/${file} ${package}/${file} SYMBOLIC)
  endforeach()
endif()
