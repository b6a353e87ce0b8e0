add_globbed(de265 libde265/*.cc)
target_include_directories(de265 PRIVATE ${CODEC_SOURCES}/libde265 ${CODEC_SOURCES}/libde265/libde265)
target_compile_definitions(de265 PRIVATE HAVE_ALLOCA_H HAVE_POSIX_MEMALIGN)
target_compile_options(de265 PRIVATE -O2)

# It knows only the colour codes of 2014, and would report Display P3 and HLG as unspecified.
set(vui ${CODEC_SOURCES}/libde265/libde265/vui.cc)
file(READ ${vui} text)
string(REGEX REPLACE "(colour_primaries >= 11|transfer_characteristics >= 18)" false text "${text}")
file(WRITE ${CMAKE_BINARY_DIR}/vui.cc "${text}")
set_source_files_properties(${vui} PROPERTIES HEADER_FILE_ONLY ON)
target_sources(de265 PRIVATE ${CMAKE_BINARY_DIR}/vui.cc)

# With none of its plugins: wasm/codecs/on_demand/hevc_plugin.h joins the two libraries.
add_globbed(heif libheif/*.cc)
target_include_directories(heif PRIVATE ${CODEC_SOURCES}/libheif/libheif ${CODEC_SOURCES}/libheif/libheif/api)
# The last of these leaves out its own bindings for JavaScript.
target_compile_definitions(heif PRIVATE HAVE_BIT HAVE_UNISTD_H IS_BIG_ENDIAN=0 __EMSCRIPTEN_STANDALONE_WASM__)

# Most of the time would go into reading the same headers for each file.
set_target_properties(heif PROPERTIES CXX_STANDARD 20 UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
set_target_properties(de265 PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
# These include a header that has no guard, or share a function's name with another file.
set(apart codecs/avc_dec codecs/avc_enc codecs/hevc_dec codecs/hevc_enc codecs/vvc_dec codecs/vvc_enc image-items/tiled)
list(TRANSFORM apart REPLACE ".+" ${CODEC_SOURCES}/libheif/libheif/\\0.cc)
set_source_files_properties(${apart} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
