add_globbed(lcms lcms2/src/*.c)
target_include_directories(lcms PRIVATE ${CODEC_SOURCES}/lcms2/include)
target_compile_definitions(lcms PRIVATE CMS_NO_PTHREADS)
