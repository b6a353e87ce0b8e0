add_globbed(tiff libtiff/*.c)
target_include_directories(tiff PRIVATE ${KAKUDAI_SOURCES}/zlib ${KAKUDAI_SOURCES}/libjpeg-turbo)
