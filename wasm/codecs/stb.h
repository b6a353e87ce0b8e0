#pragma once

#include "image/samples.h"

namespace kakudai {

// Decodes PNG, BMP or TGA. stb_image is lenient with damage, so each format checks a file before it gets
// here.
Samples decodeWithStb(ByteView file, int depth);

}  // namespace kakudai
