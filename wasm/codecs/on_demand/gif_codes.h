#pragma once

#include <vector>

#include "codecs/byte_io.h"

namespace kakudai {

// Undoes GIF's LZW. giflib refuses roots of more than 8 bits, which browsers take, and makes pixels even of a
// code that its table does not have yet.
inline ByteBuffer expandCodes(ByteView coded, int rootBits, std::size_t pixels) {
  constexpr int kMostBits = 12;
  constexpr int kTableSize = 1 << kMostBits;
  if (rootBits >= kMostBits) throw lostPixels("its codes are too long");
  const int clear = 1 << rootBits;
  const int end = clear + 1;
  // A code stands for a run of pixels that were decoded earlier, so the table holds only where that run is.
  struct Run {
    std::size_t start = 0;
    std::size_t length = 0;
  };
  std::vector<Run> table(kTableSize);
  ByteBuffer indices;
  Run last;
  int unused = end + 1;
  int bits = rootBits + 1;
  std::uint32_t waiting = 0;
  int waitingBits = 0;
  bool isWrong = false;
  for (ByteReader reader(coded);;) {
    for (; waitingBits < bits && !reader.done(); waitingBits += 8) waiting |= reader.u8() << waitingBits;
    if (waitingBits < bits) break;
    const int code = static_cast<int>(waiting & ((1 << bits) - 1));
    waiting >>= bits;
    waitingBits -= bits;
    if (code == end) break;
    // A code that is not in the table is forgiven only as the last, where it may be padding bits.
    if (isWrong) throw lostPixels("a code is not in its table");
    if (code == clear) {
      last = {};
      unused = end + 1;
      bits = rootBits + 1;
      continue;
    }
    if (last.length > 0 && unused < kTableSize) table[unused++] = {last.start, last.length + 1};
    isWrong = code >= unused || (code < clear && code > UINT8_MAX);
    if (isWrong) continue;
    if (unused >= 1 << bits && bits < kMostBits) ++bits;
    last = {indices.size(), code < clear ? 1 : table[code].length};
    for (std::size_t at = 0; at < last.length && indices.size() < pixels; ++at)
      indices.push_back(code < clear ? code : indices[table[code].start + at]);
  }
  if (indices.size() < pixels) throw lostPixels("its codes end too soon");
  return indices;
}

}  // namespace kakudai
