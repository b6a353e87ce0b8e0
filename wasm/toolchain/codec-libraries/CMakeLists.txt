# The libraries of the codecs that are loaded on demand. They take minutes, so cmake.mjs builds them once, into the cache.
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

add_globbed(gif giflib/*.c)

add_globbed(tiff libtiff/*.c)
target_include_directories(tiff PRIVATE ${KAKUDAI_SOURCES}/zlib ${KAKUDAI_SOURCES}/libjpeg-turbo)

add_globbed(webp libwebp/*.c)
target_include_directories(webp PRIVATE ${CODEC_SOURCES}/libwebp)
target_compile_options(webp PRIVATE -msse4.1 -DEMSCRIPTEN) # Emscripten turns its SSE into WebAssembly's SIMD.

set(AOM_TARGET_CPU generic CACHE STRING "")
foreach(option ENABLE_DOCS ENABLE_EXAMPLES ENABLE_TESTS ENABLE_TOOLS)
  set(${option} OFF CACHE BOOL "")
endforeach()
foreach(option MULTITHREAD RUNTIME_CPU_DETECT WEBM_IO LIBYUV DENOISE AV1_TEMPORAL_DENOISING)
  set(CONFIG_${option} 0 CACHE STRING "")
endforeach()
add_subdirectory(${CODEC_SOURCES}/libaom libaom EXCLUDE_FROM_ALL)

# Twice, so that reading a picture does not fetch the encoder.
foreach(direction DECODE ENCODE)
  string(TOLOWER avif-${direction} name)
  add_globbed(${name} libavif/*.c)
  add_dependencies(${name} aom)
  target_compile_definitions(${name} PRIVATE AVIF_CODEC_AOM AVIF_CODEC_AOM_${direction})
  target_include_directories(${name} PRIVATE ${CODEC_SOURCES}/libavif/include ${CODEC_SOURCES}/libaom
                             ${CODEC_SOURCES}/libavif/third_party/libyuv/include)
endforeach()

add_globbed(jxl brotli/*.c)
include(${CODEC_SOURCES}/libjxl/lib/jxl_lists.cmake)
set(jxl_sources ${JPEGXL_INTERNAL_DEC_SOURCES} ${JPEGXL_INTERNAL_DEC_BOX_SOURCES})
list(TRANSFORM jxl_sources PREPEND ${CODEC_SOURCES}/libjxl/lib/)
set(highway_sources abort.cc aligned_allocator.cc per_target.cc targets.cc)
list(TRANSFORM highway_sources PREPEND ${CODEC_SOURCES}/highway/hwy/)
target_sources(jxl PRIVATE ${jxl_sources} ${highway_sources})
foreach(part "" _cms)
  string(TOUPPER JXL${part} prefix)
  file(WRITE ${CMAKE_BINARY_DIR}/include/jxl/jxl${part}_export.h "#define ${prefix}_EXPORT\n#define ${prefix}_DEPRECATED\n")
endforeach()
file(COPY ${CODEC_SOURCES}/libjxl/lib/jxl/version.h DESTINATION ${CMAKE_BINARY_DIR}/include/jxl)
target_include_directories(jxl PRIVATE ${CMAKE_BINARY_DIR}/include ${CODEC_SOURCES}/libjxl ${CODEC_SOURCES}/libjxl/lib/include
                           ${CODEC_SOURCES}/highway ${CODEC_SOURCES}/brotli/c/include)
target_compile_definitions(jxl PRIVATE JPEGXL_ENABLE_TRANSCODE_JPEG=0 JPEGXL_ENABLE_BOXES=1 HWY_COMPILE_ONLY_STATIC)
