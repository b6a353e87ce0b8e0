#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "size.h"

namespace kakudai {

// The one pixel format between decoding and encoding: straight alpha, 8-bit values times 257.
struct Pixel {
  std::uint16_t red = 0;
  std::uint16_t green = 0;
  std::uint16_t blue = 0;
  std::uint16_t alpha = 0;

  bool operator==(const Pixel&) const = default;
};

constexpr std::uint16_t kFull = 65535;

// (sample + 128) / 257, within 16 bits and without a division, so that loops over it are vectorised.
constexpr std::uint8_t toByte(std::uint16_t sample) {
  const std::uint16_t raised = std::min<std::uint16_t>(sample, kFull - 128) + 128;
  return static_cast<std::uint16_t>(raised - (raised >> 8)) >> 8;
}

// Rounds and clamps, and makes 0 of a NaN from a broken network. Adding 2^23 leaves the integer in the low
// bits, which vectorises; a conversion does not.
inline std::uint16_t toSample(float value) {
  const float clamped = std::min(std::max(0.0F, value), float{kFull});
  return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(clamped + (1 << 23)));
}

// By BT.601's weights.
inline Pixel withoutTint(Pixel pixel) {
  const std::uint16_t grey = (19595U * pixel.red + 38470U * pixel.green + 7471U * pixel.blue + 32768U) >> 16;
  return {grey, grey, grey, pixel.alpha};
}

// A view of consecutive rows.
struct Rows {
  const Pixel* pixels = nullptr;
  std::ptrdiff_t stride = 0;
  int width = 0;
  int count = 0;

  [[nodiscard]] const Pixel* row(int index) const { return pixels + index * stride; }
};

// Takes a picture's rows from top to bottom, any number at a time.
class RowSink {
 public:
  RowSink() = default;
  RowSink(const RowSink&) = delete;
  RowSink& operator=(const RowSink&) = delete;
  virtual ~RowSink() = default;

  virtual void write(const Rows& rows) = 0;
};

}  // namespace kakudai
