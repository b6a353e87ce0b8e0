# The libraries of the modules that are loaded on demand. They take minutes, so cmake.mjs builds each recipe of this folder
# once, into the cache.
cmake_minimum_required(VERSION 3.20)
project(codec-libraries C CXX)

set(CMAKE_BUILD_TYPE Release)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-Os -DNDEBUG")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY) # A link for each of libaom's checks would take a minute.
add_compile_options(-w -msimd128 -fwasm-exceptions -sSUPPORT_LONGJMP=wasm)

function(add_globbed name)
  list(TRANSFORM ARGN PREPEND ${CODEC_SOURCES}/)
  file(GLOB_RECURSE sources ${ARGN})
  add_library(${name} STATIC ${sources})
endfunction()

include(${RECIPE})
