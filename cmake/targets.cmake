# Gives `target` the project's warnings and build settings.
function(aunar_settings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    COMPILE_WARNING_AS_ERROR ${AUNAR_WARNINGS_AS_ERRORS}
    UNITY_BUILD_BATCH_SIZE 16)
endfunction()

# Gives `target` those settings, and every .cpp file in the folders that follow.
function(aunar_sources target)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
  aunar_settings(${target})
endfunction()

# Adds the library aunar::`name`, made of the layers that follow.
function(aunar_library name)
  add_library(aunar_${name})
  add_library(aunar::${name} ALIAS aunar_${name})
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/ OUTPUT_VARIABLE folders)
  aunar_sources(aunar_${name} ${folders})
  target_compile_features(aunar_${name} PUBLIC cxx_std_20)
  target_include_directories(aunar_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR}/src)
endfunction()
