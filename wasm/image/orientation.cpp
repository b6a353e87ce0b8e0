#include "image/orientation.h"

#include <cstring>

namespace kakudai {

Orientation Orientation::fromExif(int value) {
  if (value < 1 || value > 8) return {};
  const int corner = (value - 1) % 4;
  return {value > 4, corner == 1 || corner == 2, corner >= 2};
}

Samples turnUpright(const Samples& stored, Orientation orientation) {
  const Size size = orientation.upright(stored.layout.size);
  Samples upright{{size, stored.layout.channels, stored.layout.depth}, ByteBuffer(stored.bytes.size())};
  const auto turn = [&](auto channels, auto sample) {
    constexpr std::size_t kPixelBytes = channels * sizeof sample;
    const std::size_t stepX = orientation.transposed ? stored.layout.rowBytes() : kPixelBytes;
    const std::size_t stepY = orientation.transposed ? kPixelBytes : stored.layout.rowBytes();
    std::uint8_t* out = upright.bytes.data();
    for (int y = 0; y < size.height; ++y) {
      const std::uint8_t* line = &stored.bytes[(orientation.mirrorsY ? size.height - 1 - y : y) * stepY];
      for (int x = 0; x < size.width; ++x, out += kPixelBytes) {
        std::memcpy(out, line + (orientation.mirrorsX ? size.width - 1 - x : x) * stepX, kPixelBytes);
      }
    }
  };
  forLayout(stored.layout, turn);
  if (constexpr std::integral_constant<int, 5> kInksAndAlpha; stored.layout.channels == kInksAndAlpha)
    stored.layout.depth == 8 ? turn(kInksAndAlpha, std::uint8_t{}) : turn(kInksAndAlpha, std::uint16_t{});
  return upright;
}

}  // namespace kakudai
