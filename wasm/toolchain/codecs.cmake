# A module for each file of wasm/codecs/on_demand/, one for colour and one for checkpoints, on the libraries that codec-libraries/ has built.
set(gif_LIBRARIES gif)
set(tiff_LIBRARIES tiff)
set(webp_LIBRARIES webp)
set(avif_decoder_LIBRARIES avif-decode aom)
set(avif_encoder_LIBRARIES avif-encode aom)
set(heic_LIBRARIES heif de265)
set(jxl_LIBRARIES jxl lcms)

add_library(module INTERFACE)
target_compile_options(module INTERFACE -O2)
target_include_directories(module SYSTEM INTERFACE ${CODEC_INCLUDES})
list(TRANSFORM CODEC_LIBRARIES APPEND /lib OUTPUT_VARIABLE library_folders)
target_link_directories(module INTERFACE ${library_folders})

add_library(decoder-bindings OBJECT wasm/bindings/on_demand/decoder_module.cpp wasm/bindings/values.cpp
            wasm/bindings/decoder.cpp)
add_library(encoder-bindings OBJECT wasm/bindings/on_demand/encoder_module.cpp wasm/bindings/values.cpp)
add_library(colour-bindings OBJECT wasm/bindings/on_demand/colour_module.cpp wasm/bindings/values.cpp)
target_include_directories(colour-bindings SYSTEM PRIVATE ${CODEC_INCLUDES})
foreach(bindings decoder-bindings encoder-bindings colour-bindings)
  target_compile_options(${bindings} PRIVATE -Os)
  set_target_properties(${bindings} PROPERTIES UNITY_BUILD ON)
endforeach()

target_link_options(
  module INTERFACE
  -O1 -sASSERTIONS=0 # wasm-opt would take minutes, for files that are fetched once.
  --no-entry -sEXPORT_ES6 -sENVIRONMENT=worker -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0
  -sEXPORT_EXCEPTION_HANDLING_HELPERS -sEXPORTED_RUNTIME_METHODS=stackSave,stackRestore
  -sINCOMING_MODULE_JS_API=instantiateWasm,locateFile,print,printErr
)

# For tests/modules/. Only a module's own files are instrumented: the layers are sanitized natively, and a second build
# of the libraries would take minutes. ASan still guards what those allocate, free and pass to the C library.
add_library(sanitizers INTERFACE)
target_compile_options(sanitizers INTERFACE -O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
target_link_options(
  sanitizers INTERFACE
  -fsanitize=address,undefined -sEXIT_RUNTIME=0
  --profiling-funcs # Reports name the functions.
  -sMAXIMUM_MEMORY=512MB # Each instance starts by filling a share of this for ASan.
)

# Adds the targets NAME and NAME-sanitized.
function(add_module name)
  cmake_parse_arguments("" "" "" "SOURCES;LIBRARIES" ${ARGN})
  foreach(target ${name} ${name}-sanitized)
    add_executable(${target} EXCLUDE_FROM_ALL ${_SOURCES})
    target_link_libraries(${target} PRIVATE module embind ${_LIBRARIES})
    link_layers(${target} single codecs)
  endforeach()
  target_link_libraries(${name}-sanitized PRIVATE sanitizers)
endfunction()

file(GLOB modules CONFIGURE_DEPENDS wasm/codecs/on_demand/*coder.cpp)
foreach(source IN LISTS modules)
  string(REGEX MATCH "([a-z]+)_([a-z]+)\\.cpp$" _ ${source})
  set(format ${CMAKE_MATCH_1})
  set(direction ${CMAKE_MATCH_2})
  add_module(${format}-${direction} SOURCES ${source}
             LIBRARIES ${direction}-bindings ${${format}_LIBRARIES} ${${format}_${direction}_LIBRARIES})
endforeach()

file(GLOB colour_sources CONFIGURE_DEPENDS wasm/image/colour/on_demand/*.cpp)
add_module(colour SOURCES ${colour_sources} LIBRARIES colour-bindings lcms)

# These are only the graph layer, which is sanitized and fuzzed natively.
add_library(graph-bindings OBJECT wasm/bindings/values.cpp)
target_compile_options(graph-bindings PRIVATE -Os)
foreach(name checkpoint onnx-writer)
  string(REPLACE - _ source ${name}_module.cpp)
  add_executable(${name} EXCLUDE_FROM_ALL wasm/bindings/on_demand/${source})
  target_link_libraries(${name} PRIVATE module embind graph-bindings)
  link_layers(${name} single graph)
endforeach()
