#pragma once

#include "image/bytes.h"

namespace kakudai {

// Makes a deflate block of Huffman-coded bytes and runs alone, ending on a whole byte. Paintings and photos
// gain nothing from searching for repeats, and on them this is several times as fast as zlib's Z_RLE.
ByteBuffer codeRuns(ByteView bytes);

}  // namespace kakudai
