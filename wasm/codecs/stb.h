#pragma once

#include "image/samples.h"

namespace kakudai {

// Decodes PNG. stb_image is lenient with damage, so a file is checked before it gets here.
Samples decodeWithStb(ByteView file, int depth);

}  // namespace kakudai
