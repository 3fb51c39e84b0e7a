# The core and bindings/js/core as WebAssembly, with Emscripten's loader, in bindings/js/dist. scripts/build-js runs this.

enable_language(C)
set(sources ${PROJECT_SOURCE_DIR}/build/sources)
add_compile_options(-fwasm-exceptions -DNDEBUG -Wno-version-check)

# The header-only dependencies are the system's, whose other headers must not be seen.
set(headers ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${headers})
foreach(name IN ITEMS boost nlohmann sodium sodium.h xxhash.h)
  file(CREATE_LINK /usr/include/${name} ${headers}/${name} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${headers} ${sources}/libzstd/lib)

set(zstd ${sources}/libzstd/lib)
set(sodium ${sources}/libsodium/src/libsodium)
file(GLOB borrowed ${zstd}/common/*.c ${zstd}/compress/*.c ${zstd}/decompress/*.c)
foreach(name IN ITEMS crypto_generichash blake2b/ref/blake2b-compress-ref blake2b/ref/blake2b-ref
    blake2b/ref/generichash_blake2b ../sodium/codecs ../sodium/utils)
  list(APPEND borrowed ${sodium}/crypto_generichash/${name}.c)
endforeach()
add_library(aunar_borrowed STATIC ${borrowed})
set_target_properties(aunar_borrowed PROPERTIES UNITY_BUILD OFF)
target_include_directories(aunar_borrowed PRIVATE ${sodium}/include/sodium /usr/include/sodium)
target_compile_options(aunar_borrowed PRIVATE -Oz -w -DCONFIGURED=1 -DNATIVE_LITTLE_ENDIAN -DDYNAMIC_BMI2=0
  -DZSTD_NO_INLINE -DZSTD_STRIP_ERROR_STRINGS -DHUF_FORCE_DECOMPRESS_X1 -DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT)

aunar_library(core codec lattice causal sequence document sync)
target_compile_options(aunar_core PRIVATE -Os)

add_executable(aunar_wasm)
aunar_sources(aunar_wasm ${CMAKE_CURRENT_LIST_DIR}/core)
target_include_directories(aunar_wasm PRIVATE ${PROJECT_SOURCE_DIR}/bindings)
target_compile_options(aunar_wasm PRIVATE -Os)
target_link_libraries(aunar_wasm PRIVATE aunar::core aunar_borrowed)
set(imports ${CMAKE_CURRENT_LIST_DIR}/core/imports.js)
set_target_properties(aunar_wasm PROPERTIES
  OUTPUT_NAME wasm RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/dist LINK_DEPENDS ${imports})
target_link_options(aunar_wasm PRIVATE -Os -fwasm-exceptions -Wno-version-check --no-entry --js-library=${imports}
  -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker,node -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=1MB -sSTACK_SIZE=2MB -sEXPORTED_RUNTIME_METHODS=HEAPU8
  -sEXPORTED_FUNCTIONS=_aunar_call,_aunar_reserve)

# The module holds these, whose licences ask to travel with it.
file(WRITE ${CMAKE_CURRENT_LIST_DIR}/dist/licences.txt "")
foreach(file IN ITEMS ${PROJECT_SOURCE_DIR}/LICENSE ${sources}/libzstd/LICENSE ${sources}/libsodium/LICENSE
    /usr/share/doc/libxxhash-dev/copyright /usr/share/doc/nlohmann-json3-dev/copyright ${EMSCRIPTEN_ROOT_PATH}/LICENSE)
  if(EXISTS ${file})
    file(READ ${file} text)
    file(APPEND ${CMAKE_CURRENT_LIST_DIR}/dist/licences.txt "${text}\n\n")
  endif()
endforeach()
