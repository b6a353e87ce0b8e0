#pragma once

#include "codecs/header.h"

namespace kakudai {

// A copy with a version 4 header and no gaps. stb_image misreads several of the other forms.
ByteBuffer plainBmp(ByteView file);

}  // namespace kakudai
