#include "codecs/indexer.h"

#include <bit>
#include <climits>

namespace kakudai {

std::uint8_t Indexer::indexOf(Pixel pixel) {
  Found& found = found_[(std::bit_cast<std::uint64_t>(pixel) * 0x9E3779B97F4A7C15U >> 40) % found_.size()];
  if (found.index >= 0 && found.pixel == pixel) return found.index;
  const std::array<int, 4> wanted{toByte(pixel.red), toByte(pixel.green), toByte(pixel.blue),
                                  toByte(pixel.alpha)};
  int least = INT_MAX;
  for (std::size_t at = 0; at + 4 <= palette_.size() && least > 0; at += 4) {
    int squares = 0;
    for (int channel = 0; channel < 4; ++channel)
      squares += (palette_[at + channel] - wanted[channel]) * (palette_[at + channel] - wanted[channel]);
    const bool areClear = wanted[3] == 0 && palette_[at + 3] == 0;
    const int distance = areClear ? std::min(squares, 1) : 2 * squares;
    if (distance >= least) continue;
    least = distance;
    found = {pixel, static_cast<int>(at / 4)};
  }
  isExact_ = isExact_ && least <= 1;
  return found.index;
}

}  // namespace kakudai
