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
