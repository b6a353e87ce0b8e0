#pragma once

#include <cstddef>

#include "image/bytes.h"

namespace kakudai {

constexpr std::size_t kDeflateWindow = 32768;

// Compresses filtered PNG rows from `start` on. It may refer to those before.
// The blocks end on a whole byte and none is the last, so pieces from different threads join into one stream.
ByteBuffer deflatePiece(ByteView bytes, std::size_t start);

}  // namespace kakudai
