#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "image/samples.h"

namespace kakudai {

// Where each channel lies in a pixel that is stored as one number, as BMP and TGA have it.
class BitFields {
 public:
  // A mask for each channel, in the order of Samples.
  BitFields(std::initializer_list<std::uint32_t> masks) {
    for (const std::uint32_t mask : masks) {
      const int shift = mask == 0 ? 0 : std::countr_zero(mask);
      fields_.push_back({mask, shift, std::max<std::uint32_t>(mask >> shift, 1)});
      if (fields_.back().most > UINT8_MAX) depth_ = 16;
    }
  }

  // `nextPixel(x)` is called for each pixel in the file's order.
  template <typename NextPixel>
  [[nodiscard]] Samples unpack(Size size, bool topDown, NextPixel nextPixel) const {
    const SampleLayout layout{size, static_cast<int>(fields_.size()), depth_};
    const std::uint64_t white = (1 << depth_) - 1;
    Samples samples{layout, ByteBuffer(layout.bytes())};
    for (int row = 0; row < size.height; ++row) {
      std::uint8_t* out = &samples.bytes[layout.offset(topDown ? row : size.height - 1 - row, 0)];
      for (int x = 0; x < size.width; ++x) {
        const std::uint32_t pixel = nextPixel(x);
        for (const auto& [mask, shift, most] : fields_) {
          const std::uint32_t stored = (pixel & mask) >> shift;
          const std::uint64_t sample = most == white ? stored : stored * white / most;
          *out++ = sample;
          if (depth_ == 16) *out++ = sample >> 8;
        }
      }
    }
    return samples;
  }

 private:
  struct Field {
    std::uint32_t mask;
    int shift;
    std::uint32_t most;
  };

  std::vector<Field> fields_;
  int depth_ = 8;
};

// As RGBA, as many of `count` entries as `entries` has.
inline ByteBuffer paletteOfBlueFirst(ByteView entries, int count, std::size_t entryBytes, bool hasAlpha) {
  ByteBuffer palette;
  for (count = std::min(count, 256); count > 0 && entries.size() >= entryBytes;
       --count, entries = entries.subspan(entryBytes))
    palette.insert(palette.end(),
                   {entries[2], entries[1], entries[0], hasAlpha ? entries[3] : std::uint8_t{UINT8_MAX}});
  return palette;
}

// Counts the pixels whose alpha has this high byte. The samples must have alpha.
inline std::size_t countAlpha(const Samples& samples, std::uint8_t highByte) {
  const std::size_t step = samples.layout.pixelBytes();
  std::size_t count = 0;
  for (std::size_t at = step - 1; at < samples.bytes.size(); at += step)
    count += samples.bytes[at] == highByte ? 1 : 0;
  return count;
}

}  // namespace kakudai
