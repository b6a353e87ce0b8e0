#pragma once

#include "codecs/header.h"

namespace kakudai {

// Throws unless the pixels' zlib stream is whole and matches its Adler checksum.
void checkPngStream(ByteView file);

ByteBuffer pngChunk(std::string_view name, ByteView data);

// All that a file has before its pixels.
ByteBuffer startPng(const SampleLayout& layout, const Metadata& metadata);

}  // namespace kakudai
