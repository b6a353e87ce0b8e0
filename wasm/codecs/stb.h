#pragma once

#include "image/samples.h"

namespace kakudai {

// What to make of bytes that were not read. In a JPEG, stb_image reports success where it gives up midway.
enum class Remainder : std::uint8_t { Ignored, Refused };

// stb_image is lenient with damage, so each format checks a file before it gets here.
Samples decodeWithStb(ByteView file, int depth, Remainder remainder = Remainder::Ignored);

}  // namespace kakudai
