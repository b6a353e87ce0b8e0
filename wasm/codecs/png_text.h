#pragma once

#include "codecs/png.h"

namespace kakudai {

// Takes from a tEXt, zTXt or iTXt chunk what a result may keep, and ignores any other chunk or a broken one.
void readPngText(const PngChunk& chunk, Metadata& metadata);

// The chunks for the XMP data and the texts.
ByteBuffer pngTextChunks(const Metadata& metadata);

}  // namespace kakudai
