#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "image/bytes.h"
#include "image/pixels.h"

namespace kakudai {

// Interleaved rows without padding: grey, grey and alpha, RGB or RGBA, unless a Raster says otherwise. 16-bit
// samples are little-endian.
struct SampleLayout {
  Size size;
  int channels = 3;
  int depth = 8;

  [[nodiscard]] bool hasAlpha() const { return channels % 2 == 0; }
  [[nodiscard]] std::size_t pixelBytes() const { return channels * depth / 8; }
  [[nodiscard]] std::size_t rowBytes() const { return pixelBytes() * size.width; }
  [[nodiscard]] std::size_t bytes() const { return rowBytes() * size.height; }
  [[nodiscard]] std::size_t offset(int y, int x) const { return y * rowBytes() + x * pixelBytes(); }
};

struct Samples {
  SampleLayout layout;
  ByteBuffer bytes;
};

// Calls work(channels, sample) with a std::integral_constant and a value of the samples' type, so that
// a loop over pixels is compiled for each layout.
template <typename Work>
void forLayout(const SampleLayout& layout, Work work) {
  const auto withChannels = [&](auto channels) {
    layout.depth == 8 ? work(channels, std::uint8_t{}) : work(channels, std::uint16_t{});
  };
  if (layout.channels == 1) withChannels(std::integral_constant<int, 1>{});
  if (layout.channels == 2) withChannels(std::integral_constant<int, 2>{});
  if (layout.channels == 3) withChannels(std::integral_constant<int, 3>{});
  if (layout.channels == 4) withChannels(std::integral_constant<int, 4>{});
}

}  // namespace kakudai
