add_globbed(webp libwebp/*.c)
target_include_directories(webp PRIVATE ${CODEC_SOURCES}/libwebp)
target_compile_options(webp PRIVATE -msse4.1 -DEMSCRIPTEN) # Emscripten turns its SSE into WebAssembly's SIMD.
